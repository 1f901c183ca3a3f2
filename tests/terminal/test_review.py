import shutil
from pathlib import Path

from support import DEMO, write
from support.tmux import CTXDU


def test_tick_copy_switch_client_and_edit_at_the_line(tmux):
    shutil.copytree(DEMO / "project", "project")
    write("editor", '#!/bin/sh\necho "$1" > line\nprintf "# Conventions\\n" > "$2"\n').chmod(0o755)
    tmux.start(f"EDITOR=./editor {CTXDU} project", (120, 36))
    tmux.wait_for("findings")
    tmux.press("/", "already loaded", "Enter", "Space", "a")
    tmux.wait_for("Copied the remedies")
    assert "docs/conventions.md:5: 1 paragraph already loaded" in tmux.buffer()
    tmux.press("A")
    tmux.wait_for("Copied the patch (1 remedy")
    assert tmux.buffer().startswith("diff --git a/docs/conventions.md b/docs/conventions.md\n")
    tmux.press("E")
    tmux.wait_for("nothing matches")
    assert Path("line").read_text() == "+5\n"
    tmux.press("C")
    tmux.wait_for("codex · o200k_base")

"""The copied text is read back from a real tmux and a real X server."""

import subprocess

from support import DEMO, prose, recount, write
from support.tmux import CTXDU, eventually

PLANNER = DEMO / "release-planner"


def x_clipboard():
    return subprocess.check_output(["xclip", "-o", "-selection", "clipboard"]).decode()


def test_b_copies_byte_for_byte_what_bundle_prints(tmux, ctxdu):
    tmux.start(f"{CTXDU} {PLANNER}")
    tmux.wait_for("working memory")
    tmux.press("v", "b")
    tmux.wait_for("to the tmux buffer")
    assert tmux.buffer() == ctxdu("bundle", PLANNER, "--verbosity", "detailed").out
    tmux.press("C-c")
    tmux.wait_for("exit=0")


def test_only_compact_touches_the_clipboard(tmux, ctxdu):
    tmux.start(f"{CTXDU} {PLANNER}")
    tmux.wait_for("working memory")
    tmux.call("set-buffer", "untouched")
    tmux.press("c")
    tmux.wait_for("[Context: ")
    tmux.press("Escape")
    tmux.wait_until_gone("[Context: ")
    assert tmux.buffer() == "untouched"
    tmux.press("c")
    tmux.wait_for("[Context: ")
    tmux.press("Enter")
    tmux.wait_for("Copied")
    assert tmux.buffer() + "\n" == ctxdu("compact", PLANNER).out


def test_the_desktop_clipboard_comes_first(desktop, tmux, ctxdu):
    tmux.start(f"{CTXDU} {PLANNER}")
    tmux.wait_for("working memory")
    tmux.press("b")
    tmux.wait_for("to the system clipboard")
    assert x_clipboard() == ctxdu("bundle", PLANNER).out


def test_shrink_what_is_on_the_clipboard(desktop):
    subprocess.run(
        ["xclip", "-selection", "clipboard"], input=f"é {prose(900)}".encode(), check=True
    )
    command = f"{CTXDU} bundle --paste --budget 2k --copy"
    # Reading its output to the end proves that xclip does not hold the pipe open.
    done = subprocess.run(command, shell=True, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, b"")
    assert 1800 < recount(x_clipboard()) <= 2000
    assert x_clipboard().startswith("é Item 0")


def test_a_dead_display_is_never_called_copied(ctxdu, monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", f"{tmp_path}/no-such-socket")
    outcome = ctxdu("bundle", write("a.txt", "words"), "--copy")
    assert (outcome.out, "Copied" in outcome.err) == ("words", False)


def test_over_ssh_the_terminal_gets_it_by_osc_52(tmux, ctxdu):
    tmux.start(f"env -u TMUX {CTXDU} {PLANNER}")
    tmux.call("set", "-g", "set-clipboard", "on")
    tmux.wait_for("working memory")
    tmux.press("b")
    tmux.wait_for("OSC 52")
    assert eventually(tmux.buffer) == ctxdu("bundle", PLANNER).out


def test_keys_work_after_piped_input(tmux):
    tmux.start(f"printf '# One\\nfirst\\n# Two\\nsecond' | {CTXDU} -")
    tmux.wait_for("standard input")
    tmux.wait_for("Two")
    tmux.press("q")
    tmux.wait_for("exit=0")

"""What ctxdu writes is private, and never takes the place of a source, a log or a linked file."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from ctxdu import fit_messages
from ctxdu.io.state import Store
from ctxdu.model.errors import InputError
from ctxdu_tui import terminal
from support import DEMO, needs_posix, write

pytestmark = needs_posix
SUBAGENT = "logs/session/subagents/agent-a71c0de.jsonl"


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    shutil.copytree(DEMO / "claude-code", "logs")
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("exists", [False, True])
def test_a_trace_is_private(exists):
    if exists:
        write("trace.jsonl", "")
    fit_messages([{"role": "user", "content": "my plans"}], 1000, trace="trace.jsonl")
    assert "my plans" in Path("trace.jsonl").read_text()
    assert mode("trace.jsonl") == 0o600


@pytest.mark.parametrize("exists", [False, True])
def test_a_handoff_is_private(ctxdu, exists):
    if exists:
        write("handoff.md", "old")
    assert ctxdu("bundle", "logs/session.jsonl", "-o", "handoff.md").status == 0
    assert mode("handoff.md") == 0o600


def test_state_caches_and_text_saved_from_the_screen_are_private(ctxdu, home):
    Store(Path("logs/session.jsonl")).change_pins(frozenset({"a"}), frozenset())
    ctxdu("report", "logs/session.jsonl")
    terminal.save(home / "copy.txt", "text", overwrite=False)
    written = [path for path in home.rglob("*") if path.is_file() and path.stat().st_size]
    assert len(written) >= 3
    assert {mode(path) for path in written} == {0o600}


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("logs/session.jsonl", SUBAGENT),
        ("logs/session.jsonl", "logs/session/subagents/agent-a71c0de.meta.json"),
        ("logs/session.jsonl", "link.md"),
        (SUBAGENT, "logs/session.jsonl"),
    ],
)
def test_no_log_is_overwritten(ctxdu, source, output):
    write("logs/session/subagents/agent-a71c0de.meta.json", {"agentType": "Explore"})
    Path("link.md").symlink_to(SUBAGENT)
    before = Path(output).read_bytes()
    assert ctxdu("bundle", source, "-o", output).status == 2
    assert Path(output).read_bytes() == before


def test_the_file_on_standard_input_is_not_overwritten(ctxdu, monkeypatch):
    notes = write("notes.md", "A sentence. " * 200)
    with notes.open() as stream:
        monkeypatch.setattr("sys.stdin", stream)
        outcome = ctxdu("bundle", "-", "--budget", "50", "-o", notes)
    assert outcome.status == 2
    assert "standard input" in outcome.err
    assert notes.read_text() == "A sentence. " * 200


@pytest.fixture
def feature():
    write("p/.git/HEAD", "")
    write("p/specs/001-a/spec.md", "# Spec\n\nIt works.\n")
    write("p/specs/001-a/tasks.md", "- [ ] T001 Make it work\n")
    return Path("p/specs/001-a")


@pytest.mark.parametrize("link", ["", "context", "context/t001-context.md"])
def test_save_follows_no_link_out_of_the_project(ctxdu, feature, link):
    shutil.copytree(feature, "outside")
    victim = write("outside/context/t001-context.md", "mine")
    if not link:
        shutil.rmtree(feature)
    (feature / link).parent.mkdir(exist_ok=True)
    (feature / link).symlink_to(Path("outside", link).absolute())
    assert ctxdu("bundle", "p", "--task", "T001", "--save").status == 2
    assert victim.read_text() == "mine"


def test_save_follows_a_linked_folder_within_the_project_but_no_linked_file(ctxdu, feature):
    readme = write("p/docs/README.md", "mine")
    (feature / "context").symlink_to("../../docs")
    assert ctxdu("bundle", feature, "--task", "T001", "--save").status == 0
    Path("p/docs/t001-context.md").unlink()
    Path("p/docs/t001-context.md").symlink_to("README.md")
    assert ctxdu("bundle", feature, "--task", "T001", "--save").status == 2
    assert readme.read_text() == "mine"


def test_output_leaves_the_project_only_by_its_full_path(ctxdu, home):
    victim = write(home / ".profile", "mine")
    Path("out.md").symlink_to(victim)
    assert ctxdu("bundle", "logs/session.jsonl", "-o", "out.md").status == 2
    assert victim.read_text() == "mine"
    assert ctxdu("bundle", "logs/session.jsonl", "-o", victim).status == 0


def test_the_screen_does_not_save_through_a_dangling_link(home):
    Path("ctxdu-copy.txt").symlink_to(home / ".profile")
    with pytest.raises(InputError, match="exists already"):
        terminal.save(Path("ctxdu-copy.txt"), "text", overwrite=False)
    assert not (home / ".profile").exists()

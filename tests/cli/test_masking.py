"""Secrets are planted in each kind of source, and looked for in every output."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest

import ctxdu_tui
from ctxdu_tui import clipboard, terminal
from support import prose, recount, write
from support.logs import ClaudeLog

MARK = "q7Zk" + "2Vw9"
PLANTED = f"DB_PASSWORD={MARK}_a x://u:{MARK}@b@db gh" + f"p_{MARK * 5} bearer {MARK * 3}"
DEMOS = Path(ctxdu_tui.__file__).parent / "demo"
OUTPUTS = [
    ["report", "--all"],
    ["report", "--all", "--markdown"],
    ["report", "--json"],
    ["report", "--receipt", "--markdown"],
    ["report", "--remedies"],
    ["check", "--budget", "10", "--github", "--markdown"],
    ["compact", "--copy", "--preserve", PLANTED],
    ["compact", "--follow-up"],
    ["bundle", "--copy"],
    ["bundle", "-o", "out.txt"],
]


def transcript(path="log.jsonl"):
    log = ClaudeLog()
    log.ask(f"Never print {PLANTED}")
    log.todos({f"Rotate {PLANTED}": "pending"})
    log.compact("Nothing of note.")
    for padding in range(0, 90, 9):  # So that labels are cut at many places.
        log.ask(f"{'a' * padding} {PLANTED}")
        command = f"{'b' * padding} {PLANTED}"
        log.use("Bash", {"command": command}, f"{PLANTED}\n{prose(30)}", failed=True)
    log.say(PLANTED)
    return [log.save(path)]


def project():
    write("app/CLAUDE.md", f"# {PLANTED}\n\n@{MARK}/../x {PLANTED}\n".replace(f"@{MARK}", "@a"))
    return ["app"]


def task():
    shutil.copytree(DEMOS / "work-folder", "work")
    ticket = next(Path("work").rglob("TASK-003.md"))
    ticket.write_text(f"{ticket.read_text()}\n{PLANTED}\n")
    return ["work", "--task", "TASK-003"]


def trace():
    text = (DEMOS / "agent-loop" / "trace.jsonl").read_text()
    return [write("trace.jsonl", text.replace('"content":"', f'"content":"{PLANTED} '))]


SOURCES = {
    "transcript": transcript,
    "project": project,
    "task": task,
    "trace": trace,
    "request": lambda: [write("a.json", {"messages": [{"role": "user", "content": PLANTED}]})],
    "context file": lambda: [write("ctxdu.yaml", f"budget: 900\nplan:\n  - {PLANTED}\n")],
    "text": lambda: [write("notes.md", f"# {PLANTED}\n\n{PLANTED}\n")],
}


@pytest.fixture
def copied(monkeypatch):
    texts = []
    monkeypatch.setattr(clipboard, "_copy_to_tmux", lambda data: not texts.append(data.decode()))
    return texts


@pytest.mark.parametrize("kind", SOURCES)
def test_no_output_shows_a_secret_unless_the_user_asks(ctxdu, copied, kind):
    source = SOURCES[kind]()
    for output in OUTPUTS:
        outcome = ctxdu(*output, *source)
        assert MARK not in outcome.out + outcome.err, output
        assert "internal error" not in outcome.err
    assert "<redacted>" in copied[-1]
    assert MARK not in "".join(copied) + Path("out.txt").read_text()
    assert ctxdu("report", "--json", *source).json["components"]
    assert MARK in ctxdu("bundle", "--no-redact", *source).out


def test_no_redact_lasts_for_one_command(ctxdu, copied):
    assert MARK in ctxdu("report", "--markdown", "--no-redact", *transcript()).out
    clipboard.copy(PLANTED)
    terminal.save(Path("saved.txt"), PLANTED, overwrite=False)
    assert MARK not in copied[0] + Path("saved.txt").read_text()


def test_sessions_the_status_line_and_the_hook_show_no_secret(ctxdu, home, monkeypatch):
    folder = home / ".claude" / "projects" / "-app"
    folder.mkdir(parents=True)
    (log,) = transcript(folder / "log.jsonl")
    event = {"transcript_path": str(log), "hook_event_name": "SessionStart", "source": "compact"}
    sessions = ["sessions", "--since", "all"]
    ranking = [*sessions, "--ranking"]
    for command in (sessions, ranking, [*ranking, "--json"], ["statusline"], ["hook"]):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
        shown = ctxdu(*command).out
        assert shown and MARK not in shown, command


def test_a_secret_that_shows_only_once_decoded_is_masked_within_the_budget(ctxdu):
    lines = "".join(f'  - text: "DB_\\x50ASSWORD=a{n}b"\n' for n in range(10, 70))
    source = write("ctxdu.yaml", f"plan:\n{lines}")
    for budget in (150, 250):
        bundle = ctxdu("bundle", source, "--budget", budget).out
        assert "PASSWORD=<redacted>" in bundle
        assert recount(bundle) <= budget

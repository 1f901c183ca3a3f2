from pathlib import Path

from ctxdu.clients.claude_code.settings import project_name
from support import prose
from support.logs import ClaudeLog
from support.tmux import CTXDU


def test_pin_compact_and_copy_back_what_the_summary_lost(tmux, ctxdu):
    log = ClaudeLog()
    log.ask("Tidy the deployment scripts")
    log.read("runbook.md", f"Drain the queue before restarting. {prose(30)}")
    log.say("Read it")
    tmux.start(f"{CTXDU} {log.save()}", (80, 24))
    tmux.wait_for("tool results")
    tmux.press("/", "results runbook", "Enter", "Space")
    tmux.wait_for("pinned")
    tmux.press("c")
    tmux.wait_for("Skip")
    tmux.press("Enter")
    tmux.wait_for("Copied to clipboard. Paste and run:")
    assert "pinned 'Read runbook.md'" in tmux.buffer()

    log.compact("The user wants tidier deployment scripts.")
    log.save()
    tmux.wait_until_gone("Paste and run")
    tmux.wait_for("Not quoted in the last summary: 1 pin, 1 message")
    tmux.press("r")
    tmux.wait_for("✗ missing     pin       Read runbook.md")
    tmux.press("m")
    tmux.wait_for("Copied what was lost")
    assert "Drain the queue before restarting." in tmux.buffer()
    tmux.press("b")
    tmux.wait_for("Copied the handoff")
    assert tmux.buffer() == ctxdu("bundle", "log.jsonl").out


def test_a_held_key_loses_no_step_along_the_timeline(tmux):
    tmux.start(f"{CTXDU} demo transcript")
    tmux.wait_for("Trim now")
    tmux.wait_for("● live")  # The whole timeline has been read.
    tmux.press("[", "[", "[")
    tmux.wait_for("call 34 of 36")


def test_open_the_screen_first_and_start_the_agent_later(tmux, home):
    tmux.start(CTXDU, (80, 24))
    tmux.wait_for("No sessions yet")
    log = ClaudeLog(cwd=str(Path.cwd()))
    log.ask("Tidy the deployment scripts")
    log.say("On it")
    folder = home / ".claude/projects" / project_name(str(Path.cwd()))
    log.save(folder / "first.jsonl")
    tmux.wait_for("Carry on")
    tmux.wait_for("Opened the transcript")
    log.read("runbook.md", prose(30))
    log.say("Read it")
    log.save(folder / "after-clear.jsonl")
    tmux.wait_for("Press N")
    tmux.press("N")
    tmux.wait_for("Read runbook.md")

import io
import json
import sys

import pytest
from rich.cells import cell_len

from ctxdu.io.state import Store
from support import prose
from support.logs import ClaudeLog


@pytest.fixture
def send(ctxdu, monkeypatch):
    def call(command, given, *flags):
        data = given if isinstance(given, bytes) else json.dumps(given).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return ctxdu(command, *flags)

    return call


def test_the_status_line_and_the_window_that_it_remembers(send, ctxdu, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    log = ClaudeLog()
    log.ask("Go")
    log.read("big.py", prose(500))
    log.say("Read")
    window = {"context_window_size": 1_000_000, "current_usage": {"input_tokens": 250_000}}
    line = send("statusline", {"transcript_path": str(log.save()), "context_window": window}).out
    assert line.startswith("Compact now · 25% of 1000k · 717k until compaction · largest: Read big")
    assert ctxdu("report", "log.jsonl", "--json").json["transcript"]["window"] == 1_000_000
    assert " · ~2% of 1000k" in send("statusline", {"transcript_path": "log.jsonl"}).out


@pytest.mark.parametrize("columns", ["", "wide", "0", "12", "30", "60", "80", "100", "200"])
def test_the_status_line_leads_with_the_verdict_and_fits(send, monkeypatch, columns):
    log = ClaudeLog()
    log.ask("Go")
    log.read("設計" * 30 + ".md", prose(500))
    log.say("Read")
    monkeypatch.setenv("COLUMNS", columns)
    line = send("statusline", {"transcript_path": str(log.save())}).out.rstrip("\n")
    assert line.startswith("Carry on")
    assert cell_len(line) <= (int(columns) - 4 if columns[:1] in set("123456789") else 80)
    assert "largest" in line or columns != "200"


@pytest.mark.parametrize("summary_is_logged", [True, False])
def test_the_hook_gives_back_lost_pins_and_open_steps(send, summary_is_logged):
    log = ClaudeLog()
    pins = [log.ask(f"Rule {n}: never touch vendored code. {prose(400)}") for n in range(9)]
    log.todos({"Finished": "completed", "Write the migration": "pending"})
    if summary_is_logged:
        log.compact("Nothing of note.")
    Store(log.save()).change_pins(frozenset(f"conversation/{id}" for id in pins), frozenset())
    event = {"hook_event_name": "SessionStart", "source": "compact", "transcript_path": "log.jsonl"}
    out = send("hook", event).out
    assert all(f"Rule {n}: never touch" in out for n in range(9))
    assert "Write the migration" in out and "Finished" not in out
    assert len(out) <= 10_000
    assert send("hook", event | {"source": "startup"}).out == ""


@pytest.mark.parametrize("command", ["statusline", "hook"])
@pytest.mark.parametrize(
    "given",
    [
        b"",
        b"\xff\0\0",
        b"[1]",
        {
            "transcript_path": ".",
            "context_window": 4,
            "source": "compact",
            "hook_event_name": "SessionStart",
        },
    ],
)
def test_both_exit_0_whatever_they_are_given(send, command, given):
    outcome = send(command, given, "--no-such-flag")
    assert (outcome.status, outcome.err, outcome.out.count("\n")) == (
        0,
        "",
        command == "statusline",
    )


def test_setup_prints_settings_and_edits_nothing(ctxdu, home):
    settings = ctxdu("setup").json
    assert settings["statusLine"]["command"].endswith(" statusline")
    assert settings["hooks"]["SessionStart"][0]["matcher"] == "compact"
    assert list(home.iterdir()) == []


def test_setup_for_each_client(ctxdu):
    assert set(ctxdu("setup").json["hooks"]) == {"PreCompact", "SessionStart"}
    assert "claude plugin install" in ctxdu("setup").err
    for client, event in (("codex", "SessionStart"), ("gemini", "BeforeAgent")):
        [group] = ctxdu("setup", "--client", client).json["hooks"][event]
        assert group["hooks"][0]["command"].endswith(f" hook --client {client}")
    refused = ctxdu("setup", "--client", "pi")
    assert refused.status == 2 and "no hook for pi" in refused.err

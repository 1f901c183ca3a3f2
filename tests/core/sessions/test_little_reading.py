"""What the index leaves undone for speed, and that no result changes by it."""

import sys

import msgspec
import pytest

from ctxdu.inspection.sessions import read_sessions, read_spend
from ctxdu.io import log_lines
from ctxdu.sources.transcript.live import LiveTranscript
from support.logs import ClaudeLog


@pytest.fixture
def path(home):
    return home / ".claude/projects/-app/a.jsonl"


def calls_of(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or function(*given))
    return calls


@pytest.mark.parametrize(
    ("is_finished", "way", "reads"), [(False, "continue", 0), (True, "trim", 1)]
)
def test_texts_are_read_only_if_they_can_change_the_verdict(
    path, monkeypatch, is_finished, way, reads
):
    log = ClaudeLog("claude-sonnet-4-5")
    log.ask("Look")
    while log.size < 120_000:
        log.read(f"{log.size}.txt", "some words of a file " * 300)
    log.edit("a.py")
    if is_finished:
        log.say("Done")
    log.save(path)
    read = calls_of(monkeypatch, LiveTranscript, "read")
    (row,) = read_sessions(None)[0].rows
    assert "room" in row.verdict.reason.lower()
    assert "There is" not in row.verdict.reason
    assert (row.verdict.way, len(read)) == (way, reads)


def test_a_log_is_parsed_once_for_the_causes_of_all_its_subagents(path, monkeypatch):
    log = ClaudeLog()
    for agent in ("", "a1", "a2"):
        log.common |= {"isSidechain": bool(agent), "agentId": agent}
        log.leaf = None
        log.ask("Look")
        log.read(f"file-{agent}", "some words " * 50)
        log.say("Done")
    log.save(path)
    read_sessions(None)
    parsed = calls_of(monkeypatch, log_lines, "_parsed")
    (files,) = (row for row in read_spend(None).causes if row.name == "files read")
    assert {row.name for row in files.parts()} == {"app/file-", "app/file-a1", "app/file-a2"}
    assert len(parsed) == len(log.records)


def test_a_command_is_not_named_by_a_word_that_the_words_before_show_to_be_secret(path):
    log = ClaudeLog()
    log.ask("Log in")
    log.use("Bash", {"command": "docker --password hunter2abc9 login"}, "some words " * 50)
    log.say("Done")
    log.save(path)
    (commands,) = (row for row in read_spend(None).causes if row.name == "commands")
    (command,) = commands.parts()
    assert command.name.startswith("docker")
    assert "hunter" not in command.name


@pytest.mark.parametrize(
    "line",
    [
        b'{"a": "\\ud83d"}',
        b'{"a": "\t\x01", "b": Infinity, "c": 1e999}',
        b'{"a": 123456789012345678901234567890, "a2": -0.0, "a2": 1E2}',
        b'\xef\xbb\xbf{"a": 1}\r\n',
        b'{"a": "caf\xc3\xa9 \xff"}',
        b'{"a": 1} {"b": 2}',
        b'{"a": "cut',
        b"[" * 100_000,
    ],
    ids=lambda line: repr(line[:20]),
)
def test_both_parsers_read_an_odd_line_alike(line, monkeypatch):
    quick = log_lines.record_in(line)
    monkeypatch.delitem(sys.modules, msgspec.__name__)
    assert repr(log_lines.record_in(line)) == repr(quick)

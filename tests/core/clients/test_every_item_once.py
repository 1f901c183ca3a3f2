"""An item is in the window once, however often it was kept, and whatever its type."""

from pathlib import Path

import pytest

from ctxdu.clients.claude_code.log import ClaudeCodeReader
from ctxdu.clients.codex.log import CodexReader
from ctxdu.clients.events import Compaction, entries_in
from ctxdu.clients.gemini.log import GeminiReader
from ctxdu.clients.opencode.log import OpenCodeReader
from ctxdu.clients.pi.log import PiReader
from support.logs import CodexLog, opencode_export

CODE = "\n".join(f"total += price_of(row_{number})" for number in range(300))
ODD = {"type": "novelty", "body": {"code": CODE}}
READERS = {
    "claude": lambda: ClaudeCodeReader(Path("log.jsonl")),
    "codex": lambda: CodexReader(Path("log.jsonl")),
    "gemini": GeminiReader,
    "opencode": OpenCodeReader,
    "pi": PiReader,
}


def window(client, records):
    reader = READERS[client]()
    for record in records:
        reader.feed(record)
    events = reader.thread().events
    starts = [place for place, event in enumerate(events) if isinstance(event, Compaction)]
    return entries_in(events[max(starts, default=0) :])


def requests(client, records):
    return [entry.text for entry in window(client, records) if entry.kind == "request"]


@pytest.mark.parametrize("history", [{}, {"replacement_history": None}])
def test_codex_keeps_each_request_once_through_many_compactions(history):
    log = CodexLog()
    for words in ("Fix it", "Go on", "Go on"):
        log.ask(words)
    for _ in range(18):
        log.add("compacted", {"message": "So far", **history})
    kept = requests("codex", log.records)
    assert len(kept) == 3
    assert kept == ["Fix it", "Go on", "Go on"]


def test_opencode_keeps_a_tail_once_through_many_compactions():
    compaction = [
        ("user", None, [{"type": "compaction", "tail_start_id": "msg_0"}], {}),
        ("assistant", 900, [{"type": "text", "text": "So far"}], {"summary": True}),
    ]
    request = ("user", None, [{"type": "text", "text": "Fix it"}], {})
    assert requests("opencode", [opencode_export(request, *compaction * 5)]) == ["Fix it"]


def codex_item(**payload):
    return "codex", {"type": "response_item", "payload": payload}


def pi_message(**message):
    return "pi", {"type": "message", "message": message}


@pytest.mark.parametrize(
    ("client", "record"),
    [
        codex_item(**ODD),
        codex_item(type="program", code=CODE),
        codex_item(type="program_output", result=CODE),
        codex_item(type="apply_patch_call", operation={"diff": CODE}),
        codex_item(type="message", role="assistant", content=[ODD]),
        ("claude", {"type": "user", "uuid": "u", "message": {"content": [ODD]}}),
        ("claude", {"type": "attachment", "uuid": "u", "attachment": ODD}),
        ("gemini", {"type": "user", "content": [{"codeExecutionResult": {"output": CODE}}]}),
        ("gemini", {"type": "gemini", "content": [{"executableCode": {"code": CODE}}]}),
        ("opencode", opencode_export(("user", None, [ODD], {}))),
        ("opencode", {"messages": [ODD]}),
        ("opencode", {"messages": [{"type": "assistant", "content": [ODD]}]}),
        pi_message(role="novelty", body=CODE),
        pi_message(role="user", content=[ODD]),
        pi_message(role="assistant", content=[ODD]),
    ],
)
def test_an_unknown_item_has_its_text(client, record):
    assert [entry.text for entry in window(client, [record])] == [CODE]

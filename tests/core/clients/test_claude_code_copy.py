"""Lean copies of Claude Code's logs: what is written, and how it reads back."""

import json
from pathlib import Path

import pytest

from ctxdu.clients.claude_code.client import CLIENT
from ctxdu.clients.copying import Replacement, Resizing, Trimming, records_of
from ctxdu.clients.events import UnsupportedError, entries_in
from ctxdu.model.facts import Link
from support import write
from support.logs import ClaudeLog, tool_use

IMAGE = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}


def read(path, session=None):
    reader = CLIENT.reader(Path(path), session)
    for record in records_of(Path(path)):
        reader.feed(record)
    return reader.thread()


def entries(thread, kind):
    return [entry for entry in entries_in(thread.events) if entry.kind == kind]


def stubs(thread, kind):
    return [Replacement(entry=entry, text="stub") for entry in entries(thread, kind)]


def copied(path, thread, replacements=(), resizings=(), name="lean.jsonl"):
    trimming = Trimming(
        original=Link(str(path)),
        thread=thread,
        replacements=replacements,
        resizings=resizings,
        destination=name and Path(name).absolute(),
    )
    copy = CLIENT.lean_copy(trimming)
    write(copy.path, copy.text)
    return copy


@pytest.fixture
def log():
    log = ClaudeLog()
    log.ask("Mend the parser")
    return log


def test_no_second_copy_of_a_cut_text_is_left(log):
    id = log.use("Write", {"content": "BULK"}, "BULK", toolUseResult={"content": "BULK"})
    log.records[1]["wireToolInputs"] = {id: "BULK"}
    log.add("progress", parentToolUseID=id, data={"fullOutput": "BULK"})
    log.records += [
        {"type": "api-request-blob", "message": {"content": "BULK"}},
        {"type": "content-replacement", "replacements": [{"toolUseId": id, "replacement": "BULK"}]},
        {"type": "cost-state", "totalCostUSD": 3},
    ]
    thread = read(path := log.save())
    call = Replacement(entry=entries(thread, "call")[0], arguments={"content": "less"})
    copy = copied(path, thread, [call, *stubs(thread, "result")])
    assert "BULK" not in copy.text
    assert "cost-state" not in copy.text
    texts = [entry.text for entry in entries_in(read(copy.path).events)]
    assert texts == ["Mend the parser", "content: less", "stub"]


def test_only_the_named_block_is_cut_where_ids_repeat(log):
    log.add("user", message={"role": "user", "content": [IMAGE, IMAGE]})
    for _ in range(2):
        log.respond(tool_use("same", "Bash", {"command": "ls"}))
        log.result("same", "a.py")
    thread = read(path := log.save())
    cuts = [stubs(thread, "notice")[1], stubs(thread, "result")[0]]
    lean = read(copied(path, thread, cuts).path)
    assert [entry.text for entry in entries(lean, "result")] == ["stub", "a.py"]
    assert sum(len(entry.images) for entry in entries_in(lean.events)) == 1


def test_a_preserved_segment_outlives_the_thinking_at_its_head(log):
    head, _ = log.respond(tool_use("t1", "Bash", {"command": "ls"}), thinking=50)
    tail = log.result("t1", "a.py")
    log.compact("Summary", preservedSegment={"headUuid": head, "tailUuid": tail})
    thread = read(path := log.save())
    cuts = [Replacement(entry=entries(thread, "thinking")[-1]), stubs(thread, "result")[-1]]
    copy = copied(path, thread, cuts)
    assert "signature" not in copy.text
    window = [entry.text for entry in entries_in(read(copy.path).events)][-3:]
    assert window == ["Summary", "command: ls", "stub"]


def test_an_attachment_keeps_its_kind_and_label(log):
    log.attach("nested_memory", path="a/CLAUDE.md", content={"content": "BULK"})
    thread = read(path := log.save())
    copy = copied(path, thread, stubs(thread, "memory"))
    [before], [after] = entries(thread, "memory"), entries(read(copy.path), "memory")
    assert (after.id, after.label, after.text) == (before.id, before.label, "stub")
    assert "BULK" not in copy.text


def test_what_was_logged_since_is_kept_smaller_and_without_thinking(log):
    log.read("a.py", "word " * 500)
    log.say("Read.")
    thread = read(path := log.save())
    log.say("Later \ud83d", thinking=50)
    write(path, log.text() + '{"type": "user", "mess')
    resizing = Resizing(call=thread.calls[-1], from_prompt=400, from_output=0)
    copy = copied(path, thread, stubs(thread, "result"), [resizing])
    lean = read(copy.path)
    first, second, third = log.prompts
    assert [call.prompt for call in lean.calls] == [first, second - 400, third - 400]
    assert entries(lean, "reply")[-1].text == "Later \ud83d"
    assert not entries(lean, "thinking")
    assert all(json.loads(line) for line in copy.text.splitlines())


def test_only_later_calls_are_paid_for_by_either_reader(log):
    log.say("Before.")
    first = copied(path := log.save(), read(path)).path
    second = copied(first, read(first), name="leaner.jsonl")
    known = len(log.records)
    log.compact("Summary")
    log.say("After.")
    log.records = log.records[known:]
    write(second.path, second.text + log.text())
    with second.path.open("rb") as stream:
        [outline] = CLIENT.usage_scan(second.path)(stream, None).outlines
        skipped = CLIENT.skip_history(stream, second.path, windows=1, count_compactions=False)
    for thread in (read(second.path), outline.thread):
        assert [call.is_inherited for call in thread.calls] == [True, False]
        assert thread.original == Link(str(first))
    assert skipped.reader.thread().original == Link(str(first))


def test_a_copy_of_a_copy_opens_the_first_logs_subagents(log):
    log.use("Agent", {"prompt": "Look"}, "Report", toolUseResult={"agentId": "a1"})
    subagent = Path(write("log/subagents/agent-a1.jsonl", "")).absolute()
    thread = read(path := log.save())
    first = copied(path, thread, stubs(thread, "result")).path
    lean = read(copied(first, read(first), name="leaner.jsonl").path)
    assert lean.subagents[entries(lean, "result")[0].agent] == Link(str(subagent))


def test_it_goes_where_the_client_looks_from_the_sessions_folder(tmp_path):
    (folder := tmp_path / "my app").mkdir()
    log = ClaudeLog(cwd=str(folder))
    log.ask("Hello")
    copy = copied(path := log.save(), read(path), name=None)
    assert [found.link.path for found in CLIENT.transcripts(folder)] == [str(copy.path)]
    assert copy.resume == f"cd '{folder}' && claude --resume {copy.path.stem}"
    assert read(copy.path).session == copy.path.stem


def test_what_cannot_be_resumed_is_refused(log):
    found = {"type": "web_search_tool_result", "tool_use_id": "s1", "content": [], "text": ""}
    log.respond(tool_use("s1", "web_search", {}) | {"type": "server_tool_use"}, found, thinking=9)
    thread = read(path := log.save())
    with pytest.raises(UnsupportedError, match="cannot be cut"):
        copied(path, thread, stubs(thread, "result"))
    with pytest.raises(UnsupportedError, match="would not be valid"):
        copied(path, thread, stubs(thread, "thinking"))
    with pytest.raises(UnsupportedError, match="jsonl"):
        copied(path, thread, name="lean.txt")

    log.add("assistant", message={"parts": ["A form to come"]})
    with pytest.raises(UnsupportedError, match="does not know"):
        copied(log.save(), thread)

    subagent = ClaudeLog(isSidechain=True, agentId="a1")
    subagent.ask("Look")
    with pytest.raises(UnsupportedError, match="subagent"):
        copied(path := subagent.save(), read(path))


def test_entries_have_their_records_time():
    log = ClaudeLog(timestamp="1970-01-01T00:01:00Z")
    log.read("a.py", "x")
    log.attach("date_change", newDate="today")
    assert [entry.time for entry in entries_in(read(log.save()).events)] == [60, 60, 60]

import json
from pathlib import Path

import pytest
import zstandard

from ctxdu.clients.events import Call, entries_in
from ctxdu.sources.transcript.follower import Follower
from ctxdu.sources.transcript.formats import Format
from support import assert_adds_up, items_of, prose, write
from support.logs import CodexLog

DAY = "codex/sessions/2026/01/02"


def worked(log, command, size=50):
    log.ask(f"Run {command}")
    log.use("shell", {"cmd": command}, prose(size, command))
    return log


def fork_of(base, id, *, base_id=None):
    position = {
        "thread_id": base_id or base.records[0]["payload"]["id"],
        "end_ordinal_exclusive": base.records[-1].get("ordinal", 0) + 1,
        "end_byte_offset": len(base.text().encode()),
    }
    fork = CodexLog(id=id, history_base=position)
    fork.size = base.size
    fork.total = base.total
    return fork


def numbered(log):
    first = log.records[0]["payload"].get("history_base", {}).get("end_ordinal_exclusive", 0)
    for ordinal, record in enumerate(log.records, first):
        record["ordinal"] = ordinal
    return log


def follower(path):
    return Follower(Path(path), Format(client="codex", container="lines"), None)


def calls_in(thread):
    return [event for event in thread.events if isinstance(event, Call)]


def results(data):
    return [item["label"] for item in items_of(data, "tool_results")]


@pytest.mark.parametrize("prepare", [numbered, lambda log: log], ids=["ordinals", "offsets"])
def test_a_chain_of_forks_holds_each_base_up_to_the_fork(ctxdu, prepare):
    first = prepare(worked(CodexLog(id="a"), "one"))
    second = prepare(worked(fork_of(first, "b", base_id="reverted"), "two"))
    third = prepare(worked(fork_of(second, "c"), "three"))
    prepare(worked(first, "left-behind"))
    prepare(worked(second, "left-too"))
    packed = zstandard.compress(first.text().encode())
    write("codex/archived_sessions/rollout-1-a_reverted.jsonl.zst", packed)
    base = second.save("codex/sessions/2026/01/01/rollout-2-b.jsonl")
    path = third.save(f"{DAY}/rollout-3-c.jsonl")

    data = ctxdu("report", path, "--json").json
    assert results(data) == ["shell one", "shell two", "shell three"]
    assert (data["used"], data["warnings"]) == (third.size, [])
    calls = calls_in(follower(path).thread(history=True))
    assert [call.is_inherited for call in calls] == [True, True, False]
    assert calls[1].id == calls_in(follower(base).thread(history=True))[1].id


def test_a_growing_fork_does_not_read_its_base_again():
    base = worked(CodexLog(id="a"), "one")
    fork = worked(fork_of(base, "b"), "two")
    base_path = Path(base.save(f"{DAY}/rollout-a.jsonl"))
    path = Path(fork.save(f"{DAY}/rollout-b.jsonl"))
    following = follower(path)
    following.thread(history=True)
    base_path.unlink()
    written = len(fork.text())
    with path.open("a") as stream:
        stream.write(worked(fork, "three").text()[written:])
    thread = following.thread(history=True)
    assert (len(calls_in(thread)), thread.warnings) == (3, [])


def test_a_missing_base_is_earlier_history_and_a_warning(ctxdu):
    base = worked(CodexLog(id="gone"), "one", size=2000)
    path = worked(fork_of(base, "b"), "two").save(f"{DAY}/rollout-b.jsonl")
    data = ctxdu("report", path, "--json").json
    earlier = items_of(data, "conversation")[0]
    assert earlier["id"] == "conversation/earlier"
    assert earlier["tokens"] == pytest.approx(base.size - 6000, rel=0.02)
    assert "rollout gone: not found" in data["warnings"][0]
    assert_adds_up(data)


def test_a_base_that_was_cut_short_is_a_warning(ctxdu):
    base = worked(CodexLog(id="a"), "one")
    path = worked(fork_of(base, "b"), "two").save(f"{DAY}/rollout-b.jsonl")
    del base.records[-1]
    base.save(f"{DAY}/rollout-a.jsonl")
    assert "ends before the point" in ctxdu("report", path, "--json").json["warnings"][0]


def test_bases_that_loop_are_read_once(ctxdu):
    base = worked(fork_of(CodexLog(id="b"), "a"), "one")
    base.save(f"{DAY}/rollout-a.jsonl")
    path = worked(fork_of(base, "b"), "two").save(f"{DAY}/rollout-b.jsonl")
    data = ctxdu("report", path, "--json").json
    assert results(data) == ["shell one", "shell two"]
    assert "loop" in data["warnings"][0]


def uuid(moment):
    return f"{moment:08x}-0000-7000-8000-000000000000"


@pytest.mark.parametrize("evidence", ["turns", "times", "ordinals"])
def test_a_legacy_fork_inherits_the_calls_that_it_replays(evidence):
    log = CodexLog(id=uuid(5), forked_from_id=uuid(1))
    log.records.insert(1, {"type": "session_meta", "payload": {"id": uuid(1)}})
    for moment in (2, 3, 6):
        start = len(log.records)
        if evidence == "turns":
            log.add("event_msg", {"type": "task_started", "turn_id": uuid(moment)})
        worked(log, f"step{moment}")
    for index, record in enumerate(log.records):
        second = 9 if evidence == "times" and index >= start else 0
        record["timestamp"] = f"2026-01-01T00:00:0{second}Z"
    if evidence == "ordinals":
        numbered(log).records[0]["payload"]["subagent_history_start_ordinal"] = start
    calls = calls_in(follower(log.save()).thread(history=True))
    assert [call.is_inherited for call in calls] == [True, True, False]


def test_messages_between_agents_and_the_newer_summary_are_known(ctxdu):
    log = worked(CodexLog(), "one")
    summary = {"type": "context_compaction", "encrypted_content": "x" * 600}
    log.add("compacted", {"replacement_history": [summary]})
    log.add("response_item", {"type": "context_compaction"})
    log.add("inter_agent_communication_metadata", {"trigger_turn": True})
    task = [{"type": "input_text", "text": "Message Type: NEW_TASK\nPayload:\nCount the files"}]
    log.add("response_item", {"type": "agent_message", "author": "/root", "content": task})
    log.add("inter_agent_communication", {"author": "/root/a", "encrypted_content": "x" * 6000})
    data = ctxdu("report", log.save(), "--json").json
    request, message = items_of(data, "conversation")
    assert (request["label"], message["label"]) == ("You: Count the files", "Message from /root/a")
    assert message["tokens"] >= 1000
    assert (len(items_of(data, "working_memory")), data["warnings"]) == (1, [])


def test_a_typed_answer_is_the_users_words_and_a_secret_one_is_left_out():
    questions = [
        {"id": "when", "question": "When?"},
        {"id": "key", "question": "Key?", "isSecret": True},
    ]
    answers = {
        "when": {"answers": ["None of the above", "user_note: in May"]},
        "key": {"answers": ["user_note: hush"]},
    }
    log = CodexLog()
    log.use("request_user_input", {"questions": questions}, json.dumps({"answers": answers}))
    result = entries_in(follower(log.save()).thread(history=True).events)[-1]
    assert result.answers == [("When?", "in May")]

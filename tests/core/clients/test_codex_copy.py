"""Lean copies of Codex's rollouts."""

import json
from pathlib import Path

import pytest
import zstandard

from ctxdu.clients import client_named
from ctxdu.clients.copying import Replacement, Resizing, Trimming, records_of
from ctxdu.clients.events import UnsupportedError, entries_in
from ctxdu.model.facts import Link
from ctxdu.model.options import Options
from ctxdu.sources import load
from support import write
from support.logs import CodexLog

CODEX = client_named("codex")
LONG = "a long result " * 200


def thread_of(path):
    reader = CODEX.reader(path, None)
    for record in records_of(path):
        reader.feed(record)
    return reader.thread()


def saved(log, name="rollout.jsonl"):
    write(name, log.text())
    return Path(name)


def entry(thread, kind):
    return next(one for one in entries_in(thread.events) if one.kind == kind)


def copy_of(path, thread, *replacements, resizings=()):
    trimming = Trimming(
        original=Link(str(path)), thread=thread, replacements=replacements, resizings=resizings
    )
    copy = CODEX.lean_copy(trimming)
    write(copy.path, copy.text)
    return copy


@pytest.fixture
def log(ctxdu):
    started = CodexLog()
    started.ask("Mend the cart")
    started.use("shell", {"cmd": "cat cart.py"}, LONG, reasoning=200)
    started.use("shell", {"cmd": "ls"}, "cart.py")
    return started


def test_a_packed_log_loses_the_result_its_echo_and_its_rate_limits(log):
    log.add("event_msg", {"type": "exec_command_end", "call_id": "call_3", "stdout": LONG})
    log.add("event_msg", {"type": "token_count", "rate_limits": {"primary": {"used_percent": 9}}})
    path = Path("rollout.jsonl.zst")
    path.write_bytes(zstandard.compress(log.text().encode()))
    thread = thread_of(path)
    copy = copy_of(
        path,
        thread,
        Replacement(entry=entry(thread, "result"), text="stub"),
        Replacement(entry=entry(thread, "call"), arguments={"cmd": "cat"}),
    )
    assert "a long result" not in copy.text
    assert "used_percent" not in copy.text
    items = [record["payload"] for record in records_of(copy.path)]
    assert json.loads(next(one for one in items if "arguments" in one)["arguments"]) == {
        "cmd": "cat"
    }
    read = thread_of(copy.path)
    assert read.original.path == str(path.resolve())
    assert copy.resume == f"codex resume {read.session}"
    assert copy.path.name.endswith(f"-{read.session}.jsonl")


def test_removed_reasoning_leaves_the_other_ids_as_they_were_in_a_copy_of_a_copy(log):
    log.records[4]["payload"]["id"] = "fc_tied"
    log.ask("And the till")
    path = saved(log)
    before = [one.id for one in entries_in(thread_of(path).events) if one.kind != "thinking"]
    for _ in range(2):
        thread = thread_of(path)
        copy = copy_of(path, thread, Replacement(entry=entry(thread, "thinking")))
        path = copy.path
    assert [one.id for one in entries_in(thread_of(path).events)] == before
    assert "fc_tied" not in copy.text


def test_both_forms_of_usage_shrink_and_so_does_that_of_a_later_call(log):
    usage = log.records[-2]["payload"]["info"]["last_token_usage"]
    log.add("token_usage_record", {"response_id": "r", "usage": dict(usage)})
    path = saved(log)
    thread = thread_of(path)
    log.use("shell", {"cmd": "pwd"}, "/app")
    log.add("response_item", {"type": "reasoning", "encrypted_content": "unfinished"})
    first, second, third = (call.prompt for call in thread_of(saved(log)).calls)
    resizing = Resizing(call=thread.calls[1], from_prompt=500, from_output=0)
    copy = copy_of(path, thread, resizings=[resizing])
    calls = thread_of(copy.path).paid_calls
    assert [call.prompt for call in calls] == [first, second - 500, third - 500]
    assert all(call.is_inherited for call in calls)
    assert "unfinished" not in copy.text


def test_what_a_compaction_kept_is_cut_there_and_stays_what_it_was(log):
    log.ask(f"<subagent_notification>{LONG}</subagent_notification>")
    log.add("compacted", {"message": "So far", "replacement_history": [log.records[-1]["payload"]]})
    path = saved(log)
    thread = thread_of(path)
    notice = entry(thread, "notice")
    copy = copy_of(path, thread, Replacement(entry=notice, text="stub"))
    kept = thread_of(copy.path).events[-2]
    assert (kept.id, kept.kind, kept.text) == (notice.id, "notice", "stub")


def test_a_fork_is_copied_with_its_parents_history_or_not_at_all(log):
    parent = saved(log, "rollout-t1.jsonl")
    base = {"thread_id": "t1", "end_byte_offset": parent.stat().st_size}
    fork = CodexLog(id="t2", forked_from_id="t1", history_base=base)
    path = saved(fork)
    thread = thread_of(path)
    copy = copy_of(path, thread, Replacement(entry=entry(thread, "result"), text="stub"))
    parent.unlink()
    assert entry(thread_of(copy.path), "result").text == "stub"
    assert not thread_of(copy.path).warnings
    with pytest.raises(UnsupportedError, match="earlier history of this fork is missing"):
        copy_of(path, thread)


def test_an_unknown_record_that_holds_the_cut_text_is_refused(log):
    log.add("checkpoint", {"history": [LONG]})
    path = saved(log)
    thread = thread_of(path)
    with pytest.raises(UnsupportedError, match="unknown type 'checkpoint'"):
        copy_of(path, thread, Replacement(entry=entry(thread, "result"), text="stub"))


def test_an_entry_has_the_time_of_its_record(log):
    log.records[2]["timestamp"] = "1970-01-01T00:01:00Z"
    assert entry(thread_of(saved(log)), "request").time == 60


def test_of_joined_rollouts_only_the_last_is_copied_and_keeps_its_ids(log):
    log.add("session_meta", {"id": "t2", "cwd": "/app"})
    log.ask("Now the till")
    path = saved(log)
    thread = thread_of(path)
    copy = copy_of(path, thread)
    assert "Mend the cart" not in copy.text
    assert entry(thread_of(copy.path), "request").id == entry(thread, "request").id


def test_a_trim_goes_round_what_takes_no_stub_and_no_call_is_paid_for_twice(ctxdu, log):
    whole = [
        {"type": "web_search_call", "action": {"type": "search", "query": "carts " * 300}},
        {"type": "tool_search_output", "call_id": "s", "tools": [{"description": "pays " * 900}]},
    ]
    for item in whole:
        log.add("response_item", item)
    for _ in range(4):
        log.use("shell", {"cmd": "ls"}, "cart.py")
    path = saved(log, Path.home() / ".codex/sessions/rollout-t1.jsonl")
    paid = ctxdu("sessions", "--json", "--since", "all").json["spend"]
    copy = Path(ctxdu("trim", path, "--budget", "100", "--json").json["path"])
    items = [record["payload"] for record in records_of(copy)]
    assert all(item in items for item in whole)
    assert LONG not in copy.read_text()
    sessions = ctxdu("sessions", "--json", "--since", "all").json
    assert len(sessions["sessions"]) == 2
    assert sessions["spend"] == paid


def test_a_listing_of_skills_stays_one_when_all_around_it_is_dropped(ctxdu, log):
    opening = f"<skills_instructions>\n{LONG}\n"
    listing = f"{opening}- mend: Mends carts (file: /m/SKILL.md)\n</skills_instructions>"
    content = [{"type": "input_text", "text": listing}]
    log.add("response_item", {"type": "message", "role": "developer", "content": content})
    log.use("shell", {"cmd": "ls"}, "cart.py")
    ids = [item.id for item in load(saved(log), Options()).items()]
    drops = [word for id in ids for word in ("--drop", id)]
    copy = Path(ctxdu("trim", saved(log), "--json", *drops).json["path"])
    assert entry(thread_of(copy), "skill").id == "mend"


def test_a_copy_that_does_not_read_back_as_previewed_is_refused(log):
    thread = thread_of(saved(log))
    write("rollout.jsonl", log.text().replace("Mend the cart", "Other words"))
    with pytest.raises(UnsupportedError, match="the log has changed"):
        copy_of(Path("rollout.jsonl"), thread)

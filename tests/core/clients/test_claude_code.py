import base64
import struct

import pytest

from ctxdu.fit import fit
from ctxdu.model.options import Options
from ctxdu.sources import Source
from ctxdu.sources.transcript import follower
from support import assert_adds_up, items_of, prose, write
from support.logs import FIXED, ClaudeLog, tool_use


@pytest.fixture
def log():
    started = ClaudeLog()
    started.ask("Please fix the parser")
    return started


@pytest.fixture
def report(ctxdu):
    def of(log, *flags):
        data = ctxdu("report", log.save(), "--json", *flags).json
        assert_adds_up(data)
        return data

    return of


def sizes(data, component=None):
    return {item["label"]: item["tokens"] for item in items_of(data, component)}


def test_items_add_up_to_the_usage_and_only_the_tail_is_estimated(log, report):
    log.read("a.py", prose(100), thinking=700)
    log.read("b.py", prose(50))
    data = report(log)
    assert (data["used"], data["transcript"]["reported"]) == (log.size, log.prompts[-1])
    results = [(item["label"], item["basis"]) for item in items_of(data, "tool_results")]
    assert results == [("Read a.py", "measured"), ("Read b.py", "estimated")]
    assert list(sizes(data, "system").values()) == [FIXED]
    assert sizes(data, "thinking")["Thinking before Read a.py"] == pytest.approx(700, abs=10)


def test_growth_that_the_log_cannot_explain_is_set_apart(log, report):
    log.read("a.py", prose(10))
    log.size += 9000
    log.say("Done")
    data = report(log)
    assert sum(sizes(data, "unattributed").values()) == 9000
    assert sizes(data, "tool_results") == {"Read a.py": log.count(prose(10)) + 11}
    assert list(sizes(data, "system").values()) == [FIXED]


def test_results_cleared_with_or_without_a_marker_leave_the_window(log, report):
    first = log.read("a.py", prose(300))
    log.read("b.py", prose(301))
    log.read("c.py", prose(302))
    log.say("Read them")
    log.size -= log.count(prose(300)) + log.count(prose(301))
    log.add(
        "system",
        subtype="microcompact_boundary",
        microcompactMetadata={"compactedToolIds": [first]},
    )
    log.say("Done")
    data = report(log)
    found = sizes(data, "tool_results")
    assert found.get("Read a.py", 0) + found["Read b.py"] < 50 < 3000 < found["Read c.py"]
    assert (data["used"], data["transcript"]["compactions"]) == (log.size, 0)


def test_a_placeholder_output_is_counted_locally(log, report):
    log.say(prose(80), final=False)
    assert report(log)["used"] == log.size


def test_a_rewind_leaves_the_abandoned_branch_out(log, report):
    fork, size = log.say("First"), log.size
    log.ask("Abandoned request")
    log.read("gone.py", prose(200))
    log.say("Abandoned reply")
    log.leaf, log.size = fork, size
    log.ask("Kept request")
    data = report(log)
    assert not any("Abandoned" in label or "gone" in label for label in sizes(data))
    assert (data["used"], data["transcript"]["reported"]) == (log.size, log.prompts[-1])


def test_parallel_results_off_the_chain_are_recovered(log, report):
    lines = log.respond(*(tool_use(id, "Read", {"file_path": id}) for id in ("one", "two")))
    for id, log.leaf in zip(("one", "two"), lines, strict=True):
        log.result(id, prose(40, id))
    log.say("Done")
    assert list(sizes(report(log), "tool_results")) == ["Read one", "Read two"]


def test_a_record_that_bypasses_the_boundary_does_not_restore_history(log, report):
    log.read("old.py", prose(900))
    tail = log.say("The preserved tail")
    log.compact("The summary", preservedMessages={"uuids": [tail, "absent"]})
    log.leaf = tail
    log.ask("Carry on")
    data = report(log)
    assert list(sizes(data, "conversation")) == ["Reply: The preserved tail", "You: Carry on"]
    assert list(sizes(data, "working_memory")) == ["Compaction summary"]
    assert data["used"] < FIXED + 100 < data["transcript"]["reported"]


def test_a_log_that_begins_midway_says_so(log, report):
    log.records[0]["parentUuid"] = "in-another-log"
    log.size = 150_000
    log.say("Continuing")
    assert sizes(report(log))["Earlier history, not in this log"] > 100_000
    log.compact("Summary")
    assert report(log)["used"] < 33_000


def test_skills_plan_memory_and_images_have_their_own_items(log, report):
    listing = "- whole: Does it all.\n- plugin:cut: Does a…\n- bare"
    log.attach("skill_listing", content=listing)
    log.attach("nested_memory", path="src/CLAUDE.md", content={"content": "Be brief."})
    log.todos({"Parse": "pending"})
    png = base64.b64encode(b"\x89PNG" + bytes(12) + struct.pack(">II", 750, 400) + bytes(90_000))
    for encoded in (png.decode(), "not base64!"):
        log.add("user", message={"content": [{"type": "image", "source": {"data": encoded}}]})
    data = report(log)
    flagged = {item["label"]: bool(item["note"]) for item in items_of(data, "skill_index")}
    assert flagged == {"whole": False, "plugin:cut": True, "bare": True}
    assert "src/CLAUDE.md" in sizes(data, "working_memory")
    assert "TodoWrite" in sizes(data, "plan")
    assert [item["tokens"] for item in items_of(data, "conversation")[1:]] == [402, 1592]


def test_dead_weight_has_a_reason_and_a_lever_and_a_pin_spares_it(log, report):
    log.read("big.py", prose(400))
    log.read("twice.py", prose(20, "Old"))
    log.read("rewritten.py", prose(21))
    log.use("Bash", {"command": "make"}, prose(22), failed=True)
    log.use("Bash", {"command": "ls"}, prose(23))
    log.read("twice.py", prose(20, "New"))
    log.use("Write", {"file_path": "/app/rewritten.py", "content": ""}, "ok")
    log.use("Bash", {"command": "make"}, "ok")
    log.use("Bash", {"command": "ls ."}, prose(23))
    for _ in range(8):
        log.say("Thinking it over")
    data = report(log)
    dead = [item for item in items_of(data) if item["action"] == "drop"]
    assert [item["reason"] for item in dead] == [
        "large old result", "read again later", "file rewritten later",
        "failed, and later passed", "same output again later",
    ]  # fmt: skip
    assert all("ctxdu trim" in item["remedy"] for item in dead)
    assert data["fitted"] == data["used"] - sum(item["tokens"] for item in dead)
    assert report(log, "--pin", dead[0]["id"])["fitted"] == data["fitted"] + dead[0]["tokens"]


def test_the_window_at_each_call_is_that_calls_prompt(log, report, ctxdu):
    log.read("a.py", prose(100))
    log.say("Read")
    log.compact("Summary")
    log.say("Done")
    assert [report(log, "--at", call)["used"] for call in (1, 2, 3)] == log.prompts
    assert "it has 3 calls" in ctxdu("report", "log.jsonl", "--at", "4").err


def test_where_the_window_size_comes_from(log, report, monkeypatch):
    def window(*flags):
        data = report(log, *flags)
        return (
            data["budget"],
            data["transcript"]["window"],
            data["transcript"]["window_source"].split()[0],
        )

    log.say("Hello")
    assert window() == (167_000, 200_000, "assumed")
    assert window("--window", "500k") == (467_000, 500_000, "set")
    log.size = 300_000
    log.say("Large")
    assert window() == (967_000, 1_000_000, "inferred")
    monkeypatch.setenv("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "50")
    assert window()[0] == 490_000


def test_damage_and_unknown_types_make_one_warning(log, ctxdu):
    log.attach("novel")
    log.add("user", message=7, uuid=log.leaf, parentUuid=log.leaf)
    log.add("hologram")
    log.say("Still fine")
    log.add("assistant", message={"model": "<synthetic>", "usage": {"input_tokens": 0}})
    path = write("log.jsonl", "{broken\n" + log.text() + "[1]\n")
    data = ctxdu("report", path, "--json").json
    assert data["warnings"] == [
        "skipped 2 damaged lines and 2 records of unknown type (hologram, novel)"
    ]
    assert data["used"] == log.size


def test_inline_subagents_are_windows_of_their_own(log, report):
    agent = ClaudeLog(isSidechain=True)
    agent.records, agent.size = log.records, 7000
    log.respond(tool_use("t", "Task", {"prompt": "Explore"}))
    root = agent.ask("Explore")
    agent.say("Found it")
    log.result("t", "Found it")
    data = report(log)
    assert (data["used"], data["transcript"]["subagents"][0]["session"]) == (log.size, root)
    assert report(log, "--session", root)["used"] == agent.size


def test_following_reads_only_new_bytes_and_survives_any_change(log, monkeypatch):
    parsed, parse = [], follower.record_in
    monkeypatch.setattr(follower, "record_in", lambda line: parsed.append(line) or parse(line))
    log.say("One")
    source, start, size = Source(str(log.save())), log.text(), log.size
    assert fit(source.load()).used == size
    log.say("Two")
    write("log.jsonl", log.text()[:-20])
    assert fit(source.load()).used == size
    parsed.clear()
    log.save()
    assert (fit(source.load()).used, len(parsed), source.load().warnings) == (log.size, 1, ())
    write("log.jsonl", start)
    assert fit(source.load()).used == size
    other = ClaudeLog()
    other.ask(prose(300))
    other.say("Replaced")
    other.save()
    assert fit(source.load()).used == other.size


@pytest.mark.parametrize("ending", ["plain", "rewound", "just compacted"])
def test_skipping_old_windows_changes_no_figure(log, report, monkeypatch, ending):
    early, size = log.say("Early"), log.size
    for number in range(4):
        log.compact(f"Summary {number}")
        log.read(f"{number}.py", prose(60 + number))
        log.say("Read")
    if ending == "rewound":
        log.leaf, log.size = early, size
        log.say("Again")
    elif ending == "just compacted":
        log.compact("Last summary")
    whole = report(log)
    monkeypatch.setattr(follower, "_SMALLEST_LOG_TO_SKIP_IN", 0)
    assert report(log) == whole
    assert fit(Source("log.jsonl").load(Options(history=True))).used == whole["used"]
    assert whole["used"] == pytest.approx(log.size, abs=2)

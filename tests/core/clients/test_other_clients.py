import contextlib
import hashlib
import json
import os
import re
import sqlite3
from pathlib import Path

import pytest
import zstandard

from ctxdu.clients import client_named
from ctxdu.sources.transcript.follower import transcripts_of
from support import items_of, prose, write
from support.logs import ClaudeLog, CodexLog, gemini_records, opencode_export


def labels(data, component=None):
    return [item["label"] for item in items_of(data, component)]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("usage_last", [False, True])
def test_codex_usage_excludes_the_outputs_wherever_it_is_logged(ctxdu, usage_last):
    log = CodexLog()
    log.ask(
        "<skills_instructions>\n- pdf: Reads. (file: /s/SKILL.md)\n</skills_instructions>",
        "developer",
    )
    log.ask("# AGENTS.md instructions for /app\nBe brief.")
    log.ask("Run the tests")
    for command in ("make test", "cat a.py"):
        log.use("exec_command", {"cmd": command}, prose(70, command), usage_last=usage_last)
    log.records.append(log.records[-1 if usage_last else -2])
    data = ctxdu("report", log.save(), "--json").json
    assert (data["used"], data["transcript"]["window"]) == (log.size, 258_400)
    assert labels(data, "tool_results") == ["exec_command make test", "exec_command cat a.py"]
    assert (labels(data, "skill_index"), labels(data, "conversation")) == (
        ["pdf"],
        ["You: Run the tests"],
    )
    packed = write("log.jsonl.zst", zstandard.compress(log.text().encode()))
    assert ctxdu("report", packed, "--json").json["components"] == data["components"]


def test_codex_drops_reasoning_at_a_new_turn(ctxdu):
    log = CodexLog()
    log.ask("First")
    log.use("exec_command", {"cmd": "ls"}, prose(30), reasoning=3000)
    log.size -= 3000
    log.ask("Second")
    log.use("exec_command", {"cmd": "pwd"}, "/app")
    data = ctxdu("report", log.save(), "--json").json
    assert (labels(data, "thinking"), data["used"]) == ([], log.size)
    assert items_of(data, "tool_results")[0]["tokens"] > 300


def test_codex_rollback_compaction_and_forks(ctxdu):
    log = CodexLog(forked_from_id="t0")
    log.records.insert(1, {"type": "session_meta", "payload": {"id": "t0"}})
    for request in ("Keep", "Undo"):
        log.ask(request)
        log.use("exec_command", {"cmd": request}, prose(50))
    log.ask("<environment_context>not a turn</environment_context>")
    log.add("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    assert labels(ctxdu("report", log.save(), "--json").json, "tool_results") == [
        "exec_command Keep"
    ]
    log.add(
        "compacted",
        {"replacement_history": [{"type": "compaction", "encrypted_content": "x" * 600}]},
    )
    data = ctxdu("report", log.save(), "--json").json
    assert (labels(data)[1:], data["transcript"]["compactions"]) == (["Compaction summary"], 1)


def test_gemini_in_both_forms_counts_a_result_once(ctxdu):
    header, *messages = gemini_records()
    legacy = write("a.json", json.dumps(header | {"messages": messages}, indent=2))
    for path in (legacy, write("a.jsonl", lines([header, *messages]))):
        data = ctxdu("report", path, "--json").json
        assert (data["used"], labels(data, "tool_results")) == (9533, ["read_file a.py"])


def test_gemini_rewinds_and_compresses(ctxdu):
    records = [*gemini_records(), {"$rewindTo": "b"}, {"$set": {"messages": gemini_records()[1:2]}}]
    data = ctxdu("report", write("a.jsonl", lines(records)), "--json").json
    assert (labels(data, "tool_results"), data["transcript"]["compactions"]) == ([], 0)
    summary = {"id": "s", "type": "user", "content": "<state_snapshot>All read</state_snapshot>"}
    records = [*gemini_records(), {"$set": {"messages": [summary]}}]
    data = ctxdu("report", write("a.jsonl", lines(records)), "--json").json
    assert (labels(data)[1:], data["transcript"]["compactions"]) == (["Compaction summary"], 1)


def test_a_gemini_rewrite_is_a_compaction_only_with_a_new_snapshot(ctxdu):
    def report(records):
        return ctxdu("report", write("a.jsonl", lines(records)), "--json").json

    records = gemini_records()
    without_usage = [{k: v for k, v in one.items() if k != "tokens"} for one in records[1:]]
    data = report([*records, {"$set": {"messages": without_usage}}])
    assert (data["used"], data["transcript"]["compactions"]) == (9533, 0)

    summary = {"id": "s", "type": "user", "content": "<state_snapshot>Read</state_snapshot>"}
    reply = records[-1] | {"id": "e"}
    records += [summary, {"$set": {"messages": [summary]}}, reply]
    records.append({"$set": {"messages": [summary | {"id": "s2"}, reply]}})
    assert report(records)["transcript"]["compactions"] == 1


READ = {"status": "completed", "input": {"filePath": "/app/a.py"}, "output": prose(100)}
TURNS = [
    ("user", None, [{"type": "text", "text": "Read it"}], {}),
    ("assistant", 9000, [{"type": "tool", "tool": "read", "callID": "c", "state": READ}], {}),
    ("assistant", 10_031, [{"type": "text", "text": "Done"}], {}),
]


def test_opencode_compaction_replaces_the_history(ctxdu):
    turns = [
        *TURNS,
        ("user", None, [{"type": "compaction"}], {"summary": {"diffs": []}}),
        ("assistant", 10_100, [{"type": "text", "text": "Summary"}], {"summary": True}),
    ]
    data = ctxdu(
        "report", write("e.json", json.dumps(opencode_export(*turns), indent=1)), "--json"
    ).json
    assert (labels(data)[1:], data["transcript"]["reported"]) == (["Compaction summary"], 10_100)


def test_opencode_calls_stay_apart_when_their_ids_were_redacted():
    export = opencode_export(*TURNS)
    for message in export["messages"]:
        message["info"]["id"] = "REDACTED"
    reader = client_named("opencode").reader(Path("e.json"), None)
    reader.feed(export)
    assert len({call.id for call in reader.thread().calls}) == 2


def make_store(path, folder):
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as store, store:
        store.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE credential(secret);"
            "CREATE TABLE session(id, parent_id, directory, revert, title, time_updated);"
            "CREATE TABLE message(id, session_id, time_created, data);"
            "CREATE TABLE part(id, message_id, session_id, data);"
        )
        store.execute(
            "INSERT INTO session VALUES ('ses_1', NULL, ?, NULL, 'Tidy up', 5000)", [folder]
        )
        for number, message in enumerate(opencode_export(*TURNS)["messages"]):
            id = message["info"]["id"]
            store.execute(
                "INSERT INTO message VALUES (?, 'ses_1', ?, ?)",
                [id, number, json.dumps(message["info"])],
            )
            store.execute(
                "INSERT INTO part VALUES (?, ?, 'ses_1', ?)",
                [number, id, json.dumps(message["parts"][0])],
            )
    return path


def test_the_opencode_store_is_read_without_a_trace(ctxdu):
    path = make_store(Path("data/opencode.db"), "/app")
    before = path.read_bytes()
    data = ctxdu("report", path, "--json").json
    assert (data["used"], labels(data, "tool_results")) == (10_051, ["read a.py"])
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
    with contextlib.closing(sqlite3.connect(path)) as writer:
        with writer:
            writer.execute("UPDATE session SET revert = ?", [json.dumps({"messageID": "msg_1"})])
        assert labels(ctxdu("report", path, "--json").json, "tool_results") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"type": "thread.started"}\n{"type": "turn.started"}\n', "codex exec --json"),
        ('{"skill_id": "a"}\n', "it looks like step results"),
        ('{"level": 1, "msg": "x"}\n', "JSON Lines with the keys level, msg"),
        (b"\x28\xb5\x2f\xfd" + b"junk" * 9, "compressed data is damaged"),
    ],
)
def test_what_cannot_be_read_is_named(ctxdu, content, message):
    outcome = ctxdu("report", write("x.jsonl", content))
    assert (outcome.status, message in outcome.err) == (2, True)


def test_discovery_finds_each_clients_transcripts_for_this_folder(ctxdu, home, monkeypatch):
    here = str(Path.cwd())
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(home / variable))
    for name, cwd in (("mine", here), ("lookalike", here.replace("_", "-"))):
        log, rollout = ClaudeLog(cwd=cwd), CodexLog(cwd)
        log.ask("A Claude request")
        log.size = 50_000
        log.say("x" * 300_000)
        folder = re.sub(r"\W|_", "-", here)
        os.utime(log.save(home / f"CLAUDE_CONFIG_DIR/projects/{folder}/{name}.jsonl"), (9, 9))
        rollout.ask("A Codex request")
        os.utime(
            rollout.save(home / f"CODEX_HOME/sessions/2026/01/01/rollout-{name}.jsonl"), (8, 8)
        )
    digest = hashlib.sha256(here.encode()).hexdigest()
    chat = write(
        home / f"GEMINI_CLI_HOME/.gemini/tmp/{digest}/chats/session-1.jsonl",
        lines(gemini_records()),
    )
    os.utime(chat, (7, 7))
    make_store(home / "XDG_DATA_HOME/opencode/opencode.db", here)

    rows = {
        row["path"]: row for row in ctxdu("sessions", "--json", "--since", "all").json["sessions"]
    }
    mine = [rows[found.link.path] for found in transcripts_of(Path())]
    assert [row["title"] for row in mine] == [
        "A Claude request",
        "A Codex request",
        "Read a.py please",
        "Tidy up",
    ]
    assert mine[0]["reported"] / mine[0]["window"] == 0.25
    assert "mine.jsonl" in ctxdu("report").err
    assert ctxdu("report", "--json", "--client", "opencode").json["used"] == 10_051

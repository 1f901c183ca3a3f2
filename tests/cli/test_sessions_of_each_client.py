import contextlib
import hashlib
import json
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest

from support import write
from support.logs import ClaudeLog, CodexLog, Log, opencode_export

LONG_AGO = datetime(2025, 1, 2, 3, 4, 5, tzinfo=UTC)


def listed(ctxdu):
    return ctxdu("sessions", "--json", "--since", "all").json


def gemini_chat():
    log = Log()
    reply = {"id": "b", "type": "gemini", "content": "Hello", "tokens": {"input": 9000}}
    log.records += [
        {"sessionId": "g1", "projectHash": "h"},
        {"id": "a", "type": "user", "content": [{"text": "Hi"}]},
        reply,
        {"id": "c", "type": "user", "content": [{"text": "Go on"}]},
    ]
    return log


def test_a_gemini_row_has_the_project_that_its_index_or_marker_names(ctxdu, home):
    hashed = hashlib.sha256(b"/srv/shop").hexdigest()
    expected = {"shop": "/srv/shop", hashed: "/srv/shop", "blog": "/srv/blog", "lost": None}
    for name in expected:
        gemini_chat().save(home / f".gemini/tmp/{name}/chats/{name}.jsonl")
    write(home / ".gemini/projects.json", {"projects": {"/srv/shop": "shop", "/odd": []}})
    write(home / ".gemini/tmp/blog/.project_root", "/srv/blog\n")
    found = {row["path"].split("/")[-3]: row["cwd"] for row in listed(ctxdu)["sessions"]}
    assert found == expected


def unanswered(client):
    if client == "gemini":
        return gemini_chat(), ".gemini/tmp/h/chats/session-1.jsonl"
    if client == "codex":
        log = CodexLog()
        log.ask("Go on")
        return log, ".codex/sessions/rollout-1.jsonl"
    log = ClaudeLog()
    log.say("Hello")
    log.ask("Go on")
    return log, ".claude/projects/-app/a.jsonl"


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_a_copy_of_an_old_log_is_idle_until_it_is_resumed(ctxdu, home, client):
    log, place = unanswered(client)
    for record in log.records:
        record["timestamp"] = LONG_AGO.isoformat()
    log.save(home / place)
    (row,) = listed(ctxdu)["sessions"]
    assert (datetime.fromisoformat(row["last_active"]), row["working"]) == (LONG_AGO, False)

    by_a_fast_clock = datetime.now(UTC) + timedelta(days=1)
    log.records[-1]["timestamp"] = by_a_fast_clock.isoformat()
    log.save(home / place)
    (row,) = listed(ctxdu)["sessions"]
    assert row["working"]
    assert datetime.fromisoformat(row["last_active"]) <= datetime.now(UTC)


def add_to_version_1(store, id, parent, prompt):
    store.executescript(
        "CREATE TABLE IF NOT EXISTS session(id, parent_id, directory, title, time_updated);"
        "CREATE TABLE IF NOT EXISTS message(id, session_id, time_created, data);"
        "CREATE TABLE IF NOT EXISTS part(id, message_id, session_id, data);"
    )
    store.execute("INSERT INTO session VALUES (?, ?, '/app', ?, 5000)", [id, parent, id])
    (message,) = opencode_export(("assistant", prompt, [], {}))["messages"]
    store.execute("INSERT INTO message VALUES (?, ?, 1, ?)", [id, id, json.dumps(message["info"])])


def add_to_version_2(store, id, parent, prompt):
    store.executescript(
        "CREATE TABLE IF NOT EXISTS session_v2(id, parent_id, directory, title, time_updated);"
        "CREATE TABLE IF NOT EXISTS session_message(id, session_id, type, seq, data);"
    )
    store.execute("INSERT INTO session_v2 VALUES (?, ?, '/app', ?, 5000)", [id, parent, id])
    tokens = {"input": 100, "output": 20, "cache": {"read": prompt - 100}}
    data = json.dumps({"model": {"id": "gpt-5.4"}, "tokens": tokens, "content": []})
    store.execute("INSERT INTO session_message VALUES (?, ?, 'assistant', 0, ?)", [id, id, data])


@pytest.mark.parametrize("add", [add_to_version_1, add_to_version_2])
def test_opencodes_conversations_are_rows_and_nest(ctxdu, home, add):
    path = write(home / ".local/share/opencode/opencode.db", "")
    with contextlib.closing(sqlite3.connect(path)) as store, store:
        add(store, "ses_top", None, 40_000)
        add(store, "ses_child", "ses_top", 30_000)
        add(store, "ses_grandchild", "ses_child", 20_000)
        add(store, "ses_orphan", "ses_deleted", 10_000)
    data = listed(ctxdu)
    top, orphan = data["sessions"]
    (child,) = top["subagents"]
    (grandchild,) = child["subagents"]
    assert [(row["session"], row["reported"]) for row in (top, child, grandchild, orphan)] == [
        ("ses_top", 40_000),
        ("ses_child", 30_000),
        ("ses_grandchild", 20_000),
        ("ses_orphan", 10_000),
    ]
    assert (top["cwd"], top["title"], top["model"]) == ("/app", "ses_top", "gpt-5.4")
    assert (data["spend"]["calls"], data["spend"]["cache_read"]) == (4, 99_600)
    assert listed(ctxdu) == data


def answered(log, output):
    log.ask("Go on")
    log.usage(output)
    return log


def continuing(base, base_id, id):
    position = {"thread_id": base_id, "end_byte_offset": len(base.text().encode())}
    log = CodexLog(id=id, history_base=position)
    log.size = base.size
    log.total = base.total
    return log


@pytest.mark.parametrize("second_id", ["a", "b"], ids=["reverted", "forked"])
def test_codex_rollouts_that_share_history_count_each_call_once(ctxdu, home, second_id):
    first = answered(CodexLog(id="a"), 1)
    second = answered(continuing(first, "a", second_id), 10)
    third = answered(continuing(second, "next", "c"), 100)
    answered(first, 1000)
    for name, log in (("a", first), (f"{second_id}_next", second), ("c", third)):
        log.save(home / f".codex/sessions/rollout-1-{name}.jsonl")
    data = listed(ctxdu)
    assert sorted(row["spend"]["output"] for row in data["sessions"]) == [10, 100, 1001]
    assert (data["spend"]["calls"], data["spend"]["output"]) == (4, 1111)

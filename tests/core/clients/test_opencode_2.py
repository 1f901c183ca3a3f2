import base64
import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, entries_in
from ctxdu.clients.opencode import store
from ctxdu.model.errors import InputError
from ctxdu.sources.transcript.follower import transcripts_of
from support import assert_adds_up, items_of, prose, write

SCHEMA = """
CREATE TABLE IF NOT EXISTS credential(secret);
CREATE TABLE IF NOT EXISTS
    session_v2(id, parent_id, directory, title, revert, time_created, time_updated);
CREATE TABLE IF NOT EXISTS session_message(id, session_id, type, seq, time_updated, data);
"""


def user(words, **more):
    return {"type": "user", "text": words, **more}


def assistant(prompt, *content, **more):
    tokens = {"input": 100, "output": 20, "reasoning": 5, "cache": {"read": prompt - 100}}
    model = {"id": "gpt-5.4"}
    return {"type": "assistant", "model": model, "tokens": tokens, "content": content, **more}


def tool(name, given, output, **metadata):
    content = [{"type": "text", "text": output}]
    state = {"status": "completed", "input": given, "content": content, "metadata": metadata}
    return {"type": "tool", "id": f"call_{name}", "name": name, "state": state}


DONE = {"type": "text", "text": "Done"}
WORK = [
    user("Read it"),
    {"type": "model-switched"},
    assistant(9000, tool("read", {"path": "/app/a.py"}, prose(100))),
    assistant(10_036, DONE),
]


def save(messages, path="opencode.db", id="ses_1", parent=None, revert=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        row = [id, parent, "/app", None, json.dumps(revert), 1000, 1000]
        database.execute("INSERT INTO session_v2 VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        for seq, message in reversed(list(enumerate(messages))):
            data = json.dumps({key: value for key, value in message.items() if key != "type"})
            row = [f"msg_{seq}", id, message["type"], seq, 2000 + seq, data]
            database.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)", row)
    return Path(path)


def labels(data, component):
    return [item["label"] for item in items_of(data, component)]


def thread_of(path):
    return client_named("opencode").read_store(path, None)


def test_the_database_and_its_export_give_the_same_report(ctxdu):
    data = ctxdu("report", save(WORK), "--json").json
    assert (data["used"], data["warnings"]) == (10_036 + 25, [])
    assert labels(data, "tool_results") == ["read a.py"]
    assert_adds_up(data)
    export = {
        "info": {"id": "ses_1", "location": {"directory": "/app"}},
        "messages": [message | {"id": f"msg_{seq}"} for seq, message in enumerate(WORK)],
    }
    exported = ctxdu("report", write("e.json", json.dumps(export, indent=2)), "--json").json
    assert exported["components"] == data["components"]


@pytest.mark.parametrize(("status", "count"), [("completed", 1), ("running", 0), ("failed", 0)])
def test_only_a_completed_compaction_starts_a_window(ctxdu, status, count):
    compaction = {"type": "compaction", "status": status, "summary": "Read", "recent": "Done"}
    data = ctxdu("report", save([*WORK, compaction]), "--json").json
    assert data["transcript"]["compactions"] == count
    assert len(labels(data, "working_memory")) == count
    assert len(labels(data, "tool_results")) == 1 - count


def test_reverted_messages_have_left_the_window(ctxdu):
    path = save([*WORK, user("Undo me"), assistant(10_100, DONE)], revert={"messageID": "msg_4"})
    assert ctxdu("report", path, "--json").json["used"] == 10_036 + 25


def test_a_subagent_is_linked_and_todos_are_the_plan(ctxdu):
    todos = tool("todowrite", {"todos": [{"content": "Test", "status": "pending"}]}, "ok")
    handed_over = tool("subagent", {"description": "Look"}, "Seen", sessionID="ses_2")
    save(WORK, id="ses_2", parent="ses_1")
    path = save([user("Go"), assistant(9000, todos, handed_over)])
    thread = thread_of(path)
    result = entries_in(thread.events)[-1]
    assert (thread.subagents[result.agent].session, result.tool.action) == ("ses_2", "agent")
    assert labels(ctxdu("report", path, "--json").json, "plan")


def test_attachments_failures_and_answers_are_read():
    file = {"mime": "text/plain", "name": "a.txt", "data": base64.b64encode(b"Words").decode()}
    failed = tool("edit", {}, "")
    failed["state"] |= {"status": "error", "error": {"message": "No match"}}
    said = 'User has answered your questions: "A?"="Yes", "B?"="Unanswered". You can go on.'
    path = save([user("Go", files=[file]), assistant(9000, failed, tool("question", {}, said))])
    _, attached, *_, failure, answered = entries_in(thread_of(path).events)
    assert attached.text == "Words"
    assert (failure.text, failure.failed) == ("No match", True)
    assert answered.answers == [("A?", "Yes")]


def test_a_fork_inherits_the_calls_from_before_it_began():
    path = save([assistant(9000, time={"created": 900}), assistant(9100, time={"created": 1100})])
    calls = [event for event in thread_of(path).events if isinstance(event, Call)]
    assert [call.is_inherited for call in calls] == [True, False]


def test_a_damaged_row_is_skipped_and_credentials_cannot_be_read():
    path = save(WORK)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE session_message SET data = '{' WHERE seq = 0")
    thread = thread_of(path)
    assert (thread.damaged, thread.last_call.prompt) == (1, 10_036)
    with pytest.raises(InputError, match="prohibited"), store._connected(path) as database:
        database.execute("SELECT secret FROM credential")


def test_discovery_finds_every_channel_and_prefers_the_new_tables(ctxdu, home):
    folder = home / ".local/share/opencode"
    path = save([*WORK, *[assistant(10_100, DONE)] * 6], folder / "opencode-beta.db")
    write(folder / "opencode.db", "not a database")
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(
            "CREATE TABLE session(id, directory, title, time_updated);"
            "CREATE TABLE message(id, session_id, time_created, data);"
            "CREATE TABLE part(id, message_id, session_id, data);"
            "INSERT INTO session VALUES ('ses_1', '/app', 'Frozen', 9), ('ses_0', '/app', 'Old', 5)"
        )
    found = transcripts_of(Path("/app"))
    rows = ctxdu("sessions", "--json", "--since", "all").json["sessions"]
    titles = {row["session"]: row["title"] for row in rows}
    assert [titles[one.link.session] for one in found] == ["Read it", "Old"]
    assert found[0].modified == 2.009


def test_a_compaction_keeps_the_messages_from_its_keep_id_with_short_results():
    thought = {"type": "reasoning", "text": "Hmm"}
    recent = [user("Again"), assistant(11_000, thought, tool("shell", {}, "x" * 5000))]
    compaction = {"type": "compaction", "summary": "So far", "metadata": {"keepID": "msg_4"}}
    events = thread_of(save([*WORK, *recent, compaction])).events
    summary, request, call, result = events[-4:]
    assert (summary.text, request.text, call.kind) == ("So far", "Again", "call")
    assert result.text == "x" * 1250


def add(path, script, *row):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE {script}")
        name = script.partition("(")[0]
        database.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)


def test_logged_instructions_are_shown_as_they_were_sent(ctxdu):
    path = save(WORK)
    sources = json.dumps({"core/instructions": "a1"})
    add(path, "instruction_state(session_id, initial_values)", "ses_1", sources)
    sent = json.dumps([{"path": "/app/AGENTS.md", "content": prose(50)}])
    add(path, "instruction_blob(hash, value)", "a1", sent)
    assert "AGENTS.md" in labels(ctxdu("report", path, "--json").json, "system")


def test_a_response_that_is_being_written_is_read_from_its_parts():
    path = save([user("Go"), assistant(9000)])
    add(
        path,
        "session_part(message_id, session_id, ordinal, data)",
        "msg_1",
        "ses_1",
        0,
        json.dumps(DONE),
    )
    assert [entry.text for entry in entries_in(thread_of(path).events)] == ["Go", "Done"]


@pytest.mark.parametrize(
    ("window", "compaction", "point"),
    [
        (200_000, {}, 170_000),
        (80_000, {}, 64_000),
        (20_000, {}, 17_000),
        (200_000, {"buffer": 60_000}, 140_000),
        (200_000, {"buffer": "40%"}, 120_000),
        (200_000, {"reserved": 50_000}, 150_000),
        (200_000, {"buffer": 900_000}, 170_000),
    ],
)
def test_it_compacts_at_85_percent_or_by_its_buffer(ctxdu, home, window, compaction, point):
    write(home / ".config/opencode/opencode.json", json.dumps({"compaction": compaction}))
    assert ctxdu("report", save(WORK), "--window", str(window), "--json").json["budget"] == point

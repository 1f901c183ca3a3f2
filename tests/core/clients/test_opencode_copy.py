import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from ctxdu.clients import client_named
from ctxdu.clients.copying import Replacement, Resizing, Trimming
from ctxdu.clients.events import UnsupportedError, entries_in
from ctxdu.io.references import log_code
from ctxdu.io.state import Store
from ctxdu.model.facts import Link
from ctxdu.model.options import Options
from ctxdu.sources import load
from support import CORPUS, needs_corpus, prose, write
from support.logs import opencode_export

RESULT = "tool_results/c1"
# The export of 1.2 had its ids redacted, so it cannot be imported.
REAL = sorted(CORPUS.glob("transcripts/opencode/oc-1.[!2]*"))


def reading(name):
    output = f"{prose(50)} {name} {prose(50)}"
    state = {"status": "completed", "input": {"filePath": "a.py"}, "output": output}
    state["metadata"] = {"preview": output}
    return {"type": "tool", "tool": "read", "callID": "c1", "state": state}


def session():
    """The provider gave both calls one id."""
    return opencode_export(
        ("user", None, [{"type": "text", "text": "Read it twice"}], {}),
        ("assistant", 9000, [reading("FIRST")], {"parentID": "msg_0"}),
        ("assistant", 10_030, [reading("SECOND")], {"parentID": "msg_0"}),
        ("assistant", 11_060, [{"type": "text", "text": "Done"}], {"parentID": "msg_0"}),
        ("user", None, [{"type": "text", "text": "LATER"}], {}),
    )


def trim(ctxdu, log, *flags):
    outcome = ctxdu("trim", log, "--json", *flags)
    assert outcome.status == 0, outcome.err
    return outcome.json, Path(outcome.json["path"])


def ids_in(path):
    return [item.id for item in load(path, Options()).items()]


def test_a_copy_has_new_ids_and_the_same_items(ctxdu):
    log = write(Path("export.json"), session())
    printed, copy = trim(ctxdu, log, "--drop", f"{RESULT}#2")
    assert "FIRST" in copy.read_text()
    assert "SECOND" not in copy.read_text()
    exported = json.loads(copy.read_text())
    new, (ask, answer, *_) = exported["info"]["id"], exported["messages"]
    assert printed["resume"] == f"opencode import {copy} && opencode --session {new}"
    assert (
        answer["info"]["parentID"] == ask["info"]["id"] == ask["parts"][0]["messageID"] != "msg_0"
    )
    assert ids_in(copy) == ids_in(log)
    report = ctxdu("report", copy, "--json").json
    assert (report["used"], report["spend"]["calls"]) == (printed["after"], 0)

    _, again = trim(ctxdu, copy, "--drop", RESULT)
    assert ids_in(again) == ids_in(log)
    assert ask["info"]["id"] not in again.read_text()
    assert load(again, Options()).thread.original == Link(str(copy))


def test_a_call_made_since_the_preview_is_resized_too():
    grown = session()
    log = write(Path("export.json"), grown | {"messages": grown["messages"][:3]})
    thread = load(log, Options()).thread
    result = next(entry for entry in entries_in(thread.events) if entry.kind == "result")
    write(log, grown)
    trimming = Trimming(
        original=Link(str(log)),
        thread=thread,
        replacements=[Replacement(entry=result, text="Cut")],
        resizings=[Resizing(call=thread.last_call, from_prompt=1000, from_output=0)],
    )
    copy = write(Path("copy.json"), client_named("opencode").lean_copy(trimming).text)
    assert [call.prompt for call in load(copy, Options()).thread.calls] == [9000, 9030, 10_060]

    grown["messages"][0]["parts"][0]["text"] = "Other words"
    write(log, grown)
    with pytest.raises(UnsupportedError, match="the log has changed"):
        client_named("opencode").lean_copy(trimming)


def test_what_was_undone_is_left_out(ctxdu):
    exported = session()
    exported["info"]["revert"] = {"messageID": "msg_4"}
    _, copy = trim(ctxdu, write(Path("export.json"), exported), "--drop", RESULT)
    assert "LATER" not in copy.read_text()


def test_version_2_is_copied_from_a_store_that_stays_as_it_was(ctxdu):
    state = {
        "status": "error",
        "input": {},
        "error": {"message": reading("NEEDLE")["state"]["output"]},
    }
    content = [{"type": "tool", "id": "c1", "name": "shell", "state": state}]
    messages = [
        ("user", {"text": "Run it"}),
        ("assistant", {"tokens": {"input": 9000, "output": 9}, "content": content}),
    ]
    with contextlib.closing(sqlite3.connect("opencode.db")) as store, store:
        store.execute("CREATE TABLE session_v2(id, project_id, directory)")
        store.execute("CREATE TABLE session_message(id, session_id, type, seq, data)")
        store.execute("INSERT INTO session_v2 VALUES ('ses_1', 'global', '/app')")
        for seq, (kind, data) in enumerate(messages):
            row = [f"msg_{seq}", kind, seq, json.dumps(data)]
            store.execute("INSERT INTO session_message VALUES (?, 'ses_1', ?, ?, ?)", row)
    before = Path("opencode.db").read_bytes()
    printed, copy = trim(ctxdu, "opencode.db", "--drop", RESULT, "--pin", "tool_calls/c1")
    assert Path("opencode.db").read_bytes() == before
    assert printed["resume"].startswith(f"opencode session import {copy} && ")
    assert "NEEDLE" not in copy.read_text()
    assert load(copy, Options()).thread.original.session == "ses_1"
    assert log_code(Link("opencode.db", "ses_1")) in copy.read_text()
    imported = Store(Path("opencode.db"), printed["resume"].split()[-1])
    assert imported.read().pins == {"tool_calls/c1"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"id": "prt_0"}, "not unique"), ({"metadata": {"providerExecuted": True}}, "provider ran")],
)
def test_a_doubtful_copy_is_refused(ctxdu, change, cause):
    exported = session()
    exported["messages"][1]["parts"][0] |= change
    outcome = ctxdu("trim", write(Path("export.json"), exported), "--drop", RESULT)
    assert outcome.status == 2
    assert cause in outcome.err


@needs_corpus
@pytest.mark.parametrize("log", REAL, ids=lambda p: p.stem)
def test_a_real_copy_has_the_previewed_size(ctxdu, log):
    printed, copy = trim(ctxdu, log)
    assert ctxdu("report", copy, "--json").json["used"] == pytest.approx(printed["after"], rel=0.02)

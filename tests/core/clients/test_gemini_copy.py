import json
from pathlib import Path

import pytest

from support import CORPUS, items_of, needs_corpus, prose, write
from support.logs import gemini_records

SNAPSHOT = f"<state_snapshot>{prose(40)} NEEDLE {prose(40)}</state_snapshot>"
RESULT = "tool_results/c1"


def save(records, path="chat.jsonl", ending=""):
    return write(Path(path), "".join(json.dumps(one) + "\n" for one in records) + ending)


def trim(ctxdu, log, *flags):
    outcome = ctxdu("trim", log, "--json", *flags)
    assert outcome.status == 0, outcome.err
    return outcome.json, Path(outcome.json["path"])


def ids_in(report):
    return [item["id"] for component in report["components"] for item in component["items"]]


def reply(id, prompt, words="Done"):
    return {"id": id, "type": "gemini", "content": words, "tokens": {"input": prompt, "output": 1}}


def test_every_record_of_a_result_is_cut_and_only_later_calls_are_paid_for(ctxdu):
    records = gemini_records()
    patch = {"$patch": {"updates": [{"id": "c", "content": records[4]["content"]}]}}
    log = save([*records, patch, {"$set": {"sessionId": "g1"}}], ending='{"id": "half')
    printed, copy = trim(ctxdu, log, "--drop", RESULT)
    assert not [left for left in ("word " * 100, '"g1"', "half") if left in copy.read_text()]
    assert printed["resume"] == f"gemini --session-file {copy}"
    report = ctxdu("report", copy, "--json").json
    assert report["used"] == printed["after"] < printed["before"] - 400
    assert ids_in(report) == ids_in(ctxdu("report", log, "--json").json)
    assert report["spend"]["calls"] == 0
    write(copy, copy.read_text() + json.dumps(reply("e", 9100)) + "\n")
    assert ctxdu("report", copy, "--json").json["spend"]["calls"] == 1


def test_an_older_chat_stays_one_document_beside_its_original(ctxdu, home):
    header, ask, _, *rest = gemini_records()
    write(home / ".gemini/tmp/app/.project_root", str(home))
    chat = json.dumps(header | {"messages": [ask, *rest]}, indent=2)
    log = write(home / ".gemini/tmp/app/chats/session-1.json", chat)
    printed, copy = trim(ctxdu, log, "--drop", RESULT)
    session = json.loads(copy.read_text())["sessionId"]
    assert copy.parent == log.parent
    assert copy.name.endswith(f"-{session[:8]}.json")
    assert printed["resume"] == f"cd {home} && gemini --resume {session}"


def test_a_dropped_summary_still_starts_its_window(ctxdu):
    summary = {"id": "s", "type": "user", "content": [{"text": SNAPSHOT}]}
    log = save([*gemini_records(), {"$set": {"messages": [summary]}}, reply("e", 9800)])
    _, copy = trim(ctxdu, log, "--drop", "working_memory/s")
    assert "NEEDLE" not in copy.read_text()
    report = ctxdu("report", copy, "--json").json
    assert report["transcript"]["compactions"] == 1
    assert "working_memory/s" in ids_in(report)


def test_of_two_images_in_a_message_only_the_chosen_one_goes(ctxdu):
    images = [{"inlineData": {"mimeType": "image/png", "data": data}} for data in ("AAAA", "BBBB")]
    ask = {"id": "a", "type": "user", "content": [{"text": "Compare"}, *images]}
    log = save([gemini_records()[0], ask, reply("b", 14_000)])
    _, copy = trim(ctxdu, log, "--drop", "conversation/a#3")
    assert "AAAA" in copy.read_text()
    assert "BBBB" not in copy.read_text()
    labels = [item["label"] for item in items_of(ctxdu("report", copy, "--json").json)]
    assert [label for label in labels if label.startswith("You")] == ["You: Compare"]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({}, "header is damaged"),
        ({"sessionId": "g", "projectHash": "h", "kind": "subagent"}, "parent"),
    ],
)
def test_what_would_not_resume_is_refused(ctxdu, header, cause):
    outcome = ctxdu("trim", save([header, *gemini_records()[1:]]), "--drop", RESULT)
    assert outcome.status == 2
    assert cause in outcome.err


@needs_corpus
@pytest.mark.parametrize("log", sorted(CORPUS.glob("transcripts/gemini/*")), ids=lambda p: p.stem)
def test_a_real_copy_has_the_previewed_size(ctxdu, log):
    printed, copy = trim(ctxdu, log, "--verbosity", "minimal")
    assert ctxdu("report", copy, "--json").json["used"] == pytest.approx(printed["after"], rel=0.02)

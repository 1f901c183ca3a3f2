"""A damaged transcript still gives the figures of its intact part."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxdu.model.errors import InputError
from ctxdu.sources import Source
from support import items_of, needs_corpus, prose, write
from support.backtest import TRANSCRIPTS, truth
from support.fuzz import mistype, report_on
from support.logs import ClaudeLog, CodexLog, gemini_records, opencode_export

LAST_REQUEST = "Now write the notes"


def _claude():
    log = ClaudeLog()
    log.ask("Fix it")
    log.attach("skill_listing", content="- a: b")
    log.todos({"Step": "in_progress"})
    log.compact("Summary", preservedMessages={"uuids": [log.leaf]})
    log.edit("a.py", thinking=9)
    log.use("Bash", {"command": "make"}, "error", failed=True)
    log.ask(LAST_REQUEST)
    log.say("Done")
    return log.records, log.prompts[-1]


def _codex():
    log = CodexLog()
    log.ask("Fix it")
    log.use("update_plan", {"plan": [{"step": "One", "status": "pending"}]}, "ok", reasoning=9)
    log.add("compacted", {"replacement_history": [copy.deepcopy(log.records[2]["payload"])]})
    log.use("exec_command", {"cmd": "cat a.py"}, "text")
    log.ask(LAST_REQUEST)
    prompt = log.size
    log.usage(5)
    return log.records, prompt


def _gemini():
    records = [
        *gemini_records(),
        {"$rewindTo": "d"},
        {"$set": {"messages": gemini_records()[1:3]}},
        {"id": "e", "type": "user", "content": [{"text": LAST_REQUEST}]},
        {"id": "f", "type": "gemini", "content": "Done", "tokens": {"input": 9700, "output": 1}},
    ]
    return records, 9700


def _opencode():
    state = {"status": "completed", "input": {"command": "ls"}, "output": prose(3)}
    return opencode_export(
        ("user", None, [{"type": "text", "text": "Hi"}], {}),
        ("assistant", 900, [{"type": "tool", "tool": "bash", "state": state}], {}),
        ("user", None, [{"type": "text", "text": LAST_REQUEST}], {}),
        ("assistant", 1000, [{"type": "text", "text": "Done"}], {}),
    )


# Each log's records and last prompt size. The last two records are a request and its call.
LOGS = {"claude-code": _claude(), "codex": _codex(), "gemini": _gemini()}
each_client = pytest.mark.parametrize("client", LOGS)


def lines_of(records):
    return [json.dumps(record) + "\n" for record in records]


def report_on_lines(lines):
    return report_on(Source("log.jsonl", "".join(lines)))


def figures(report):
    return {key: report[key] for key in ("transcript", "used", "fitted", "components")}


def assert_shows_the_last_call(report, client, prompt):
    assert report["transcript"]["client"] == client
    assert report["transcript"]["reported"] == prompt
    assert report["used"] >= prompt
    assert any(LAST_REQUEST in item["label"] for item in items_of(report))


@each_client
@settings(max_examples=30)
@given(data=st.data())
def test_stray_lines_are_counted_and_change_no_figure(client, data):
    records, prompt = LOGS[client]
    lines = lines_of(records)
    strays = st.sampled_from(["\0" * 40, "Killed", '{"type": "us', "[1, 2]", "null", "}{", "語"])
    added = data.draw(st.lists(strays, min_size=1, max_size=3))
    for stray in added:
        lines.insert(data.draw(st.integers(1, len(lines))), stray + "\n")
    report = report_on_lines(lines)
    assert_shows_the_last_call(report, client, prompt)
    assert figures(report) == figures(report_on_lines(lines_of(records)))
    assert f"skipped {len(added)} damaged line" in report["warnings"][0]


@each_client
def test_any_one_earlier_line_may_be_torn(client):
    records, prompt = LOGS[client]
    for index in range(1, len(records) - 2):
        lines = lines_of(records)
        lines[index] = lines[index][:9] + "\n"
        report = report_on_lines(lines)
        assert_shows_the_last_call(report, client, prompt)
        assert "skipped 1 damaged line" in report["warnings"][0]


@each_client
@settings(max_examples=30)
@given(data=st.data())
def test_a_log_cut_short_gives_the_figures_of_its_whole_lines(client, data):
    lines = lines_of(LOGS[client][0])
    whole = data.draw(st.integers(1, len(lines) - 1))
    fragment = lines[whole][: data.draw(st.integers(1, len(lines[whole]) - 2))]
    report = report_on_lines([*lines[:whole], fragment])
    assert figures(report) == figures(report_on_lines(lines[:whole]))
    assert "skipped 1 damaged line" in report["warnings"][0]


@each_client
@settings(max_examples=60)
@given(data=st.data())
def test_mistyped_earlier_records_leave_the_last_call_intact(client, data):
    records, prompt = copy.deepcopy(LOGS[client])
    earlier = records[1:-2]
    mistype(data, earlier)
    report = report_on_lines(lines_of([records[0], *earlier, *records[-2:]]))
    assert_shows_the_last_call(report, client, prompt)


@each_client
@settings(max_examples=50)
@given(data=st.data())
def test_a_mistyped_last_call_leaves_the_request_before_it(client, data):
    records = copy.deepcopy(LOGS[client][0])
    mistype(data, records[-1].get("message") or records[-1].get("payload") or records[-1]["tokens"])
    report = report_on_lines(lines_of(records))
    assert any(LAST_REQUEST in item["label"] for item in items_of(report))


@given(st.data())
def test_mistyped_earlier_messages_of_an_opencode_export(data):
    export = _opencode()
    earlier = export["messages"][:2]
    mistype(data, earlier)
    export["messages"][:2] = earlier
    report = report_on(Source("export.json", json.dumps(export)))
    assert_shows_the_last_call(report, "opencode", 1000)


@settings(max_examples=30)
@given(st.data())
def test_an_export_cut_short_is_an_error_that_names_the_file_and_line(data):
    text = json.dumps(_opencode(), indent=1)
    cut = text[: data.draw(st.integers(60, len(text) - 1))]
    with pytest.raises(InputError, match=r"^export\.json:\d+: .*JSON") as caught:
        report_on(Source("export.json", cut))
    assert abs(caught.value.line - len(cut.split("\n"))) <= 1


@needs_corpus
@settings(max_examples=12)
@given(st.data())
def test_a_real_log_cut_in_any_line_gives_the_figures_of_those_before(data):
    logs = [row["file"] for row in truth() if row["file"].endswith(".jsonl")]
    lines = (TRANSCRIPTS / data.draw(st.sampled_from(logs))).read_bytes().splitlines(True)
    whole = data.draw(st.integers(len(lines) // 2, len(lines) - 1))
    intact = b"".join(lines[:whole])
    fragment = lines[whole][: len(lines[whole]) // 2]
    expected = report_on(Source(str(write("log.jsonl", intact))))
    report = report_on(Source(str(write("log.jsonl", intact + fragment))))
    assert figures(report) == figures(expected)


@each_client
def test_a_log_that_lost_its_start_still_shows_its_last_call(client):
    records, prompt = LOGS[client]
    report = report_on(Source("log.jsonl", "".join(lines_of(records))[5:]))
    assert_shows_the_last_call(report, client, prompt)

"""Writing a trace, and opening it again."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from ctxdu import Cut, SkillContextManager, fit_messages
from ctxdu.api.tracing import record_messages
from ctxdu.fit import fit
from ctxdu.io.log_lines import appending
from ctxdu.model.options import Options
from ctxdu.sources import Source, messages
from ctxdu.tokens import tokenizer_named
from support import DEMO, ROOT, assert_adds_up, demo_trace, needs_posix, prose, write

TRACE = Path("run.jsonl")
OLD_TRACE = ROOT / "tests/fixtures/trace-version-1.json"


def history(length, subject="Item"):
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "content": prose(5, f"{subject} {n}")} for n in range(length)]


def size_of(sent, system=None):
    body = {"messages": sent} | ({"system": system} if system else {})
    return fit(messages.read(body, "", Options(tokenizer=tokenizer_named("chars")))).used


def record(sent, *, system=None, cuts=(), tokens=None, trace=TRACE):
    tokens = tokens or size_of(sent, system)
    record_messages(
        trace,
        sent=sent,
        system=system,
        tools=None,
        budget=4000,
        tokenizer="chars",
        tokens=tokens,
        given_tokens=tokens,
        cuts=cuts,
    )


@pytest.fixture
def calls(ctxdu):
    return lambda: ctxdu("report", TRACE, "--json").json["trace"]["calls"]


@pytest.fixture
def sent(ctxdu):
    return lambda call: ctxdu("bundle", TRACE, "--at", call).json["messages"]


def test_see_what_each_call_sent_and_cut_and_where_the_cache_broke(ctxdu, calls, sent):
    shortened = history(7)
    shortened[1] = {"role": "assistant", "content": "[cut]"}
    cut = Cut(id="messages/1", label="reply", action="shorten", reason="old", saving=50)
    record(history(3))
    record(history(5))
    record(shortened, cuts=[cut])
    assert [sent(call) for call in (1, 2, 3)] == [history(3), history(5), shortened]

    first, second, third = calls()
    assert (first["cache_break"], second["cache_break"]) == (None, None)
    assert third["cache_break"]["message"] == 2
    assert third["cache_break"]["tokens"] == size_of(shortened) - size_of(history(1))
    assert third["cuts"] == [vars(cut)]
    report = ctxdu("report", TRACE, "--json").json
    assert (report["kind"], report["used"]) == ("request", size_of(shortened))
    assert "transcript" not in report
    assert_adds_up(report)
    table = ctxdu("report", TRACE).out
    assert "shortened: old" in table
    assert "from message 2" in table
    assert "it has 3 calls" in ctxdu("report", TRACE, "--at", 4).err


def test_a_new_system_prompt_breaks_the_cache_and_a_moved_cache_mark_does_not(calls):
    marked = history(1)
    marked[0]["cache_control"] = {"type": "ephemeral"}
    record(marked, system="It is Monday.")
    record(history(3), system="It is Monday.")
    record(history(3), system="It is Tuesday.")
    _, second, third = calls()
    assert second["cache_break"] is None
    assert third["cache_break"]["place"] == "the system prompt"


def test_an_orchestrator_is_compared_with_its_own_last_call(calls):
    manager = SkillContextManager(trace=TRACE)
    manager.prepare_orchestrator_context({}, ["Read"], {"one": "Done"})
    manager.prepare_subagent_context("Go", "", {})
    manager.prepare_orchestrator_context({}, ["Read"], {"one": "Done", "two": "Done"})
    manager.prepare_orchestrator_context({}, ["Write"], {"one": "Done", "two": "Done"})
    *unbroken, last = calls()
    assert [call["cache_break"] for call in unbroken] == [None, None, None]
    assert last["cache_break"]["place"] == "line 2 (Execution Plan)"


@pytest.mark.parametrize("window", [400, 100], ids=["growing", "sliding"])
def test_a_long_run_stays_near_the_size_of_its_history(window):
    whole = [{"role": "user", "content": prose(45, f"Row {n}")} for n in range(400)]
    for end in range(2, 401, 2):
        record(whole[:end][-window:], tokens=1)
    assert TRACE.stat().st_size < 1.1 * len(json.dumps(whole))


def test_threads_and_processes_lose_no_call(ctxdu):
    code = (
        "import sys, ctxdu\n"
        "manager = ctxdu.SkillContextManager(trace='run.jsonl', tokenizer='chars')\n"
        "for n in range(20): manager.prepare_subagent_context(f'{sys.argv[1]} {n}', '', {})"
    )
    manager = SkillContextManager(trace=TRACE, tokenizer="chars")

    def work(name):
        if name.startswith("process"):
            subprocess.run([sys.executable, "-c", code, name], check=True)
            return
        for n in range(20):
            manager.prepare_subagent_context(f"{name} {n}", "", {})

    names = ["process a", "process b", "thread a", "thread b", "thread c"]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(work, names))
    source = Source(str(TRACE))
    contexts = [source.load(Options(at=call)) for call in range(1, 101)]
    assert {context.facts.work.conversation[0].text for context in contexts} == {
        f"{name} {n}" for name in names for n in range(20)
    }
    assert [context.warnings for context in contexts if context.warnings] == []


@pytest.mark.parametrize("lost", [1, 2, 300])
def test_a_torn_last_line_is_skipped_and_the_run_goes_on(ctxdu, calls, sent, lost):
    record(history(1))
    record(history(3))
    TRACE.write_bytes(TRACE.read_bytes()[:-lost])
    whole_calls = 2 if lost == 1 else 1  # Only its line end is missing.
    assert len(calls()) == whole_calls
    assert ctxdu("report", TRACE).err == ""
    record(history(5))
    assert sent(whole_calls + 1) == history(5)


def test_a_reader_takes_up_a_line_once_it_is_whole():
    record(history(1))
    record(history(3))
    whole = TRACE.read_bytes()
    source = Source(str(TRACE))
    TRACE.write_bytes(whole[:-50])
    assert len(source.load().facts.trace) == 1
    TRACE.write_bytes(whole)
    assert len(source.load().facts.trace) == 2
    assert source.load().warnings == ()


def test_delete_a_trace_in_the_middle_of_a_run(sent):
    source = Source(str(TRACE))
    record(history(1))
    source.load()
    TRACE.unlink()
    record(history(3))
    assert sent(1) == history(3)
    assert len(source.load().facts.trace) == 1


def test_add_to_an_old_trace(ctxdu, calls):
    shutil.copy(OLD_TRACE, TRACE.with_suffix(".json"))
    old_text = ctxdu("bundle", "run.json").out
    assert "Write to the café" in old_text
    assert "Revenue rose 4%." in old_text
    new_text = SkillContextManager(trace="run.json").prepare_subagent_context("Go", "", {})
    assert Path("run.json").read_bytes().startswith(OLD_TRACE.read_bytes())
    outcomes = [ctxdu("bundle", "run.json", "--at", call) for call in (1, 2)]
    assert [(one.out, one.err) for one in outcomes] == [(old_text, ""), (new_text, "")]


def test_secrets_are_masked_and_odd_text_survives(ctxdu, sent):
    key = "sk-" + "a1" * 20
    record([{"role": "user", "content": f"語 \u2028 \ud800 {key}"}], tokens=9)
    assert sent(1)[0]["content"].startswith("語 \u2028 ")
    assert key not in ctxdu("bundle", TRACE).out + ctxdu("report", TRACE, "--json").out
    assert key in ctxdu("bundle", TRACE, "--no-redact").out


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"ctxdu_trace":3}\n', "from a newer ctxdu"), ('{"ctxdu_trace":2}\n', "no whole call")],
)
def test_a_trace_that_cannot_be_used_says_why(ctxdu, text, cause):
    TRACE.write_text(text)
    outcome = ctxdu("report", TRACE)
    assert outcome.status == 2
    assert cause in outcome.err


@needs_posix
def test_a_pipe_that_nobody_reads_does_not_stop_the_run():
    os.mkfifo("pipe")
    with pytest.warns(RuntimeWarning, match="cannot write"):
        record(history(1), trace="pipe")


def test_a_missing_trace_is_an_error_without_a_screen(ctxdu):
    for outcome in (ctxdu(TRACE), ctxdu("report", TRACE)):
        assert outcome.status == 2
        assert "no such file" in outcome.err


def test_the_cache_breaks_of_a_real_loop_are_the_calls_that_cut(ctxdu, calls):
    demo_trace.record(TRACE)
    broken = [call for call in calls() if call["cache_break"]]
    assert broken
    assert broken == [call for call in calls() if call["cuts"]]
    for call in broken:
        assert "unknown" not in call["cache_break"]["place"]
        report = ctxdu("report", TRACE, "--json", "--at", call["call"]).json
        assert report["used"] == report["fitted"] == call["tokens"]


FORMS = {
    "chat": [
        {
            "role": "assistant",
            "tool_calls": [
                {"id": "a", "type": "function", "function": {"name": "ls", "arguments": "{}"}}
            ],
        },
        {"role": "tool", "tool_call_id": "a", "content": prose(9)},
    ],
    "responses": [
        {"type": "function_call", "call_id": "a", "name": "ls", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "a", "output": prose(9)},
    ],
    "parts": [
        {"role": "model", "parts": [{"text": "Yes"}]},
        {"role": "user", "parts": [{"text": prose(9)}]},
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_opens_at_the_size_that_was_sent(ctxdu, sent, form):
    given = [*history(1), *FORMS[form]]
    fitted = fit_messages(given, 1000, system="Be brief.", trace=TRACE)
    assert sent(1) == given
    assert ctxdu("report", TRACE, "--json").json["used"] == fitted.tokens


def test_a_call_waits_while_another_writer_has_the_file(calls):
    with ThreadPoolExecutor(1) as pool:
        with appending(TRACE):
            call = pool.submit(record, history(1), tokens=1)
            assert wait([call], timeout=0.3).not_done
            assert TRACE.read_bytes() == b""
        call.result()
    assert len(calls()) == 1


def test_a_trace_that_was_saved_again_with_sorted_keys_reads_the_same(ctxdu):
    path = DEMO / "agent-loop/trace.jsonl"
    lines = [
        json.dumps(json.loads(line), sort_keys=True)
        for line in path.read_text("utf-8").splitlines()
    ]
    again = ctxdu("report", write("sorted.jsonl", "\n".join(lines) + "\n"), "--json").json
    assert again["fitted"] == pytest.approx(
        ctxdu("report", path, "--json").json["fitted"], rel=0.01
    )

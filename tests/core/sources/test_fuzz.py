"""Whatever a reader or shortener is given, the outcome is a result or a clear error."""

import contextlib
import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxdu.compaction.command import write_command
from ctxdu.compaction.gate import Wishes, gate_for
from ctxdu.compaction.receipt import receipt_of
from ctxdu.fit import fit
from ctxdu.inspection import Inspection
from ctxdu.items.code import parsed_code
from ctxdu.model import Choices
from ctxdu.model.errors import CtxduError
from ctxdu.model.options import Options
from ctxdu.outputs.report import report_data
from ctxdu.shorten.data import shorten_value
from ctxdu.shorten.languages import LANGUAGES
from ctxdu.shorten.markdown import shorten_markdown
from ctxdu.sources import Source
from ctxdu.tokens import tokenizer_named
from support import DEMO, assert_adds_up, needs_corpus, recount, write
from support.backtest import TRANSCRIPTS, truth
from support.logs import ClaudeLog, CodexLog, gemini_records, opencode_export

CHARS = tokenizer_named("chars")
fragments = st.sampled_from(
    [
        "\n", "\n\n", "# ", "## Requirement 1", "### User Story 1", "- [ ] ", "- [x] 1.1 ", "- [ ] T001 [US1] ", "1. ", "```",
        "---\n", "id: t-1", "status: ", "deps: [", "]", "{", "}", "(", ")", '"', "'", ": ", "  ", "\t", "\r", "*a", "&a ", "@x.md ",
        "_Requirements: 1.1-1.9_", "AC-1", "a/b.py", "def f(", "<!--", "-->", "語", "\x1b[0m", "~x/", "../", "word. ", "\\n", "9" * 30,
    ]
)  # fmt: skip
soup = st.lists(fragments | st.text(max_size=3), max_size=40).map("".join)
junk = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 10**7) | st.floats() | soup | st.just("\ud800"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "text", "id", "file"]), inner, max_size=3)
    ),
    max_leaves=5,
)


def holds(source, budget=None, **options):
    with contextlib.suppress(CtxduError):
        chosen = Options(CHARS, history=True, **options)
        result = fit(source.load(chosen), Choices(budget=budget))
        assert_adds_up(report_data(result))
        Inspection(Source(""), chosen).bundle(result).text.encode()
        receipt_of(result)
        gate = gate_for(result, Wishes())
        assert len(write_command(gate.preserve, gate.discard).line) <= 800


def _claude():
    log = ClaudeLog()
    log.ask("Fix it")
    log.attach("skill_listing", content="- a: b")
    log.todos({"Step": "in_progress"})
    log.compact("Summary", preservedMessages={"uuids": [log.leaf]})
    log.edit("a.py", thinking=9)
    log.use("Bash", {"command": "make"}, "error", failed=True)
    log.say("Done")
    return log.records


def _codex():
    log = CodexLog()
    log.ask("Fix it")
    log.use("update_plan", {"plan": [{"step": "One", "status": "pending"}]}, "ok", reasoning=9)
    log.add("compacted", {"replacement_history": [log.records[2]["payload"]]})
    log.use("exec_command", {"cmd": "cat a.py"}, "text")
    return log.records


_TOOL = {
    "type": "tool",
    "tool": "bash",
    "state": {"status": "completed", "input": {"command": "ls"}, "output": "a"},
}
_CALL = {"id": "c", "function": {"name": "f", "arguments": '{"a": "' + "b " * 90 + '"}'}}
SAMPLES = {
    "claude": _claude(),
    "codex": _codex(),
    "gemini": [*gemini_records(), {"$rewindTo": "d"}, {"$set": {"messages": gemini_records()[1:3]}}],
    "opencode": [opencode_export(("user", None, [{"type": "text", "text": "Hi"}], {}), ("assistant", 900, [_TOOL], {}))],
    "request": [
        {
            "model": "gpt-4o",
            "tools": [{"function": {"name": "f", "description": "One. Two."}}],
            "messages": [
                {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {"url": "x"}}]},
                {"role": "assistant", "tool_calls": [_CALL], "content": [{"type": "tool_use", "id": "d", "input": {"a": "b " * 90}}]},
                {"role": "tool", "tool_call_id": "c", "content": "out " * 90},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "d", "content": [{"text": "x"}]}]},
            ],
        }
    ],
    "context file": [
        {"budgets": {"plan": 9}, "skill_index": [{"name": "a"}], "plan": {"steps": [{"title": "a", "status": "done"}]}, "working_memory": [{"skill_id": "a", "result": [1], "metadata": {}}]}
    ],
}  # fmt: skip


def places_in(value):
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, child in children:
        yield value, key
        yield from places_in(child)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=150)
@given(data=st.data())
def test_any_value_anywhere_in_a_record(name, data):
    records = copy.deepcopy(SAMPLES[name])
    for holder, key in data.draw(st.lists(st.sampled_from(list(places_in(records))), max_size=4)):
        holder[key] = data.draw(junk)
    holds(
        Source("fuzz", "\n".join(map(json.dumps, records))),
        data.draw(st.none() | st.integers(0, 200)),
    )


@given(
    soup, st.sampled_from(["a.md", "a.yaml", "a.json", "a.jsonl", "a.py", "a"]), st.integers(0, 60)
)
def test_any_text_as_a_source(text, name, budget):
    holds(Source(name, text), budget)


@given(soup, soup)
def test_any_text_in_a_work_folder_or_project(first, second):
    for folder, name, task in (
        ("k", "tasks.md", "1.1"),
        ("s", "tasks.md", "T001"),
        ("t", ".tickets/t-1.md", "t-1"),
    ):
        start = {"k": "- [ ] 1.1 ", "s": "- [ ] T001 ", "t": "---\nid: t-1\n"}[folder]
        write(f"{folder}/{name}", start + first)
        for document in ("requirements.md", "spec.md", "progress.md", "acceptance.md"):
            write(f"{folder}/{document}", second)
        holds(Source(folder), 150, task=task)
    for name in ("CLAUDE.md", ".claude/skills/a/SKILL.md", ".claude/rules/a.md", ".mcp.json"):
        write(f"p/{name}", first)
    holds(Source("p"))


@given(soup, junk, st.integers(0, 80))
def test_shorteners_never_exceed_their_room(text, value, room):
    assert recount(shorten_markdown(text, room, recount)) <= room
    assert recount(shorten_value(value, room, recount)) <= room


@given(soup, st.sampled_from(LANGUAGES), st.integers(0, 1500))
def test_any_text_as_code(text, language, cut):
    real = (DEMO / "work-folder/limits/middleware.py").read_text()
    code = parsed_code(real[:cut] + text + real[cut:], f"a{language.suffixes[0]}")
    assert code is None or len(code.within(0, recount)) <= len(code.text) + 200


@needs_corpus
@settings(max_examples=80)
@given(st.data())
def test_a_real_transcript_cut_at_any_byte(data):
    path = TRANSCRIPTS / data.draw(st.sampled_from(truth()))["file"]
    whole = path.read_bytes()
    end = data.draw(st.integers(0, len(whole)))
    start = data.draw(st.just(0) | st.integers(0, end))
    holds(Source(str(write(path.name, whole[start:end]))))

"""One bad part hides no other part. Where nothing can be read, the error says where and why."""

import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxdu.model.errors import InputError
from ctxdu.sources import Source
from support import items_of, write
from support.fuzz import mistype, report_on, soup

BINARY = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4
damage = soup | st.just(BINARY) | st.binary(max_size=60)

_CALL = {"id": "c", "function": {"name": "f", "arguments": '{"a": "' + "b " * 90 + '"}'}}
REQUEST = {
    "model": "gpt-4o",
    "tools": [{"function": {"name": "f", "description": "One. Two."}}],
    "messages": [
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {"url": "x"}}]},
        {"role": "assistant", "tool_calls": [_CALL], "content": [{"type": "tool_use", "id": "d", "input": {"a": "b " * 90}}]},
        {"role": "tool", "tool_call_id": "c", "content": "out " * 90},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "d", "content": [{"text": "x"}]}]},
    ],
}  # fmt: skip


def sizes(report):
    return {item["id"]: item["tokens"] for item in items_of(report)}


@settings(max_examples=60)
@given(st.data(), st.none() | st.integers(0, 200))
def test_mistyped_content_in_a_request_is_named_or_leaves_the_other_messages(data, budget):
    request = copy.deepcopy(REQUEST)
    messages = request["messages"]
    parts = [
        request["tools"],
        messages[1]["tool_calls"],
        *(messages[n]["content"] for n in (0, 1, 3)),
    ]
    mistype(data, data.draw(st.sampled_from([entry for part in parts for entry in part])))
    messages.append({"role": "user", "content": "Intact " * 40})
    try:
        report = report_on(Source("request.json", json.dumps(request)), budget)
    except InputError as error:
        # No provider would take a request of the wrong shape, so it is refused, with the place.
        assert re.match(r"request\.json: (tools\[0\]|messages\[[013]\])\S*: expected ", str(error))
        return
    assert [item["tokens"] for item in items_of(report) if "Intact" in item["label"]] == [70]


@settings(max_examples=60)
@given(st.data(), st.none() | st.integers(0, 200))
def test_a_mistyped_step_or_result_leaves_the_rest_of_a_context_file(data, budget):
    step = {"title": "a", "status": "done"}
    result = {"skill_id": "a", "result": [1], "metadata": {}}
    skill = {"name": "a", "description": "b"}
    mistype(data, data.draw(st.sampled_from([step, result, skill])))
    file = {
        "skill_index": [skill, {"name": "intact", "description": "x" * 30}],
        "plan": {"steps": [step, {"title": "Intact", "status": "open"}]},
        "working_memory": [result, {"skill_id": "intact", "result": "x" * 22}],
    }
    found = sizes(report_on(Source("run.json", json.dumps(file)), budget))
    assert (found["skill_index/intact"], found["working_memory/intact"]) == (10, 8)
    assert found["plan/Intact"] == 3


@given(st.data())
def test_any_value_in_a_request_or_context_file_loads_or_is_named(data):
    context_file = {"budgets": {"plan": 9}, "skill_index": [{"name": "a"}], "plan": ["a"]}
    file = copy.deepcopy(data.draw(st.sampled_from([REQUEST, context_file])))
    assert report_on(Source("run.json", json.dumps(file)))["used"] > 0
    mistype(data, file)
    try:
        report_on(Source("run.json", json.dumps(file)))
    except InputError as error:
        assert error.source == "run.json"
        assert any(word in error.cause for word in (*file, "message")), error


@given(soup, st.sampled_from(["a.md", "a.py", "a"]), st.integers(0, 60))
def test_any_prose_is_counted_whole_and_fits_its_budget(text, name, budget):
    text = f"Notes\n{text}"
    report = report_on(Source(name, text), budget)
    assert report["used"] >= len(text.strip()) // 4
    assert report["fitted"] <= budget


@given(soup, st.sampled_from(["a.yaml", "a.json"]))
def test_any_text_in_a_data_file_loads_or_is_named(text, name):
    assert report_on(Source(name, '{"plan": ["One step"]}'))["used"] > 0
    try:
        report_on(Source(name, text))
    except InputError as error:
        assert error.source == name
        assert re.search("JSON|YAML|empty", error.cause), error


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"plan":\n [1,', r"a\.json:2: .*JSON"),
        ("a.yaml", "budget: 5\nplan: [a\n", r"a\.yaml:\d: .*YAML"),
        ("a.yaml", "", r"a\.yaml: the file is empty"),
        ("a.yaml", "plan: 7\nbudget: 5", r"a\.yaml:1: plan.*a path, a list or a map"),
        ("a.yaml", "plan: gone.md", r"a\.yaml:1: plan.*gone\.md: no such file"),
        (
            "a.json",
            '{"messages": [{"role": "user"}], "tools": [null]}',
            r"a\.json: tools\[0\]: expected a map",
        ),
        ("a.md", BINARY, r"a\.md: .*(binary|not text|not a text)"),
    ],
    ids=["cut json", "cut yaml", "empty", "wrong type", "missing file", "bad tool", "binary"],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(name, content, message):
    with pytest.raises(InputError, match=f"^{message}"):
        report_on(Source(str(write(name, content))))


@settings(max_examples=40)
@given(
    st.sampled_from([".claude/skills/bad/SKILL.md", ".claude/rules/bad.md", ".mcp.json", "CLAUDE.local.md", ".claude/settings.json"]),
    damage,
)  # fmt: skip
def test_one_bad_file_in_a_project_changes_no_other_figure(name, content):
    write("p/CLAUDE.md", "Run the tests before every commit.\n")
    write("p/.claude/skills/good/SKILL.md", "---\nname: good\ndescription: Does good.\n---\nBody\n")
    before = sizes(report_on(Source("p")))
    bad = write(f"p/{name}", content)
    try:
        report = report_on(Source("p"))
    finally:
        bad.unlink()
    assert len(before) >= 2
    assert before.items() <= sizes(report).items()
    if content == BINARY:
        assert bad.name in json.dumps([report["warnings"], report["findings"]])


@settings(max_examples=40)
@given(damage)
def test_one_bad_skill_leaves_the_others_in_the_index(content):
    write("skills/bad/SKILL.md", content)
    write("skills/good/SKILL.md", "---\nname: good\ndescription: Does good.\n---\n")
    report = report_on(Source(str(write("run.yaml", "skill_index: skills/"))))
    assert sizes(report)["skill_index/good"] == 11
    if content == BINARY:
        assert "skills/bad/SKILL.md" in report["warnings"][0]


WORK_FOLDERS = {
    "1.1": ("tasks.md", "- [ ] 1.1 Intact task\n\n"),
    "T001": ("tasks.md", "- [ ] T001 Intact task\n\n"),
    "t-1": (".tickets/t-1.md", "---\nid: t-1\n---\n# Intact task\n\n"),
}


@pytest.mark.parametrize("task", WORK_FOLDERS)
@settings(max_examples=25)
@given(soup, soup, st.sampled_from(["requirements.md", "spec.md", "progress.md", "acceptance.md"]))
def test_a_task_is_found_whatever_follows_it_or_lies_beside_it(task, tail, content, neighbour):
    name, start = WORK_FOLDERS[task]
    write(f"work/{name}", start + tail.replace("\0", ""))
    bad = write(f"work/{neighbour}", content.replace("\0", ""))
    try:
        report = report_on(Source("work"), 150, task=task)
    finally:
        bad.unlink()
    assert any(
        "Intact task" in item["label"] and item["fitted"] for item in items_of(report, "task")
    )


def test_a_task_is_not_bundled_without_a_spec_that_cannot_be_read():
    write("work/tasks.md", "- [ ] T001 Intact task\n")
    write("work/spec.md", BINARY)
    with pytest.raises(InputError, match=r"work/spec\.md: this is a binary file"):
        report_on(Source("work"), task="T001")

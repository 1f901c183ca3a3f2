"""Plans and lists of tasks read a box alike, and only a done mark is done."""

import pytest

from ctxdu.pruning.plans import PlanStep, plan_from_markdown
from ctxdu.sources.task.layouts.tickets import legacy_tasks
from support import write

OPEN_BOXES = ["[] ", "[  ] ", "[?] ", "[!] ", "[o] ", "[WIP] ", "[\u00a0] ", "[ ]"]


def statuses(text):
    return [step.status for step in plan_from_markdown(text) if isinstance(step, PlanStep)]


def orchestrator_bundle(ctxdu, tasks, document="requirements.md"):
    write(f"work/{document}", "# Export\n")
    write("work/tasks.md", tasks)
    return ctxdu("bundle", "work", "--role", "orchestrator").out


@pytest.mark.parametrize("box", OPEN_BOXES)
def test_an_odd_box_in_a_plan_is_open(box):
    assert statuses(f"- [x] One\n- {box}Two\n") == ["done", "open"]


@pytest.mark.parametrize("box", ["[X]", "[ x]", "[✓]", "[✔️]", "[done]"])
def test_a_done_mark_is_done(box):
    assert statuses(f"- [ ] One\n- {box} Two\n") == ["open", "done"]


def test_links_and_tags_are_no_boxes():
    assert statuses("- [ ] One\n- [x](x.md)\n\n## Notes\n- [P] means parallel\n") == ["open"]


@pytest.mark.parametrize("box", OPEN_BOXES)
@pytest.mark.parametrize(
    ("tasks", "document", "id"),
    [
        ("- [x] 1. One\n- {}2. Two\n", "requirements.md", "2"),
        ("1. [x] One\n2. {}Two\n", "proposal.md", "2"),
        ("- [x] T001 One\n- {}T002 Two\n", "spec.md", "T002"),
    ],
)
def test_an_odd_box_in_a_list_of_tasks_is_open(ctxdu, box, tasks, document, id):
    assert f"- Start {id}: Two" in orchestrator_bundle(ctxdu, tasks.format(box), document)


def test_an_open_box_without_an_id_is_not_finished(ctxdu):
    text = orchestrator_bundle(ctxdu, "- [x] 1. One\n- [ ] Write the docs\n")
    assert "Open, with no id: Write the docs" in text and "finished" not in text


@pytest.mark.parametrize(
    ("written", "status"),
    [("[x] Built", "done"), ("[ ] Done", "open"), ("[x] In progress [ ] Done", "active")],
)
def test_a_status_line_is_done_only_where_that_is_ticked(written, status):
    [task] = legacy_tasks(f"### TASK-001: One\n**Status**: {written}\n", "")
    assert task.status == status


def test_a_cancelled_step_is_not_counted_as_done(ctxdu):
    path = write("context.json", {"plan": [{"title": "One", "status": "skipped"}, "Two"]})
    assert "(1 cancelled step omitted)" in ctxdu("bundle", path, "--verbosity", "minimal").out

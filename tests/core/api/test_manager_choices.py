"""Pins, lists and shares in `SkillContextManager`."""

import pytest

from ctxdu import SkillContextManager
from support import items_of, prose, write

CAUSE = prose(20, "Cause")
MEMORY = {"root cause": CAUSE} | {f"step-{n}": prose(40) for n in range(30)}


@pytest.mark.parametrize("pin", ["root cause", "working_memory/root-cause"])
def test_pin_an_entry_for_one_call_or_for_all(pin):
    manager = SkillContextManager()
    assert CAUSE in manager.prepare_orchestrator_context({}, {}, MEMORY, pins=[pin])
    assert CAUSE not in manager.prepare_orchestrator_context({}, {}, MEMORY)
    assert CAUSE in SkillContextManager(pins=pin).prepare_orchestrator_context({}, {}, MEMORY)


def test_pin_a_step_result_and_a_plan_step_by_their_keys():
    memory = {7: {"skill_id": "pdf", "success": True, "result": CAUSE}} | MEMORY
    steps = [{"skill_id": f"s{n}", "title": "Check", "why": prose(9)} for n in range(40)]
    manager = SkillContextManager()
    before = manager.inspect_orchestrator_context({}, {"steps": steps}, memory)
    after = manager.inspect_orchestrator_context({}, {"steps": steps}, memory, pins=[7, "s30"])
    spared = {cut.id for cut in before.cuts} - {cut.id for cut in after.cuts}
    assert sorted(id.partition("/")[0] for id in spared) == ["plan", "working_memory"]
    assert CAUSE in after.text


def test_pin_a_subagents_input():
    inputs = {"log": prose(300), "cause": CAUSE}
    manager = SkillContextManager(subagent_budget=300)
    assert CAUSE not in manager.prepare_subagent_context("Go", "", inputs)
    assert CAUSE in manager.prepare_subagent_context("Go", "", inputs, pins=["cause"])


def test_only_a_calls_own_unknown_pin_is_reported(recwarn):
    manager = SkillContextManager(pins=["not there yet"])
    manager.prepare_orchestrator_context({}, {}, MEMORY)
    assert not recwarn.list
    with pytest.warns(RuntimeWarning, match="did you mean 'root cause'") as caught:
        manager.prepare_orchestrator_context({}, {}, MEMORY, pins=["root case"])
    assert caught[0].filename == __file__


def test_pins_that_exceed_the_budget_are_kept_and_named():
    manager = SkillContextManager(orchestrator_budget=50, pins=["root cause"])
    with pytest.warns(RuntimeWarning, match="over the budget of 50.*root cause"):
        assert CAUSE in manager.prepare_orchestrator_context({}, {}, MEMORY)


def test_a_trace_shows_the_pins(ctxdu):
    manager = SkillContextManager(trace="run.jsonl", pins=["root cause"])
    text = manager.prepare_orchestrator_context({}, {}, MEMORY)
    report = ctxdu("report", "run.jsonl", "--json").json
    assert [item["label"] for item in items_of(report) if item["pinned"]] == ["root cause"]
    assert report["warnings"] == []
    assert ctxdu("bundle", "run.jsonl").out == text


def test_lists_work_and_never_name_a_file(ctxdu):
    write("notes.md", "Private words")
    entries = ["notes.md", {"file": "notes.md"}]
    result = {"skill_id": "pdf", "success": False, "error": "No such page"}
    manager = SkillContextManager(trace="run.jsonl")
    texts = [
        manager.prepare_orchestrator_context(entries, tuple(entries), [*entries, result]),
        manager.prepare_subagent_context("Go", "", entries),
    ]
    assert [text.count("notes.md") for text in texts] == [6, 2]
    assert "pdf: failed" in texts[0]
    assert "Private words" not in "".join(texts)
    assert [ctxdu("bundle", "run.jsonl", "--at", call).out for call in (1, 2)] == texts


def test_text_in_place_of_a_list_is_refused():
    with pytest.raises(TypeError, match="plan must be a dict or a list, not str"):
        SkillContextManager().prepare_orchestrator_context({}, "PLAN.md", {})


@pytest.mark.parametrize(("total", "shares"), [(2000, [600, 800]), (20_000, [6000, 8000])])
def test_a_share_of_none_grows_with_the_total(total, shares):
    manager = SkillContextManager(
        orchestrator_budget=total, skill_index_budget=None, working_memory_budget=None
    )
    skills, _, memory = manager.inspect_orchestrator_context({}, {}, MEMORY).allocations
    assert [skills.allocated_tokens, memory.allocated_tokens] == shares
    assert 0.9 * shares[1] < memory.used_tokens <= shares[1]


def test_a_given_share_stays_and_a_cut_names_the_one_that_forced_it():
    manager = SkillContextManager(orchestrator_budget=100_000, working_memory_budget=800)
    prepared = manager.inspect_orchestrator_context({}, {}, MEMORY)
    assert manager.count_tokens(prepared.text) <= 800
    assert prepared.cuts
    for cut in prepared.cuts:
        assert "working memory" in cut.reason.replace("_", " ")

import dataclasses
import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxdu as api
from ctxdu import ContextAllocation, SkillContextManager, SummaryVerbosity
from support import prose

SKILLS = {f"skill-{n}": prose(4) for n in range(40)}
PLAN = {"goal": "Ship it", "steps": [{"skill_id": f"s{n}", "why": prose(6)} for n in range(30)]}
MEMORY = {f"step-{n}": prose(50) for n in range(8)}


def test_constants_and_levels():
    assert (api.ORCHESTRATOR_BUDGET, api.SKILL_INDEX_BUDGET) == (2000, 600)
    assert (api.WORKING_MEMORY_BUDGET, api.SUBAGENT_BUDGET) == (800, 6000)
    levels = [(level.value, level.token_target) for level in SummaryVerbosity]
    assert levels == [("minimal", 300), ("standard", 800), ("detailed", 1500)]


def test_an_allocation_is_frozen_and_never_has_negative_room():
    over = ContextAllocation("plan", 10, 12, "text")
    assert (over.remaining_tokens, over.is_over_budget) == (0, True)
    assert ContextAllocation("plan", 10, 4, "").remaining_tokens == 6
    with pytest.raises(dataclasses.FrozenInstanceError):
        over.used_tokens = 1


@pytest.mark.parametrize("name", ["orchestrator", "skill_index", "working_memory", "subagent"])
@pytest.mark.parametrize("budget", [-1, float("inf"), float("nan")])
def test_a_negative_or_endless_budget_is_refused(name, budget):
    with pytest.raises(ValueError, match=f"{name}_budget"):
        SkillContextManager(**{f"{name}_budget": budget})


def test_compact_if_needed():
    manager = SkillContextManager(model="gpt-5")
    assert manager.estimate_tokens("x" * 43) == 10
    assert manager.compact_if_needed("short", 10) == "short"
    assert manager.compact_if_needed(prose(50), 24) == prose(2) + "..."
    assert manager.compact_if_needed("x" * 999, 0) == ""


def test_what_fits_comes_out_unchanged_and_empty_sections_are_left_out():
    manager = SkillContextManager()
    text = manager.prepare_orchestrator_context({"pdf": "Reads PDFs. Fast."}, {}, {"a": "one\ntwo"})
    assert (
        text
        == "## Available Skills\n- pdf: Reads PDFs. Fast.\n\n## Working Memory\n- a: one\ntwo\n"
    )
    assert manager.prepare_orchestrator_context({}, {}, {}) == ""
    task, skill = prose(60), prose(300, "Rule")
    text = manager.prepare_subagent_context(task, skill, {"n": 0})
    assert text == f"## Task\n{task}\n\n## Skill Instructions\n{skill}\n\n## Input Data\n- n: 0\n"


@pytest.mark.parametrize(("total", "shares"), [(2000, [600, 600, 800]), (800, [300, 100, 400])])
def test_the_plan_gets_the_rest_and_shares_shrink_in_proportion(total, shares):
    manager = SkillContextManager(
        orchestrator_budget=total, skill_index_budget=600, working_memory_budget=800
    )
    prepared = manager.inspect_orchestrator_context(SKILLS, PLAN, MEMORY)
    assert [allocation.allocated_tokens for allocation in prepared.allocations] == shares
    assert all(a.content in prepared.text and not a.is_over_budget for a in prepared.allocations)
    assert prepared.text == manager.prepare_orchestrator_context(SKILLS, PLAN, MEMORY)
    assert prepared.cuts[0].saving > 100


def test_a_long_skill_never_pushes_the_input_out():
    manager = SkillContextManager()
    prepared = manager.inspect_subagent_context(prose(900), prose(900), {"doc": prose(900)})
    assert [a.allocated_tokens for a in prepared.allocations] == [300, 2000, 3700]
    text = manager.prepare_subagent_context("Go", prose(2000), {"doc": prose(100, "Row")})
    assert prose(100, "Row") in text
    assert 5500 < manager.count_tokens(text) <= 6000


@given(
    st.integers(0, 120), st.sampled_from(["x", "語", "🎉", " ", "a1", "`"]), st.integers(1, 3000)
)
def test_no_call_exceeds_a_budget_even_over_unbroken_strings(budget, unit, length):
    manager = SkillContextManager(orchestrator_budget=budget, subagent_budget=budget)
    blob = unit * length
    for text in (
        manager.prepare_orchestrator_context({blob: blob}, {"steps": [blob]}, {blob: blob}),
        manager.prepare_subagent_context(blob, blob, {blob: blob}),
        manager.compact_if_needed(blob, budget),
    ):
        assert manager.count_tokens(text) <= budget


@pytest.mark.parametrize("level", SummaryVerbosity)
def test_working_memory_entries(level):
    manager = SkillContextManager()

    def entry(**fields):
        return manager.build_working_memory_entry({"skill_id": "pdf", **fields}, level)

    assert entry(success=True, result=0) == "pdf: success\n0"
    assert entry(success=True, result=False) == "pdf: success\nfalse"
    assert entry(success=False, error="No such file") == "pdf: failed\nNo such file"
    long = entry(success=True, result={"rows": [prose(3)] * 500}, metadata={"seconds": 7})
    assert manager.count_tokens(long) <= level.token_target
    assert json.loads(long.partition("\n")[2].partition("\nMetadata")[0])["rows"]
    assert ("seconds" in long) == (level is SummaryVerbosity.DETAILED)
    as_object = SimpleNamespace(skill_id="pdf", success=True, result="ok")
    assert manager.build_working_memory_entry(as_object, level) == "pdf: success\nok"


def test_a_trace_opens_as_the_same_context(ctxdu, tmp_path):
    manager = SkillContextManager(trace=tmp_path / "run" / "trace.yaml", orchestrator_budget=900)
    odd = {"file": "not a path", 7: {1, 2}, "party": "🎉", "path": tmp_path}
    text = manager.prepare_orchestrator_context(SKILLS, odd, MEMORY)
    assert ctxdu("bundle", manager.trace).out == text
    text = manager.prepare_subagent_context("Read it", "SKILL.md", odd)
    assert ctxdu("bundle", manager.trace).out == text


def test_a_trace_that_cannot_be_written_does_not_stop_the_run(tmp_path):
    with pytest.warns(RuntimeWarning, match="cannot write"):
        assert SkillContextManager(trace=tmp_path).prepare_subagent_context("Go", "", {})


def test_a_version_1_trace_opens_whole(ctxdu, tmp_path):
    (tmp_path / "trace").write_text(
        '{"version": 1, "budget": 2000, "tokenizer": "conservative", "verbosity": "full", "budgets": {"skill_index": 600, "working_memory": 800},'
        ' "skill_index": {"pdf": "Reads."}, "plan": {"steps": ["Read"]}, "working_memory": {"one": "Done"}}'
    )
    expected = "## Available Skills\n- pdf: Reads.\n\n## Execution Plan\n- Read\n\n## Working Memory\n- one: Done\n"
    assert ctxdu("bundle", "trace").out == expected

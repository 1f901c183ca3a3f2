"""The orchestrator's and the subagent's context, built from content that is already read."""

from collections.abc import Mapping, Sequence
from functools import partial

from ctxdu.model.amounts import counted
from ctxdu.model.context import (
    Component,
    Context,
    Count,
    Item,
    Ladder,
    Level,
    Share,
    Stage,
    Step,
    Tokenizer,
)
from ctxdu.model.facts import Facts
from ctxdu.model.work import Work
from ctxdu.pruning.ids import Ids
from ctxdu.pruning.layout import Part, assemble_parts
from ctxdu.pruning.memory import earlier_results, result_items
from ctxdu.pruning.plans import Plan, PlanEntry
from ctxdu.pruning.results import Result, evenly
from ctxdu.pruning.sections import document_items
from ctxdu.pruning.skills import Skill, and_more, skill_items

# The documented defaults, in tokens. Other budgets are divided in the same proportions.
ORCHESTRATOR_BUDGET = 2000
SKILL_INDEX_BUDGET = 600
WORKING_MEMORY_BUDGET = 800
SUBAGENT_BUDGET = 6000

_SHARES = {
    "skill_index": Share(fraction=SKILL_INDEX_BUDGET / ORCHESTRATOR_BUDGET),
    "plan": Share(rest=True, least=200),
    "working_memory": Share(fraction=WORKING_MEMORY_BUDGET / ORCHESTRATOR_BUDGET),
    "task": Share(fraction=300 / SUBAGENT_BUDGET, least=100, lends=True),
    "skill": Share(fraction=2000 / SUBAGENT_BUDGET, lends=True),
    "input": Share(rest=True, lends=True),
}


def orchestrator_parts(
    skills: Sequence[Skill],
    plan_entries: Sequence[PlanEntry],
    results: Sequence[Result],
    shares: Mapping[str, int],
) -> tuple[list[Part], Facts]:
    plan = Plan(plan_entries)
    index = _component("skill_index", skill_items(skills), shares)
    memory = _component("working_memory", result_items(results), shares)
    parts = [
        Part(heading="## Available Skills", component=index, marker=and_more),
        Part(
            heading="## Execution Plan",
            component=_component("plan", plan.items, shares),
            marker=plan.marker,
        ),
        Part(
            heading="## Working Memory",
            component=memory,
            marker=earlier_results,
            marker_first=True,
            names_what_is_cut=True,
        ),
    ]
    return parts, Facts(work=Work(todos=plan.todos))


def subagent_parts(
    task: str, skill: str, inputs: Sequence[Result], shares: Mapping[str, int], skill_path: str = ""
) -> list[Part]:
    ids = Ids("input")
    entries = [
        Item(
            id=ids.next(v.name),
            label=v.name,
            text=v.text,
            ladder=partial(_input_ladder, v, position),
            origin=v.origin,
        )
        for position, v in enumerate(inputs)
    ]
    briefing = document_items(task, Ids("task")) if task.strip() else []
    instructions = document_items(skill, Ids("skill"), skill_path) if skill.strip() else []
    return [
        Part("## Task", _component("task", briefing, shares)),
        Part(
            "## Skill Instructions",
            _component("skill", instructions, shares),
            names_what_is_cut=True,
        ),
        Part(
            heading="## Input Data",
            component=_component("input", entries, shares),
            marker=_more_inputs,
        ),
    ]


def context_of(name: str, parts: Sequence[Part], tokenizer: Tokenizer, budget: int) -> Context:
    components = tuple(part.component for part in parts)
    assemble = partial(assemble_parts, parts)
    return Context(
        kind="file",
        name=name,
        components=components,
        tokenizer=tokenizer,
        assemble=assemble,
        budget=budget,
        budget_is_window=True,
    )


def _component(name: str, items: Sequence[Item], shares: Mapping[str, int]) -> Component:
    return Component(
        name=name,
        items=tuple(items),
        share=Share(shares[name]) if name in shares else _SHARES[name],
    )


def _input_ladder(value: Result, position: int, level: Level, count: Count) -> Ladder:
    drop = Step((Stage.VITAL_DROP, -position), "no room left")
    return Ladder(value.at(level, count), (*evenly(value, Stage.SUMMARY, level, count), drop))


def _more_inputs(dropped: Sequence[Item]) -> str:
    return f"({counted(len(dropped), 'input')} omitted)"

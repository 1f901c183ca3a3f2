"""The Python API for orchestrators: `fit` over the same sources that the screen uses."""

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ctxdu.api.cuts import Cut, cuts_of
from ctxdu.fit import fit
from ctxdu.io import files
from ctxdu.io.parsing import plain_data
from ctxdu.items.results import step_result as read_step_result
from ctxdu.model import FULL, SummaryVerbosity
from ctxdu.model.errors import CtxduError
from ctxdu.model.fitted import Fit
from ctxdu.model.options import Options
from ctxdu.shorten.text import shorten_text
from ctxdu.sources import context_file
from ctxdu.sources.context_file.agents import (
    ORCHESTRATOR_BUDGET,
    SKILL_INDEX_BUDGET,
    SUBAGENT_BUDGET,
    WORKING_MEMORY_BUDGET,
)
from ctxdu.tokens import count_chars, tokenizer_named

_RESULT_FIELDS = ("skill_id", "success", "result", "error", "metadata")


@dataclass(frozen=True)
class ContextAllocation:
    """What one component was given, and what its fitted content uses."""

    component: str
    allocated_tokens: int
    used_tokens: int
    content: str

    @property
    def remaining_tokens(self) -> int:
        return max(0, self.allocated_tokens - self.used_tokens)

    @property
    def is_over_budget(self) -> bool:
        return self.used_tokens > self.allocated_tokens


@dataclass(frozen=True)
class PreparedContext:
    """A fitted context, with where its tokens went and what was cut."""

    text: str
    allocations: list[ContextAllocation]
    cuts: list[Cut]


class SkillContextManager:
    """Builds an orchestrator's and a subagent's context, never over budget."""

    def __init__(
        self,
        *,
        orchestrator_budget: int = ORCHESTRATOR_BUDGET,
        skill_index_budget: int = SKILL_INDEX_BUDGET,
        working_memory_budget: int = WORKING_MEMORY_BUDGET,
        subagent_budget: int = SUBAGENT_BUDGET,
        tokenizer: str = "conservative",
        trace: str | os.PathLike[str] | None = None,
    ) -> None:
        self.orchestrator_budget = _checked("orchestrator_budget", orchestrator_budget)
        self.skill_index_budget = _checked("skill_index_budget", skill_index_budget)
        self.working_memory_budget = _checked("working_memory_budget", working_memory_budget)
        self.subagent_budget = _checked("subagent_budget", subagent_budget)
        try:
            self.tokenizer = tokenizer_named(tokenizer).name
        except CtxduError as error:
            raise ValueError(str(error)) from None
        self.trace = trace

    def estimate_tokens(self, text: str) -> int:
        """Length ÷ 4: instant, and often far off."""
        return count_chars(text)

    def count_tokens(self, text: str) -> int:
        return tokenizer_named(self.tokenizer).count(text)

    def compact_if_needed(self, context: str, max_tokens: int) -> str:
        """`context` if it fits, else its start and `...`; empty if not even that fits."""
        return shorten_text(context, max_tokens, self.count_tokens, marker="...")

    def prepare_orchestrator_context(
        self,
        skill_index: Mapping[Any, Any],
        plan: Mapping[Any, Any],
        working_memory: Mapping[Any, Any],
    ) -> str:
        return self._trace_and_fit(self._orchestrator(skill_index, plan, working_memory)).text

    def prepare_subagent_context(
        self, task_briefing: str, skill_content: str, input_data: Mapping[Any, Any]
    ) -> str:
        return self._trace_and_fit(self._subagent(task_briefing, skill_content, input_data)).text

    def inspect_orchestrator_context(
        self,
        skill_index: Mapping[Any, Any],
        plan: Mapping[Any, Any],
        working_memory: Mapping[Any, Any],
    ) -> PreparedContext:
        """What `prepare_orchestrator_context` returns, with its allocations and cuts."""
        return _prepared(_fit(self._orchestrator(skill_index, plan, working_memory)))

    def inspect_subagent_context(
        self, task_briefing: str, skill_content: str, input_data: Mapping[Any, Any]
    ) -> PreparedContext:
        """What `prepare_subagent_context` returns, with its allocations and cuts."""
        return _prepared(_fit(self._subagent(task_briefing, skill_content, input_data)))

    def build_working_memory_entry(
        self, step_result: Any, verbosity: SummaryVerbosity = SummaryVerbosity.STANDARD
    ) -> str:
        """One entry from a map or an object with `skill_id`, `success`, `result` and `error`."""
        if not isinstance(step_result, Mapping):
            step_result = {name: getattr(step_result, name, None) for name in _RESULT_FIELDS}
        result = read_step_result(plain_data(step_result))
        return result.at(SummaryVerbosity(verbosity), self.count_tokens).removeprefix("- ")

    def _orchestrator(self, skills: object, plan: object, memory: object) -> dict[str, Any]:
        budgets = {
            "skill_index": _checked("skill_index_budget", self.skill_index_budget),
            "working_memory": _checked("working_memory_budget", self.working_memory_budget),
        }
        content = {"skill_index": skills, "plan": plan, "working_memory": memory}
        budget = _checked("orchestrator_budget", self.orchestrator_budget)
        return self._context_file(budget) | {"budgets": budgets} | _inline(content)

    def _subagent(self, task: str, skill: str, inputs: object) -> dict[str, Any]:
        budget = _checked("subagent_budget", self.subagent_budget)
        content = _inline({"skill": {"text": skill or ""}, "input": inputs})
        return self._context_file(budget) | {"task": task} | content

    def _context_file(self, budget: int) -> dict[str, Any]:
        version = context_file.FORMAT_VERSION
        return {
            "version": version,
            "budget": budget,
            "tokenizer": self.tokenizer,
            "verbosity": FULL,
        }

    def _trace_and_fit(self, data: dict[str, Any]) -> Fit:
        if self.trace is not None:
            try:
                files.write_atomically(Path(self.trace), json.dumps(data, indent=1) + "\n")
            except CtxduError as error:
                # A debugging aid must not stop the run that it observes.
                warnings.warn(f"ctxdu trace: {error}", RuntimeWarning, stacklevel=3)
        return _fit(data)


def _checked(name: str, budget: int) -> int:
    if not isinstance(budget, int | float):
        raise TypeError(f"{name} must be a number, not {type(budget).__name__}")
    if budget < 0:
        raise ValueError(f"{name} must not be negative, but is {budget}")
    return int(budget)


def _inline(content: Mapping[str, object]) -> dict[str, Any]:
    """Only maps: in a context file, text or a list could name a file to read."""
    for name, value in content.items():
        if not isinstance(value, Mapping | None):
            raise TypeError(f"{name} must be a dict, not {type(value).__name__}")
    return {name: plain_data(value or {}) for name, value in content.items()}


def _fit(data: dict[str, Any]) -> Fit:
    return fit(context_file.read(data, "SkillContextManager", Path(), Options()))


def _prepared(result: Fit) -> PreparedContext:
    allocations = []
    for component in result.components:
        ids = {row.item.id for row in component.items}
        own = {id: text for id, text in result.renditions.items() if id in ids}
        # With no share, a component may have whatever the others leave.
        free = (result.budget or 0) - result.fitted + component.fitted
        allocated = free if component.budget is None else component.budget
        content = result.context.assemble(own)
        allocations.append(ContextAllocation(component.name, allocated, component.fitted, content))
    return PreparedContext(result.text, allocations, cuts_of(result))

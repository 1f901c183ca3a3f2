"""The Python API for orchestrators: `fit` over the same sources that the screen uses."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ctxdu.api.cuts import Cut, cuts_of
from ctxdu.api.tracing import TracePath, record_prepared
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.fit import fit
from ctxdu.io.parsing import plain_data
from ctxdu.model.context import FULL, Choices, Context, Item, SummaryVerbosity
from ctxdu.model.errors import CtxduError, suggestion
from ctxdu.model.fitted import Fit
from ctxdu.pruning.ids import slug
from ctxdu.pruning.prose import shorten_text
from ctxdu.pruning.results import OUTCOME_KEYS
from ctxdu.pruning.results import step_result as read_step_result
from ctxdu.sources import context_file
from ctxdu.sources.context_file.agents import (
    ORCHESTRATOR_BUDGET,
    SKILL_INDEX_BUDGET,
    SUBAGENT_BUDGET,
    WORKING_MEMORY_BUDGET,
)
from ctxdu.tokens import ANY_MODEL_TOKENIZER, DEFAULT_TOKENIZER, count_chars, tokenizer_named

Content = Mapping[Any, Any] | Sequence[Any]

_RESULT_FIELDS = ("skill_id", "result", "error", "metadata", *OUTCOME_KEYS)


Pins = Iterable[object]
"""Item ids, labels, or keys of the dicts that were given."""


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
    """Builds an orchestrator's and a subagent's context. Only pins can put it over budget."""

    def __init__(
        self,
        *,
        orchestrator_budget: int = ORCHESTRATOR_BUDGET,
        skill_index_budget: int | None = None,
        working_memory_budget: int | None = None,
        subagent_budget: int = SUBAGENT_BUDGET,
        tokenizer: str | None = None,
        model: str | None = None,
        trace: TracePath = None,
        pins: Pins | None = None,
    ) -> None:
        self.orchestrator_budget = _checked("orchestrator_budget", orchestrator_budget)
        self.skill_index_budget = skill_index_budget
        self.working_memory_budget = working_memory_budget
        self.subagent_budget = _checked("subagent_budget", subagent_budget)
        self.model = model
        if tokenizer is None:
            tokenizer = _tokenizer_for(model)
        try:
            self.tokenizer = tokenizer_named(tokenizer).name
        except CtxduError as error:
            raise ValueError(str(error)) from None
        self.trace = trace
        self.pins = pin_names(pins)

    @property
    def skill_index_budget(self) -> int:
        return self._share(self._skill_index_budget, SKILL_INDEX_BUDGET)

    @skill_index_budget.setter
    def skill_index_budget(self, tokens: int | None) -> None:
        self._skill_index_budget = _checked_share("skill_index_budget", tokens)

    @property
    def working_memory_budget(self) -> int:
        return self._share(self._working_memory_budget, WORKING_MEMORY_BUDGET)

    @working_memory_budget.setter
    def working_memory_budget(self, tokens: int | None) -> None:
        self._working_memory_budget = _checked_share("working_memory_budget", tokens)

    def _share(self, given: int | None, default: int) -> int:
        if given is not None:
            return given
        return round(self.orchestrator_budget * (default / ORCHESTRATOR_BUDGET))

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
        skill_index: Content,
        plan: Content,
        working_memory: Content,
        *,
        pins: Pins | None = None,
    ) -> str:
        given = self._orchestrator(skill_index, plan, working_memory)
        result = self._fit(given, pins)
        record_prepared(self.trace, "prepare_orchestrator_context", given, result)
        return result.text

    def prepare_subagent_context(
        self,
        task_briefing: str,
        skill_content: str,
        input_data: Content,
        *,
        pins: Pins | None = None,
    ) -> str:
        given = self._subagent(task_briefing, skill_content, input_data)
        result = self._fit(given, pins)
        record_prepared(self.trace, "prepare_subagent_context", given, result)
        return result.text

    def inspect_orchestrator_context(
        self,
        skill_index: Content,
        plan: Content,
        working_memory: Content,
        *,
        pins: Pins | None = None,
    ) -> PreparedContext:
        """What `prepare_orchestrator_context` returns, with its allocations and cuts."""
        return _prepared(self._fit(self._orchestrator(skill_index, plan, working_memory), pins))

    def inspect_subagent_context(
        self,
        task_briefing: str,
        skill_content: str,
        input_data: Content,
        *,
        pins: Pins | None = None,
    ) -> PreparedContext:
        """What `prepare_subagent_context` returns, with its allocations and cuts."""
        return _prepared(self._fit(self._subagent(task_briefing, skill_content, input_data), pins))

    def build_working_memory_entry(
        self, step_result: Any, verbosity: SummaryVerbosity = SummaryVerbosity.STANDARD
    ) -> str:
        """One entry from a map or an object with `skill_id`, `success`, `result` and `error`."""
        if not isinstance(step_result, Mapping):
            fields = {name: getattr(step_result, name, None) for name in _RESULT_FIELDS}
            step_result = {k: v for k, v in fields.items() if v is not None and not callable(v)}
        result = read_step_result(plain_data(step_result))
        return result.at(SummaryVerbosity(verbosity), self.count_tokens).removeprefix("- ")

    def _orchestrator(self, skills: object, plan: object, memory: object) -> dict[str, Any]:
        shares = {
            "skill_index": self._skill_index_budget,
            "working_memory": self._working_memory_budget,
        }
        # A share that is left out takes its default part of the total.
        budgets = {name: tokens for name, tokens in shares.items() if tokens is not None}
        content = {"skill_index": skills, "plan": plan, "working_memory": memory}
        budget = _checked("orchestrator_budget", self.orchestrator_budget)
        return self._context_file(budget) | {"budgets": budgets} | _inline(content)

    def _subagent(self, task: str, skill: str, inputs: object) -> dict[str, Any]:
        budget = _checked("subagent_budget", self.subagent_budget)
        content = _inline({"skill": {"text": skill or ""}, "input": inputs})
        return self._context_file(budget) | {"task": task} | content

    def _context_file(self, budget: int) -> dict[str, Any]:
        # With no version: in a trace, one marks a call that was counted the earlier way.
        return {"budget": budget, "tokenizer": self.tokenizer, "verbosity": FULL}

    def _fit(self, given: dict[str, Any], pins: Pins | None) -> Fit:
        context = context_file.read_inline(given, "SkillContextManager")
        # The manager's own pins serve every call, so most calls lack some of what they name.
        ids = {id for name in pin_names(self.pins) for id in ids_named(name, context)}
        for name in pin_names(pins):
            if not (found := ids_named(name, context)):
                hint = suggestion(name, [item.label for item in context.items()])
                _warn(f"there is no item {name!r} to pin; {hint}")
            ids.update(found)
        result = fit(context, Choices(pins=frozenset(ids)))
        if result.shortfall:
            _warn(result.warnings[-1])
        return result


def _tokenizer_for(model: str | None) -> str:
    """A model whose own tokenizer ctxdu lacks could count like any of them."""
    found = tokenizer_for_model(model or "")
    is_a_stand_in = found.name == DEFAULT_TOKENIZER and not found.exact
    return ANY_MODEL_TOKENIZER if is_a_stand_in else found.name


def _warn(message: str) -> None:
    warnings.warn(f"ctxdu: {message}", RuntimeWarning, stacklevel=4)


def _checked_share(name: str, share: int | None) -> int | None:
    return None if share is None else _checked(name, share)


def _checked(name: str, budget: int) -> int:
    if not isinstance(budget, int | float):
        raise TypeError(f"{name} must be a number, not {type(budget).__name__}")
    if not math.isfinite(budget):
        raise ValueError(f"{name} must be a finite number, but is {budget}")
    if budget < 0:
        raise ValueError(f"{name} must not be negative, but is {budget}")
    return int(budget)


def _inline(content: Mapping[str, object]) -> dict[str, Any]:
    for name, value in content.items():
        is_text = isinstance(value, str | bytes | bytearray)
        if is_text or not isinstance(value, Mapping | Sequence | None):
            raise TypeError(f"{name} must be a dict or a list, not {type(value).__name__}")
    return {name: _plain(value) for name, value in content.items()}


def _plain(content: object) -> Any:
    return plain_data(list(content) if isinstance(content, Sequence) else content or {})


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


def pin_names(pins: Pins | None) -> tuple[str, ...]:
    """A lone text is one name, not a name for each of its letters."""
    if isinstance(pins, str):
        return (pins,)
    return tuple(str(pin) for pin in pins or ())


def ids_named(name: str, context: Context) -> list[str]:
    """An id means one item. A label or key means every item that has it."""
    items = list(context.items())
    if any(item.id == name for item in items):
        return [name]
    exact = [item.id for item in items if _is_called(item, name)]
    # A plan's step is shown as "skill: title", and a step result as "key (skill)".
    starts = (f"{name}: ", f"{name} (")
    return exact or [item.id for item in items if item.label.startswith(starts)]


def _is_called(item: Item, name: str) -> bool:
    return name == item.label or slug(name) == item.id.partition("/")[2]

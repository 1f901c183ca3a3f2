"""What the adapters share: their settings, the call to `fit_messages`, and the warnings."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ctxdu
from ctxdu.clients.models import is_known_model
from ctxdu.tokens import ANY_MODEL_TOKENIZER

Json = dict[str, Any]


class BudgetWarning(UserWarning):
    """A request is over its budget, or holds something that could not be counted."""


@dataclass(frozen=True, kw_only=True)
class Fitter:
    budget: int
    tokenizer: str | None
    trace: str | Path | None
    _warned: set[str] = field(default_factory=set, repr=False, compare=False)

    def __post_init__(self) -> None:
        # A mistaken setting should fail where it was written, not in the middle of a run.
        ctxdu.fit_messages([], self.budget, tokenizer=self.tokenizer)

    def fit(
        self,
        messages: list[Json],
        *,
        system: str | None,
        tools: list[Json],
        model: str | None,
        pin: Callable[[Json], bool] | None,
    ) -> list[Json]:
        # A framework has one form for all providers, so only the model can say whose this is.
        by_default = None if is_known_model(model or "") else ANY_MODEL_TOKENIZER
        fitted = ctxdu.fit_messages(
            messages,
            self.budget,
            system=system or None,
            tools=tools or None,
            tokenizer=self.tokenizer or by_default,
            pin=pin,
            trace=self.trace,
            model=model,
        )
        for warning in fitted.warnings:
            self.warn(warning)
        return fitted.messages

    def warn(self, text: str) -> None:
        """Once only. The same trouble returns on every call, with other figures and names."""
        trouble = re.sub(r"\d[\d,]*", "", text.partition(":")[0])
        if trouble not in self._warned:
            self._warned.add(trouble)
            warnings.warn(f"ctxdu: {text}", BudgetWarning, stacklevel=2)


def tool_definition(name: str, description: str | None, schema: Json) -> Json:
    return {"name": name, "description": description or "", "input_schema": schema}


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        remedy = f"pip install 'ctxdu[{extra}]'"
        raise ImportError(f"This adapter needs the {extra} extra: {remedy} ({error})") from error

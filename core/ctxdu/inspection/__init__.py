"""The door into the core for commands and screens: open a source, choose, fit and follow.

The status line comes through here after every turn, so whatever it does not need is imported late.
"""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxdu.inspection.pins import inherit_pins, migrated
from ctxdu.io import files
from ctxdu.io.files import is_reachable
from ctxdu.io.secrets import masked
from ctxdu.io.state import Remembered, Store
from ctxdu.model.context import FULL, Choices, Context, Level, SummaryVerbosity
from ctxdu.model.options import Options
from ctxdu.sources import Source

if TYPE_CHECKING:
    from ctxdu.compaction.verdict import Verdict
    from ctxdu.model.fitted import Fit
    from ctxdu.model.options import Preset

__all__ = ["Inspection", "Source"]


@dataclass(frozen=True)
class Inspection:
    source: Source
    options: Options = field(default_factory=Options)
    choices: Choices = field(default_factory=Choices)

    @classmethod
    def of_folder(cls, folder: Path, options: Options, choices: Choices) -> "Inspection":
        """What is inspected in a folder when no source is named."""
        from ctxdu.sources import default_source

        source, options = default_source(folder, options)
        return cls(source, options, choices)

    @property
    def store(self) -> Store | None:
        """A folder and its ctxdu.yaml are the same source."""
        from ctxdu.sources.settings import FILE_NAMES

        path = self.source.path
        if path is None or not is_reachable(path):
            return None
        path = path.parent if path.name in FILE_NAMES else path
        return Store(path, self.options.session or self.options.task)

    def with_stored_pins(self, context: Context) -> tuple["Inspection", str]:
        """And any trouble with the store. A drop that was asked for now wins over an old pin."""
        store = self.store
        if store and context.original:
            inherit_pins(store, context.original)
        stored = store.read() if store else Remembered()
        pins = (migrated(stored.pins, context) - self.choices.drops) | self.choices.pins
        return self.choosing(pins=pins), stored.problem

    def presets(self) -> dict[str, "Preset"]:
        """The built-in ones, then those of the current folder, then those beside the source."""
        from ctxdu.compaction.presets import BUILT_IN
        from ctxdu.sources.settings import presets_in, read_settings

        path = self.source.path or Path()
        found = dict(BUILT_IN)
        for folder in (Path(), path if files.is_folder(path) else path.parent):
            found |= presets_in(read_settings(folder))
        return found

    def load(self, *, stored_pins: bool = False) -> Context:
        """What is pinned can add to a task's items, so `stored_pins` reads the store first."""
        named = self.choices.pins | self.choices.drops
        if stored_pins and (store := self.store):
            named |= store.read(repair=False).pins
        context = self.source.load(replace(self.options, named=named))
        if context.pins:
            context = replace(context, pins=migrated(context.pins, context))
        if context.facts.calls is None or self.options.rough:
            return context  # A first frame must not wait for a new model's prices.
        from ctxdu.sessions.spend import with_bill

        return with_bill(context)

    def fit(self, context: Context) -> "Fit":
        from ctxdu.fit import fit

        pins = (self.choices.pins | context.pins) - self.choices.drops
        return fit(context, replace(self.choices, pins=pins))

    def trimmed(self, result: "Fit") -> "Fit":
        """The preview of a trim: each row's text is what the agent would get."""
        from ctxdu.compaction.trim import trimmed

        return trimmed(result)

    def verdict(self, result: "Fit") -> "Verdict | None":
        """Whether to carry on, compact or hand off. None unless it is of a transcript."""
        from ctxdu.compaction.verdict import verdict_on

        return verdict_on(result.context)

    def now(self) -> float:
        return time.time() if self.options.now is None else self.options.now

    def bundle(self, result: "Fit") -> "Fit":
        """What is copied or printed: the fit itself, or the handoff derived from it."""
        from ctxdu.fit import fit
        from ctxdu.inspection.masks import masked_bundle

        if result.context.is_handed_off:
            from ctxdu.compaction.handoff import handoff

            result = fit(handoff(result, self.options))
        return masked_bundle(result) if self.options.redact else result

    def masked(self, text: str) -> str:
        """With secrets masked, unless the user turned that off."""
        return masked(text) if self.options.redact else text

    def preload(self) -> tuple["Inspection", Context]:
        """Checks the source and the flags as quickly as can be, for the screen's first frame."""
        context = self.with_options(rough=True, history=False).load(stored_pins=True)
        has_names = self.choices.pins or self.choices.drops or self.choices.remedies
        resolved = self.resolved(self.with_options(history=True).load() if has_names else context)
        return resolved.with_options(history=True), context

    def with_options(self, **changes: Any) -> "Inspection":
        return replace(self, options=replace(self.options, **changes))

    def choosing(self, **changes: Any) -> "Inspection":
        return replace(self, choices=replace(self.choices, **changes))

    def toggling_pins(self, ids: frozenset[str]) -> "Inspection":
        pins = self.choices.pins
        pins = pins - ids if ids <= pins else pins | ids
        return self.choosing(pins=pins, drops=self.choices.drops - ids)

    def toggling_drops(self, ids: frozenset[str]) -> "Inspection":
        drops = self.choices.drops
        drops = drops - ids if ids <= drops else drops | ids
        return self.choosing(drops=drops, pins=self.choices.pins - ids)

    def toggling_remedies(self, ids: frozenset[str]) -> "Inspection":
        ticked = self.choices.remedies
        return self.choosing(remedies=ticked - ids if ids <= ticked else ticked | ids)

    def with_next_verbosity(self, context: Context) -> "Inspection":
        """Cycles through the three levels, and no cap where that is the source's own setting."""
        level = self.choices.level(context)
        cycle: list[Level] = list(SummaryVerbosity)
        if level is None or context.verbosity is None:
            cycle.append(None)
        following = cycle[(cycle.index(level) + 1) % len(cycle)]
        return self.choosing(verbosity=following or FULL)

    def resolved(self, context: Context) -> "Inspection":
        """With the names given as flags checked, and turned into item ids."""
        from ctxdu.inspection.flags import resolve_names

        return replace(self, choices=resolve_names(self.choices, context))

    def command_line(self, context: Context) -> str:
        """The command that prints the bundle for these choices."""
        from ctxdu.inspection.flags import command_line

        return command_line(self.source, self.options, self.choices, context)

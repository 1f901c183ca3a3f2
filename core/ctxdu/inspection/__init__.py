"""A source with everything that the user chose for it, and the same as a command line."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ctxdu.compaction.presets import BUILT_IN
from ctxdu.io import files
from ctxdu.io.state import Remembered, Store
from ctxdu.model import FULL, Choices, Context, Item, SummaryVerbosity
from ctxdu.model.errors import CtxduError, suggestion
from ctxdu.model.options import Options
from ctxdu.sources import Source
from ctxdu.sources.settings import FILE_NAMES, Preset, presets_in, read_settings

STDIN = "standard input"
CLIPBOARD = "clipboard"
OPTION_FLAGS = (
    "client",
    "window",
    "at",
    "session",
    "task",
    "role",
    "progress_history",
    "prune_completed",
)
"""The fields of `Options` that a flag of the same name sets."""


@dataclass(frozen=True)
class Inspection:
    source: Source
    options: Options = field(default_factory=Options)
    choices: Choices = field(default_factory=Choices)

    @property
    def store(self) -> Store | None:
        """A folder and its ctxdu.yaml are the same source."""
        if (path := self.source.path) is None:
            return None
        path = path.parent if path.name in FILE_NAMES else path
        return Store(path, self.options.session or self.options.task)

    def with_stored_pins(self) -> tuple["Inspection", str]:
        """And any trouble with the store. A drop that was asked for now wins over an old pin."""
        stored = self.store.read() if self.store else Remembered()
        pins = (stored.pins - self.choices.drops) | self.choices.pins
        return self.choosing(pins=pins), stored.problem

    def presets(self) -> dict[str, Preset]:
        """The built-in ones, then those of the current folder, then those beside the source."""
        path, found = self.source.path or Path(), dict(BUILT_IN)
        for folder in (Path(), path if files.is_folder(path) else path.parent):
            found |= presets_in(read_settings(folder))
        return found

    def load(self) -> Context:
        return self.source.load(self.options)

    def preload(self) -> tuple["Inspection", Context]:
        """Checks the source and the flags as quickly as can be, for the screen's first frame."""
        context = self.with_options(rough=True, history=False).load()
        has_names = self.choices.pins or self.choices.drops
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
        cycle = [*SummaryVerbosity, *([None] if None in (level, context.verbosity) else [])]
        return self.choosing(verbosity=cycle[(cycle.index(level) + 1) % len(cycle)] or FULL)

    def resolved(self, context: Context) -> "Inspection":
        """With the names given as flags checked, and turned into item ids."""
        components = [component.name for component in context.components]
        for name in self.choices.shares:
            if name not in components:
                raise CtxduError(f"--share: no component {name!r}; {suggestion(name, components)}")
        findings = [finding.id for finding in context.facts.findings]
        for id in sorted(self.choices.remedies - set(findings)):
            raise CtxduError(f"--apply: no finding {id!r}; {suggestion(id, findings)}")
        pins = _item_ids(context, self.choices.pins, "--pin")
        drops = _item_ids(context, self.choices.drops, "--drop")
        if both := sorted(pins & drops):
            raise CtxduError(f"{both[0]} is both pinned and dropped")
        return self.choosing(pins=pins, drops=drops)

    def command_line(self, context: Context) -> str:
        """The command that prints the bundle for these choices."""
        name, choices = self.source.name, self.choices
        spelled = f"./{name}" if name.startswith("-") else name
        words = [spelled if self.source.path else {STDIN: "-", CLIPBOARD: "--paste"}[name]]
        level, ids = choices.level(context), {i.id for i in (*context.items(), *context.earlier())}
        flags: list[tuple[str, object]] = [
            ("tokenizer", self.options.tokenizer and self.options.tokenizer.name),
            *((name, getattr(self.options, name)) for name in OPTION_FLAGS),
            ("budget", choices.budget),
            ("verbosity", choices.verbosity and (level.value if level else FULL)),
            *(("share", f"{name}={tokens}") for name, tokens in choices.shares.items()),
            *(("pin", id) for id in sorted(choices.pins & ids)),
            *(("apply", f.id) for f in context.facts.findings if f.id in choices.remedies),
            *(("drop", id) for id in sorted(choices.drops & ids)),
        ]
        for flag, value in flags:
            words += [] if value is None else [f"--{flag.replace('_', '-')}", str(value)]
        words += [] if self.options.redact else ["--no-redact"]
        return shlex.join(["ctxdu", "bundle", *words])


def _item_ids(context: Context, names: Iterable[str], flag: str) -> frozenset[str]:
    """Each name is an id, or a label or the end of an id that only one item has."""
    found = set()
    for name in sorted(names):
        ids = [item.id for item in context.items()]
        matches = _matching(name, context.items()) or _matching(name, context.earlier())
        if not matches:
            known = ids if "/" in name else dict.fromkeys(id.partition("/")[2] for id in ids)
            raise CtxduError(f"{flag}: no item {name!r}; {suggestion(name, known)}")
        if len(matches) > 1:
            raise CtxduError(f"{flag}: {name!r} could be any of {', '.join(matches[:8])}")
        found.add(matches[0])
    return frozenset(found)


def _matching(name: str, items: Iterable[Item]) -> list[str]:
    ids = [item.id for item in items if name in (item.id, item.label, item.id.partition("/")[2])]
    # A call and its result share a label, and it is the result that is worth keeping.
    results = [id for id in ids if not id.startswith("tool_calls/")]
    return [name] if name in ids else results or ids

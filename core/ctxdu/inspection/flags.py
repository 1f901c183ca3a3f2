"""The user's choices from flags and as flags, so that what is done on screen can be scripted."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ctxdu.inspection.pins import migrated
from ctxdu.model.context import FULL, Choices, Context, Item
from ctxdu.model.errors import CtxduError, suggestion
from ctxdu.model.options import CLIPBOARD, OPTION_FLAGS, STDIN, Options
from ctxdu.sources import Source

ALL_REMEDIES = "all"
_MOST_CANDIDATES_SHOWN = 8


def resolve_names(choices: Choices, context: Context) -> Choices:
    """Checks the names that were given as flags, and turns them into item ids."""
    components = [component.name for component in context.components]
    for name in choices.shares:
        if name not in components:
            raise CtxduError(f"--share: no component {name!r}; {suggestion(name, components)}")

    remedies = frozenset(id for name in sorted(choices.remedies) for id in _findings(context, name))
    pins = _item_ids(context, migrated(choices.pins, context), "--pin")
    drops = _item_ids(context, migrated(choices.drops, context), "--drop")
    if both := sorted(pins & drops):
        raise CtxduError(f"{both[0]} is both pinned and dropped")
    return replace(choices, pins=pins, drops=drops, remedies=remedies)


def _findings(context: Context, name: str) -> Sequence[str]:
    """A name is a finding's id, the code of a kind of finding, or "all"."""
    review = context.facts.review
    if name == ALL_REMEDIES and review and review.patch:
        return review.patch(review.meant_by_all).applied
    findings = context.facts.findings
    if named := [finding.id for finding in findings if name in (finding.id, finding.code)]:
        return named
    if joined := next((one for one in context.facts.causes if one.id == name), None):
        return [part.id for part in joined.each]
    known = [finding.id if "/" in name else finding.code for finding in findings]
    raise CtxduError(f"--apply: no finding {name!r}; {suggestion(name, dict.fromkeys(known))}")


def _item_ids(context: Context, names: frozenset[str], flag: str) -> frozenset[str]:
    """Each name is an id, or a label or the end of an id that only one item has."""
    if not names:
        return frozenset()
    items = _by_name(context.items())
    if not names <= items.keys():
        items = _by_name(context.earlier()) | items

    found = set()
    for name in sorted(names):
        if name not in items:
            raise CtxduError(f"{flag}: no item {name!r}; {_nearest(name, context)}")
        ids = _meant_by(name, items[name])
        if len(ids) > 1:
            candidates = ", ".join(ids[:_MOST_CANDIDATES_SHOWN])
            raise CtxduError(f"{flag}: {name!r} could be any of {candidates}")
        found.add(ids[0])
    return frozenset(found)


def _by_name(items: Iterable[Item]) -> dict[str, list[Item]]:
    index: dict[str, list[Item]] = {}
    for item in items:
        for name in {item.id, item.label, _short_id(item)}:
            index.setdefault(name, []).append(item)
    return index


def _meant_by(name: str, items: list[Item]) -> list[str]:
    if any(item.id == name for item in items):
        return [name]
    # A call and its result share a label, and it is the result that is worth keeping.
    results = [item for item in items if item.role != "call"]
    return [item.id for item in results or items]


def _nearest(name: str, context: Context) -> str:
    if "/" in name:
        return suggestion(name, [item.id for item in context.items()])
    return suggestion(name, dict.fromkeys(map(_short_id, context.items())))


def _short_id(item: Item) -> str:
    return item.id.partition("/")[2]


def command_line(source: Source, options: Options, choices: Choices, context: Context) -> str:
    level = choices.level(context)
    # A stored pin may name an item that is no longer there, and the flag would refuse it.
    present = {item.id for item in (*context.items(), *context.earlier())}
    flags: list[tuple[str, object]] = [
        ("tokenizer", options.tokenizer and options.tokenizer.name),
        *((name, getattr(options, name)) for name in OPTION_FLAGS),
        ("budget", choices.budget),
        ("verbosity", choices.verbosity and (level.value if level else FULL)),
        *(("share", f"{name}={tokens}") for name, tokens in choices.shares.items()),
        *(("pin", id) for id in sorted(choices.pins & present)),
        *(("apply", one.id) for one in context.facts.findings if one.id in choices.remedies),
        *(("drop", id) for id in sorted(choices.drops & present)),
    ]
    words = ["ctxdu", "bundle", _source_argument(source)]
    for flag, value in flags:
        if value is not None:
            words += [f"--{flag.replace('_', '-')}", str(value)]
    if not options.redact:
        words.append("--no-redact")
    return shlex.join(words)


def _source_argument(source: Source) -> str:
    if source.path is None:
        return {STDIN: "-", CLIPBOARD: "--paste"}[source.name]
    return f"./{source.name}" if source.name.startswith("-") else source.name

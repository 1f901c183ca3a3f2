"""A ledger's lines as named items in components."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ctxdu.clients import client_named
from ctxdu.clients.content import without_markup
from ctxdu.clients.events import Compaction, Entry, Event, Thread, entries_in
from ctxdu.clients.protocol import FixedPartEvidence
from ctxdu.model.context import Component, Item, Waste
from ctxdu.model.text import one_line
from ctxdu.pruning.ids import slug
from ctxdu.sources.transcript.dead_weight import dead_weight, remedy
from ctxdu.sources.transcript.fixed_part import fixed_items
from ctxdu.sources.transcript.ladders import LineCuts, WindowLadders
from ctxdu.sources.transcript.ledger import Ledger, LedgerLine

_COMPONENTS = {
    "system": "system", "instructions": "instructions", "tools": "tools", "skill": "skill_index",
    "plan": "plan", "memory": "working_memory", "summary": "working_memory",
    "request": "conversation", "notice": "conversation", "reply": "conversation",
    "thinking": "thinking", "call": "tool_calls", "result": "tool_results", "": "unattributed",
}  # fmt: skip
_PREFIXES = {
    "request": "You: ",
    "reply": "Reply: ",
    "thinking": "Thinking: ",
    "notice": "Injected: ",
    "instructions": "Instructions: ",
}
_LABEL_WIDTH = 80
_ID_LENGTH = 10
_UNLOGGED = "(The log does not hold this text.)"


def label_of(entry: Entry) -> str:
    if entry.tool:
        return entry.label or entry.tool.label
    if entry.label or entry.kind == "summary":
        return entry.label or "Compaction summary"
    words = one_line(entry.typed or without_markup(entry.text[:600]), _LABEL_WIDTH)
    if entry.kind == "result":
        return f"Result: {words}"
    prefix = _PREFIXES.get(entry.kind, "")
    if not words:
        return prefix.rstrip(": ") or entry.kind
    return prefix + words


def components_of(
    ledger: Ledger, thread: Thread, evidence: FixedPartEvidence, ladders: WindowLadders
) -> tuple[Component, ...]:
    items: dict[str, list[Item]] = {name: [] for name in _COMPONENTS.values()}
    items["system"] = [
        replace(item, carried=(item.size or 0) * ledger.calls)
        for item in fixed_items(ledger, evidence)
    ]
    for name, item in _unlogged_items(ledger):
        items[name].append(item)
    wastes = dead_weight(ledger.lines, ledger.calls)
    for index, (line, id) in enumerate(zip(ledger.lines, ladders.ids, strict=True)):
        if line.tokens:
            item = _item(
                id,
                line,
                _label_in(ledger, index),
                wastes.get(index),
                thread,
                carried=_carried(line, ledger),
                cuts=ladders.of(index),
            )
            items[component_of(line.entry)].append(item)
    return tuple(Component(name, tuple(found)) for name, found in items.items())


def earlier_items(events: Sequence[Event], thread: Thread) -> Iterator[Item]:
    """The items of every window but the last, with the ids that they had there."""
    window: list[Event] = []
    for event in events:
        window.append(event)
        if isinstance(event, Compaction):
            entries, window = entries_in(window), []
            lines = [LedgerLine(entry=entry, tokens=0, call=0) for entry in entries]
            for line, id in zip(lines, item_ids(entries), strict=True):
                yield _item(id, line, label_of(line.entry), None, thread)


def base_id(entry: Entry) -> str:
    """The entry's item id, unless the log repeats its own ids."""
    # A skill's id is its name. Others are long, and differ most at the end.
    name = entry.id if entry.kind == "skill" else entry.id[-_ID_LENGTH:]
    return f"{component_of(entry)}/{slug(name)}"


def item_ids(entries: Sequence[Entry]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for id in map(base_id, entries):
        seen[id] += 1
        yield id if seen[id] == 1 else f"{id}#{seen[id]}"


def component_of(entry: Entry) -> str:
    return "plan" if entry.tool and entry.tool.action == "plan" else _COMPONENTS[entry.kind]


def _carried(line: LedgerLine, ledger: Ledger) -> int:
    return line.tokens * (ledger.calls - line.call)


def _label_in(ledger: Ledger, index: int) -> str:
    """Hidden thinking is named by what it led to."""
    line, *rest = ledger.lines[index : index + 2]
    if line.entry.kind == "thinking" and not line.entry.text and rest:
        return f"Thinking before {label_of(rest[0].entry)}"
    is_echo = line.entry.kind == "result" and component_of(line.entry) == "plan"
    return label_of(line.entry) + (" (result)" if is_echo else "")


def _unlogged_items(ledger: Ledger) -> Iterator[tuple[str, Item]]:
    """What the prompts held that the log does not, each with the name of its component."""
    if ledger.earlier:
        earlier = Item(
            id="conversation/earlier",
            label="Earlier history, not in this log",
            text="(The log begins mid-conversation. "
            "This is its first prompt, less a typical fixed part.)",
            protected=True,
            size=ledger.earlier,
            carried=ledger.earlier * ledger.calls,
            basis="estimated",
        )
        yield "conversation", earlier
    for line in ledger.unattributed:
        if line.tokens:
            growth = Item(
                id=f"unattributed/{line.entry.id}",
                label=line.entry.label,
                text="(Growth that the log does not explain: "
                "clients add text that they do not log.)",
                protected=True,
                is_placeholder=True,
                size=line.tokens,
                carried=_carried(line, ledger),
                basis="measured" if line.measured else "estimated",
            )
            yield "unattributed", growth


def _item(
    id: str,
    line: LedgerLine,
    label: str,
    waste: Waste | None,
    thread: Thread,
    *,
    carried: int | None = None,
    cuts: LineCuts | None = None,
) -> Item:
    entry, tool = line.entry, line.entry.tool
    text = f"({line.note})" if line.note else entry.text or _UNLOGGED
    facets = {}
    if tool:
        facets = {"tool": tool.name, "server": tool.server, "file": next(iter(tool.paths), "")}
    link = thread.subagents.get(entry.agent)
    notes = (
        line.note or entry.note,
        "failed" if entry.failed else "",
        "opens its subagent" if link else "",
    )
    return Item(
        id=id,
        label=label,
        text=text,
        ladder=partial(cuts.ladder, text) if cuts else None,
        stub=cuts.dropped if cuts else None,
        size_of=cuts.size_of if cuts else None,
        time=entry.time,
        protected=entry.kind == "system",
        size=line.tokens,
        carried=carried,
        basis="measured" if line.measured else "estimated",
        note=" · ".join(filter(None, notes)),
        role="invoked_skill" if entry.invoked_skill else entry.kind,
        waste=waste,
        remedy=_remedy(entry, waste, thread.client),
        facets={name: value for name, value in facets.items() if value},
        link=link,
        is_placeholder=line.is_inferred and entry.kind == "tools",
    )


def _remedy(entry: Entry, waste: Waste | None, client: str) -> str:
    if entry.kind == "system":
        return client_named(client).system_prompt_remedy
    return remedy(waste) if waste else ""

"""Divides the cost of each call of a conversation among what it was sent and what it wrote.

Every token of a prompt has one subject, and what the log does not explain is "other". So the
shares sum to the bill.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import msgspec

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Entry, Thread
from ctxdu.clients.protocol import FixedPiece
from ctxdu.clients.tools import ToolUse
from ctxdu.io.secrets import masked
from ctxdu.model.amounts import within
from ctxdu.model.spend import PricedBreak, Rates
from ctxdu.model.text import well_formed
from ctxdu.sessions.advice import savings_in
from ctxdu.sessions.causes import Attribution, CallPrices, PricedCall, Stay, Subject, Workings
from ctxdu.sessions.prices import miss_rate, rates_for, spend_of_call
from ctxdu.sessions.rows import project_of
from ctxdu.sessions.spend import breaks_in
from ctxdu.sources.transcript.fixed_part import size_of
from ctxdu.sources.transcript.ledger import response_lines, total
from ctxdu.sources.transcript.replay import PastWindow, rough_windows
from ctxdu.sources.transcript.timeline import call_log
from ctxdu.text.shell import command_name

_LONGEST_NAME = 200
_ROUNDING = 1e-9
_UNEXPLAINED = Subject("other", "tokens that the log does not show")
_FURTHER_PASSES = Subject("other", "further passes of a call")
_REWOUND = Subject("rewound calls", "calls that are no longer on the branch")
_ASIDE = Subject("compactions", "calls outside the conversation, as for a summary")
_THOUGHT = Subject("thinking", "as it was written")
_WRITTEN = Subject("output", "replies and tool calls, as they were written")
_BY_KIND = {
    "system": Subject("client's prompt and tools", "System prompt"),
    "tools": Subject("client's prompt and tools", "Tool lists, and growth of the prompt"),
    "plan": Subject("messages", "plans"),
    "request": Subject("messages", "yours"),
    "notice": Subject("messages", "injected by the client"),
    "summary": Subject("compactions", "summaries, sent with later calls"),
    "reply": Subject("output", "replies, sent again"),
    "thinking": Subject("thinking", "sent again"),
    "call": Subject("searches and other tools", "unnamed tool"),
    "result": Subject("other", "results whose call is not in the log"),
}


def attribution_of(thread: Thread) -> Attribution:
    positions: dict[Subject, int] = {}

    def position(subject: Subject) -> int:
        return positions.setdefault(subject, len(positions))

    log = call_log(thread, None, is_whole=True)
    breaks = {found.call: found for found in breaks_in(log)}
    calls: list[PricedCall] = []
    stays: list[Stay] = []
    prices: list[CallPrices] = []
    paid = _paid_for(thread)
    windows = list(rough_windows(thread))
    for window in windows:
        end = len(calls) + len(window.calls)
        for call, changes in zip(window.calls, _changes(window, thread), strict=True):
            index = len(calls)
            found = breaks.get(index + 1)
            # A branch may begin in another log, which answers for those calls.
            own = paid.pop(_identity(call), None)
            calls.append(_priced(own or call, index + 1, is_paid=bool(own)))
            stays += (Stay(position(one), size, index, end) for one, size in changes.items())
            arrived = sum(size for size in changes.values() if size > 0)
            rates = rates_for(call.model, call.time, call.prompt)
            new, old = _token_prices(call, rates, arrived, found) if rates else (0, 0)
            rest = (calls[-1].spend.cost or 0) - new * arrived - old * (call.prompt - arrived)
            direct = _direct_costs(call, rates, rest, found, window)
            prices.append(CallPrices(new, old, [(position(one), cost) for one, cost in direct]))
    for call in paid.values():
        calls.append(_priced(call))
        subject = _ASIDE if call in thread.side_calls else _REWOUND
        prices.append(CallPrices(0, 0, [(position(subject), calls[-1].spend.cost or 0)]))
    workings = Workings(stays, prices)
    return Attribution(
        calls=calls,
        subjects=list(positions),
        totals=workings.shares(calls, [not call.is_inherited for call in calls]),
        savings=savings_in(thread, windows),
        quota=thread.quota,
        workings=msgspec.Raw(msgspec.json.encode(workings)),
    )


def _paid_for(thread: Thread) -> dict[object, Call]:
    """The fullest copy of each call that it did not inherit."""
    paid: dict[object, Call] = {}
    for call in thread.paid_calls:
        if not call.is_inherited:
            rival = paid.setdefault(_identity(call), call)
            if rival is not call:
                fullest = max(rival, call, key=lambda one: spend_of_call(one).completeness)
                paid[_identity(call)] = fullest
    return paid


def _identity(call: Call) -> object:
    return call.key or id(call)


def _priced(call: Call, number: int = 0, *, is_paid: bool = True) -> PricedCall:
    return PricedCall(
        key=well_formed(call.key),
        time=call.time,
        model=_name(call.model),
        spend=spend_of_call(call),
        number=number,
        is_inherited=not is_paid,
    )


def _changes(window: PastWindow, thread: Thread) -> Iterator[dict[Subject, int]]:
    """For each call, how its prompt differs from the one before. They sum to the difference."""
    entries = [line.entry for line in window.ledger.lines]
    subjects = [*_subjects_of(entries, thread.folder)]
    evidence = client_named(thread.client).fixed_part(thread.snapshot, entries)
    pieces = [*map(_subject_of_piece, evidence.pieces)]
    wanted = [size_of(piece, window.ledger.gauge) for piece in evidence.pieces]
    rest = Subject("client's prompt and tools", evidence.rest_label)

    def fixed_sizes(fixed: int) -> Iterator[tuple[Subject, int]]:
        sizes = within(fixed, wanted)
        return zip([*pieces, rest], [*sizes, fixed - sum(sizes)], strict=True)

    prompt, fixed = 0, 0
    before: list[int] = []
    for call, sizes in zip(window.calls, window.sizes, strict=True):
        changes: dict[Subject, int] = defaultdict(int)
        if sizes.fixed != fixed:
            for subject, size in fixed_sizes(sizes.fixed):
                changes[subject] += size
            for subject, size in fixed_sizes(fixed):
                changes[subject] -= size
        known = len(before)
        if sizes.lines[:known] != before:
            for subject, now, then in zip(subjects, sizes.lines, before, strict=False):
                changes[subject] += now - then
        for subject, size in zip(subjects[known:], sizes.lines[known:], strict=False):
            changes[subject] += size
        changes[_UNEXPLAINED] += call.prompt - prompt - sum(changes.values())
        yield {subject: size for subject, size in changes.items() if size}
        prompt, fixed, before = call.prompt, sizes.fixed, sizes.lines


def _token_prices(
    call: Call, rates: Rates, arrived: int, found: PricedBreak | None
) -> tuple[float, float]:
    """Of a new token and an old one, as if the cache had not broken.

    A cache holds the start of a prompt, so the new tokens are the first to miss it.
    """
    read = call.cache_read + (found.tokens if found else 0)
    old = call.prompt - arrived
    old_read = min(old, read)
    missing = miss_rate(call, rates)

    def mean(tokens: int, read: int) -> float:
        share_read = min(1, read / tokens) if tokens else 0
        return share_read * rates.cache_read + (1 - share_read) * missing

    return mean(arrived, read - old_read), mean(old, old_read)


def _direct_costs(
    call: Call, rates: Rates | None, cost: float, found: PricedBreak | None, window: PastWindow
) -> Iterator[tuple[Subject, float]]:
    """Divides `cost`, which is what carrying the prompt leaves of the call's."""
    if found:
        yield Subject("cache breaks", found.cause), found.cost or 0
        cost -= found.cost or 0
    output = sum(one.output or 0 for one in call.as_billed)
    writing = min(cost, output * rates.output) if rates else 0
    lines = response_lines(call, 0, window.ledger.gauge)
    thought = total(line for line in lines if line.entry.kind == "thinking")
    thinking = writing * thought / total(lines) if thought else 0
    if thought:
        yield _THOUGHT, thinking
    yield _WRITTEN, writing - thinking
    if cost - writing > _ROUNDING:
        yield _FURTHER_PASSES, cost - writing


def _subjects_of(entries: list[Entry], folder: str) -> Iterator[Subject]:
    of_tools: dict[int, Subject] = {}  # A call and its result have the same tool.
    for entry in entries:
        if entry.invoked_skill or entry.kind == "skill":
            yield Subject(
                "instructions and skills", _name(entry.invoked_skill or entry.id), "skill"
            )
        elif tool := entry.tool:
            if id(tool) not in of_tools:
                of_tools[id(tool)] = _subject_of_tool(tool, folder)
            yield of_tools[id(tool)]
        elif entry.kind in ("instructions", "memory"):
            yield Subject("instructions and skills", _name(entry.label) or entry.kind)
        else:
            yield _BY_KIND[entry.kind]


def _subject_of_tool(tool: ToolUse, folder: str) -> Subject:
    name = _name(tool.name)
    if tool.server:
        return Subject("MCP servers", _name(tool.server), "server", name)
    if tool.paths:
        # A patch to several files is put down to the first. Each project has its own README.md.
        path, project = tool.paths[0], project_of(folder)
        is_absolute = path.startswith(("/", "~")) or path[1:2] == ":"
        path = _name(path if is_absolute or not project else f"{project}/{path}")
        return Subject("edits" if tool.changes_files else "files read", path, "file", name)
    if program := _program(tool.command):
        return Subject("commands", program, "command", name)
    is_agent = tool.action == "agent"
    return Subject("subagents' reports" if is_agent else "searches and other tools", name, "", name)


def _subject_of_piece(piece: FixedPiece) -> Subject:
    if piece.server:
        return Subject("MCP servers", _name(piece.server), "server")
    if piece.name == "MCP tools":
        return Subject("MCP servers", piece.label)
    if piece.path or piece.name.lower().startswith(("file-", "skills", "memory", "custom agents")):
        return Subject("instructions and skills", _name(piece.label))
    if piece.name.startswith("tool-"):
        tool = _name(piece.name.removeprefix("tool-"))
        return Subject("client's prompt and tools", _name(piece.label), "schema", tool)
    return Subject("client's prompt and tools", _name(piece.label))


def _program(command: str) -> str:
    """Masking is slow, and only what comes before a name can show it to be a secret."""
    name = command and command_name(command)
    return _name(name if command.startswith(name) else command_name(masked(command)))


@lru_cache(4096)
def _name(text: str) -> str:
    return masked(well_formed(text))[:_LONGEST_NAME]

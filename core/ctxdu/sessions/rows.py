"""The table of sessions: its rows, their order and nesting, and the rows of the ranking."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ctxdu.compaction.verdict import Verdict
from ctxdu.model.facts import Link
from ctxdu.model.spend import Spend

IN_USE_SECONDS = 3600  # Chosen: after an hour's silence, the user has moved on.
DEFAULT_SINCE = "7d"
_SECONDS_IN = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PERIOD = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([mhdw])")

SessionOrder = Literal["urgency", "recent", "spend", "size", "project"]
SESSION_ORDERS: tuple[SessionOrder, ...] = ("urgency", "recent", "spend", "size", "project")

# Chosen. A turn whose log has been silent for longer was probably abandoned.
_LONGEST_SILENCE = 10 * 60

RowKey = tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class SessionRow:
    link: Link
    """Its path, and its conversation where one file holds several. No two rows share both."""
    client: str
    last_active: float
    """In seconds since the epoch, as all times here are."""
    cwd: str | None = None
    project: str = ""
    """The last part of `cwd`."""
    title: str = ""
    """With secrets masked."""
    model: str | None = None
    reported: int | None = None
    """The prompt size of the last call."""
    window: int | None = None
    compacts_at: int | None = None
    until_compaction: int | None = None
    verdict: Verdict | None = None
    is_working: bool = False
    warm_until: float | None = None
    """When the provider's cache expires. None where the log does not tell."""
    spend: Spend | None = None
    """Of its own calls, without its subagents'."""
    error: str | None = None
    """Why it could not be read, or not all of it."""
    is_subagent: bool = False
    parent: Link | None = None
    subagents: tuple["SessionRow", ...] = ()
    urgency: float = 0
    """Larger is more urgent. It serves only to compare rows."""

    @property
    def key(self) -> RowKey:
        return self.link.path, self.link.session or ""

    @property
    def fullness(self) -> float | None:
        """How far it is on the way to automatic compaction, from 0 to 1."""
        if not self.compacts_at or self.until_compaction is None:
            return None
        return 1 - self.until_compaction / self.compacts_at

    @property
    def is_finished_subagent(self) -> bool:
        """Its context will never be sent again, so no verdict applies to it."""
        return self.parent is not None and not self.is_working

    def family(self) -> Iterator["SessionRow"]:
        """This row, and its subagents at any depth."""
        yield self
        for subagent in self.subagents:
            yield from subagent.family()


@dataclass(frozen=True, kw_only=True)
class Sessions:
    """The table at one moment."""

    rows: tuple[SessionRow, ...] = ()
    """The most urgent first. Subagents are inside their parents."""
    spend: Spend = Spend()  # noqa: RUF009 - it is immutable
    """Of the calls that the rows and their subagents made in the period, each counted once."""
    unread: int = 0
    """How many transcripts were found and are still to be read."""
    warnings: tuple[str, ...] = ()


class Expense(NamedTuple):
    """What one subject cost to carry, over several transcripts."""

    kind: str
    """`file`, `command`, `tool`, `server` or `skill`."""
    name: str
    carried: int
    """Its tokens times the calls that sent them."""
    cost: float | None
    transcripts: int
    lever: str
    """What the user can do about it."""
    is_partly_unpriced: bool = False
    """Some of the calls had no known price, so `cost` is too low."""


class Ranking(NamedTuple):
    expenses: tuple[Expense, ...] = ()
    """The costliest first. Each kind divides the same tokens anew, so kinds do not add up."""
    failed: int = 0
    """How many could not be read, and are left out."""


def parse_since(text: str) -> float | None:
    """Seconds from `12h` or `7d`, and None from `all`."""
    spelled = text.strip().lower()
    if spelled == "all":
        return None
    if match := _PERIOD.fullmatch(spelled):
        return float(match[1]) * _SECONDS_IN[match[2]]
    raise ValueError(f"expected a period such as 30m, 12h, 7d or 2w, or all, not {text!r}")


def start_of(since: float | None, now: float) -> float:
    return float("-inf") if since is None else now - since


def in_order(rows: Iterable[SessionRow], order: SessionOrder) -> list[SessionRow]:
    """Among equals, the newest comes first."""
    newest_first = sorted(rows, key=lambda row: (-row.last_active, row.key))
    if order == "urgency":
        return sorted(newest_first, key=lambda row: -row.urgency)
    if order == "spend":
        return sorted(newest_first, key=lambda row: -_cost_of_family(row))
    if order == "size":
        return sorted(newest_first, key=lambda row: -(row.reported or 0))
    if order == "project":
        return sorted(newest_first, key=lambda row: row.project.casefold())
    return newest_first


def _cost_of_family(row: SessionRow) -> float:
    return sum(member.spend.cost or 0 for member in row.family() if member.spend)


def matches(row: SessionRow, words: str) -> bool:
    """Whether each word is in the folder, title, client or model of the row or of a subagent."""
    described = " ".join(
        f"{member.cwd or ''} {member.title} {member.client} {member.model or ''}"
        for member in row.family()
    )
    return all(word in described.casefold() for word in words.casefold().split())


def project_of(folder: str) -> str:
    """The last part of a working folder, which may be from a log written on Windows."""
    return folder.replace("\\", "/").rstrip("/").rpartition("/")[2]


@dataclass(frozen=True, kw_only=True)
class SessionQuery:
    since: str | None = None
    """As `--since` spells it. None is the default period, or all time if that is empty."""
    client: str | None = None
    order: SessionOrder = "urgency"
    filter: str = ""


def as_of(row: SessionRow, now: float) -> SessionRow:
    """Those in use come first, then those that need a decision, then the fullest."""
    silence = now - row.last_active
    urgency = row.fullness or 0
    if row.verdict and (row.verdict.is_urgent or row.verdict.way != "continue"):
        urgency += 1
    if silence < IN_USE_SECONDS:
        urgency += 3
    return replace(row, is_working=row.is_working and silence < _LONGEST_SILENCE, urgency=urgency)


def nested(rows: Sequence[SessionRow], parents: Mapping[RowKey, RowKey]) -> tuple[SessionRow, ...]:
    """The most urgent first. A subagent whose parent is not among the rows stands alone."""
    keys = {row.key for row in rows}
    children: dict[RowKey | None, list[SessionRow]] = defaultdict(list)
    for row in rows:
        parent = parents.get(row.key)
        has_parent = parent in keys and not _is_own_ancestor(row.key, parents)
        children[parent if has_parent else None].append(row)

    def with_subagents(row: SessionRow, parent: Link | None) -> SessionRow:
        if parent is None and row.key not in children:
            return row
        subagents = [with_subagents(child, row.link) for child in children.get(row.key, ())]
        # A parent's log is silent while it waits for a subagent.
        working = [subagent for subagent in subagents if subagent.is_working]
        return replace(
            row,
            parent=parent,
            subagents=tuple(in_order(subagents, "urgency")),
            is_working=row.is_working or bool(working),
            urgency=max(one.urgency for one in (row, *working)),
        )

    return tuple(in_order((with_subagents(row, None) for row in children[None]), "urgency"))


def _is_own_ancestor(key: RowKey, parents: Mapping[RowKey, RowKey]) -> bool:
    """Only damaged logs say so, but their rows must still show."""
    seen = set()
    ancestor = parents.get(key)
    while ancestor is not None and ancestor not in seen:
        seen.add(ancestor)
        ancestor = parents.get(ancestor)
    return key in seen

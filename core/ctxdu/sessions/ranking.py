"""What cost most to carry, across many transcripts: by file, command, tool, server and skill."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple
from zlib import crc32

import msgspec

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Entry
from ctxdu.io.cache import Cache
from ctxdu.io.secrets import masked
from ctxdu.model.facts import Link
from ctxdu.model.spend import PaidCall
from ctxdu.sessions.index import Digested, Version, edition, key_of
from ctxdu.sessions.prices import miss_rate, rates_for
from ctxdu.sessions.rows import Expense, Ranking, project_of

if TYPE_CHECKING:
    from ctxdu.sources.transcript.replay import PastWindow

SubjectKind = Literal["file", "command", "tool", "server", "skill"]

_LEVERS: dict[SubjectKind, str] = {
    "file": "ask for line ranges, or split the file",
    "command": "ask for quieter output, or pipe it through tail",
    "tool": "leave its large calls to a subagent, or compact after them",
    "server": "ask it for less, or turn it off where it is not needed",
    "skill": "shorten its description and body, or remove it if it is not used",
}
_SUBAGENT_LEVER = "ask its subagents for shorter reports"


class Subject(NamedTuple):
    kind: SubjectKind
    name: str
    folder: str = ""
    """For a file, the working folder that its name starts from."""


class Burden(NamedTuple):
    """What carrying one subject from call to call came to. Its figures are estimates."""

    subject: Subject
    carried: int
    """Its tokens times the calls that sent them."""
    cost: float | None
    is_partly_unpriced: bool
    lever: str
    """What would make it less."""


class _Burdens(msgspec.Struct, frozen=True):
    version: Version
    copied: int
    """A checksum of the ids of the calls that were left to other transcripts."""
    burdens: list[Burden]


class Ranker:
    def __init__(self) -> None:
        self.cache = Cache("ranking", _Burdens, edition=edition())

    def rank(self, transcripts: Sequence[tuple[Link, Digested]]) -> Iterator[Callable[[], Ranking]]:
        """Pauses at the start and after each transcript, with a way to get the ranking so far."""
        burdens: list[Burden] = []
        transcripts_with: Counter[Subject] = Counter()
        counted: set[str] = set()
        failed = 0
        yield partial(Ranking, unread=len(transcripts))
        for done, (link, reading) in enumerate(transcripts, start=1):
            ids = {key for digest in reading.digests for key in digest.charges.keys if key}
            if (own := self._burdens_of(link, reading, ids & counted)) is None:
                failed += 1
            else:
                counted |= ids
                burdens += own
                transcripts_with.update({burden.subject for burden in own})
            yield partial(_ranking, burdens, transcripts_with, len(transcripts) - done, failed)

    def _burdens_of(self, link: Link, reading: Digested, copied: set[str]) -> list[Burden] | None:
        if reading.error:
            return None
        checksum = crc32(" ".join(sorted(copied)).encode())
        kept = self.cache.get(key_of(link))
        if kept and kept.version == reading.version and kept.copied == checksum:
            return kept.burdens

        burdens: list[Burden] = []
        try:
            for digest in reading.digests:
                session = digest.subagent or link.session
                burdens += map(_masked, carried_by_subject(Path(link.path), session, copied))
        except Exception:  # noqa: BLE001 - one odd file is counted as failed, and hides no other
            return None
        self.cache.put(key_of(link), _Burdens(reading.version, checksum, burdens))
        return burdens


def _masked(burden: Burden) -> Burden:
    return burden._replace(subject=burden.subject._replace(name=masked(burden.subject.name)))


def _ranking(
    burdens: list[Burden], transcripts_with: Counter[Subject], unread: int, failed: int
) -> Ranking:
    expenses = (
        Expense(
            kind=burden.subject.kind,
            name=_name_of(burden.subject),
            carried=burden.carried,
            cost=burden.cost,
            transcripts=transcripts_with[burden.subject],
            lever=burden.lever,
            is_partly_unpriced=burden.is_partly_unpriced,
        )
        for burden in ranked(burdens)
    )
    return Ranking(expenses=tuple(expenses), unread=unread, failed=failed)


def _name_of(subject: Subject) -> str:
    """A file is named with its project, since each project has its own README.md."""
    project = project_of(subject.folder)
    return f"{project}/{subject.name}" if project else subject.name


def carried_by_subject(
    path: Path, session: str | None = None, counted_elsewhere: Container[str] = ()
) -> list[Burden]:
    """Estimates over all its windows, the costliest first. No tokenizer is loaded.

    `counted_elsewhere` has the ids of calls that another transcript answers for. Each kind divides
    the same tokens in its own way, so only burdens of one kind may be added up.
    """
    # Imported late, since a run that wants no ranking comes here too, to clear the cache.
    from ctxdu.sources.transcript.follower import whole_thread
    from ctxdu.sources.transcript.replay import rough_windows

    thread = whole_thread(path, session)
    evidence_of = client_named(thread.client).fixed_part
    burdens: list[Burden] = []
    for window in rough_windows(thread):
        is_counted = [_is_own(call, counted_elsewhere) for call in window.calls]
        carrying = Carrying(window.calls, is_counted)
        burdens += _burdens_in(window, carrying, thread.folder)
        entries = [stay.entry for stay in window.stays]
        for piece in evidence_of(thread.snapshot, entries).pieces:
            if piece.server:
                size = window.size_of(piece)
                burdens.append(_burden(Subject("server", piece.server), size, carrying, 0, None))
    return ranked(burdens)


def ranked(burdens: Iterable[Burden]) -> list[Burden]:
    """Adds up those of one subject, from any number of transcripts. The costliest come first."""
    totals: dict[Subject, Burden] = {}
    for burden in burdens:
        if known := totals.get(burden.subject):
            totals[burden.subject] = known._replace(
                carried=known.carried + burden.carried,
                cost=_add_costs(known.cost, burden.cost),
                is_partly_unpriced=known.is_partly_unpriced or burden.is_partly_unpriced,
            )
        elif burden.carried:
            totals[burden.subject] = burden
    return sorted(totals.values(), key=lambda one: (-(one.cost or 0), -one.carried, one.subject))


def _is_own(call: Call, counted_elsewhere: Container[str]) -> bool:
    is_copy = bool(call.key) and call.key in counted_elsewhere
    return not call.is_inherited and not is_copy


def _burdens_in(window: "PastWindow", carrying: "Carrying", folder: str) -> Iterator[Burden]:
    for stay in window.stays:
        for subject in _subjects_of(stay.entry, folder):
            burden = _burden(subject, stay.tokens, carrying, stay.first_call, stay.end_call)
            tool = stay.entry.tool
            if subject.kind == "tool" and tool and tool.action == "agent":
                burden = burden._replace(lever=_SUBAGENT_LEVER)
            yield burden


def _burden(
    subject: Subject, tokens: int, carrying: "Carrying", first: int, end: int | None
) -> Burden:
    one_token = carrying.of_one_token(first, end)
    return Burden(
        subject=subject,
        carried=tokens * one_token.calls,
        cost=None if one_token.cost is None else tokens * one_token.cost,
        is_partly_unpriced=one_token.unpriced_calls > 0,
        lever=_LEVERS[subject.kind],
    )


def _subjects_of(entry: Entry, folder: str) -> Iterator[Subject]:
    from ctxdu.text.shell import command_name

    if entry.invoked_skill:
        yield Subject("skill", entry.invoked_skill)
    elif entry.kind == "skill":
        yield Subject("skill", entry.id)
    if (tool := entry.tool) is None:
        return
    yield Subject("tool", tool.name)
    if tool.server:
        yield Subject("server", tool.server)
    if tool.paths:
        yield _file(tool.paths, folder)
    elif name := command_name(masked(tool.command)):
        yield Subject("command", name)


def _file(paths: Sequence[str], folder: str) -> Subject:
    """A patch to several files is put down to the first. Each project has its own README.md."""
    is_absolute = paths[0].startswith(("/", "~")) or paths[0][1:2] == ":"
    return Subject("file", paths[0], "" if is_absolute else folder)


def _add_costs(first: float | None, second: float | None) -> float | None:
    """The sum of those that are known, or None if neither is."""
    if first is None:
        return second
    return first + (second or 0)


class Carriage(NamedTuple):
    calls: int
    unpriced_calls: int
    cost: float | None


class _TokenPrices(NamedTuple):
    """In one call, of a token that it is the first to send, and of one that was sent before."""

    new: float = 0
    old: float = 0
    is_unpriced: bool = False


class Carrying:
    """Of one window's calls. Summed over a prompt's tokens, the prices give its input's cost."""

    def __init__(self, calls: Sequence[PaidCall], is_counted: Sequence[bool]) -> None:
        sizes_before = [0, *(call.prompt for call in calls)]
        self._prices = [
            _token_prices(call, before) if counts else _TokenPrices()
            for call, before, counts in zip(calls, sizes_before, is_counted, strict=False)
        ]
        # Running totals, so that any run of calls takes one subtraction.
        self._calls = [0, *accumulate(map(int, is_counted))]
        self._unpriced = [0, *accumulate(int(one.is_unpriced) for one in self._prices)]
        self._costs = [0, *accumulate(one.old for one in self._prices)]

    def of_one_token(self, first: int, end: int | None = None) -> Carriage:
        """From the call at index `first` up to that at `end`, or through the last."""
        end = len(self._prices) if end is None else end
        if first >= end:
            return Carriage(calls=0, unpriced_calls=0, cost=None)
        calls = self._calls[end] - self._calls[first]
        unpriced = self._unpriced[end] - self._unpriced[first]
        cost = self._prices[first].new + self._costs[end] - self._costs[first + 1]
        return Carriage(
            calls=calls, unpriced_calls=unpriced, cost=cost if unpriced < calls else None
        )


def _token_prices(call: PaidCall, size_before: int) -> _TokenPrices:
    """A cache holds the start of a prompt, so the new tokens are the first to miss it."""
    rates = rates_for(call.model, call.time, call.prompt)
    if rates is None:
        return _TokenPrices(is_unpriced=True)
    old = min(size_before, call.prompt)
    old_read = min(old, call.cache_read)
    missing = miss_rate(call, rates)

    def mean(tokens: int, read: int) -> float:
        share_read = min(1, read / tokens) if tokens else 0
        return share_read * rates.cache_read + (1 - share_read) * missing

    return _TokenPrices(
        new=mean(call.prompt - old, call.cache_read - old_read), old=mean(old, old_read)
    )

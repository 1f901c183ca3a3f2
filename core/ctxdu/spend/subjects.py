"""What a whole transcript's input was spent on: by file, command, tool, MCP server and skill."""

from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Entry
from ctxdu.io.secrets import masked
from ctxdu.model.spend import Burden, Subject, SubjectKind, add_costs
from ctxdu.sources.transcript.windows import PastWindow, rough_windows, whole_thread
from ctxdu.spend.carrying import Carrying
from ctxdu.text.shell import command_name

_LEVERS: dict[SubjectKind, str] = {
    "file": "ask for line ranges, or split the file",
    "command": "ask for quieter output, or pipe it through tail",
    "tool": "leave its large calls to a subagent, or compact after them",
    "server": "ask it for less, or turn it off where it is not needed",
    "skill": "shorten its description and body, or remove it if it is not used",
}
_SUBAGENT_LEVER = "ask its subagents for shorter reports"


def carried_by_subject(
    path: Path, session: str | None = None, counted_elsewhere: Container[str] = ()
) -> list[Burden]:
    """Estimates over all its windows, the costliest first. No tokenizer is loaded.

    `counted_elsewhere` has the ids of calls that another transcript answers for. Each kind divides
    the same tokens in its own way, so only burdens of one kind may be added up.
    """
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
                cost=add_costs(known.cost, burden.cost),
                is_partly_unpriced=known.is_partly_unpriced or burden.is_partly_unpriced,
            )
        elif burden.carried:
            totals[burden.subject] = burden
    return sorted(totals.values(), key=lambda one: (-(one.cost or 0), -one.carried, one.subject))


def _is_own(call: Call, counted_elsewhere: Container[str]) -> bool:
    is_copy = bool(call.key) and call.key in counted_elsewhere
    return not call.is_inherited and not is_copy


def _burdens_in(window: PastWindow, carrying: Carrying, folder: str) -> Iterator[Burden]:
    for stay in window.stays:
        for subject in _subjects_of(stay.entry, folder):
            burden = _burden(subject, stay.tokens, carrying, stay.first_call, stay.end_call)
            tool = stay.entry.tool
            if subject.kind == "tool" and tool and tool.action == "agent":
                burden = burden._replace(lever=_SUBAGENT_LEVER)
            yield burden


def _burden(
    subject: Subject, tokens: int, carrying: Carrying, first: int, end: int | None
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

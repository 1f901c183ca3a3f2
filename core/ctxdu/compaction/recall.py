"""Finds what was said and done in logs: by its words, or by its id."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ctxdu.clients import all_clients, client_named
from ctxdu.clients.discovery import Found
from ctxdu.compaction.logged_items import LoggedItem, LogWalk
from ctxdu.io.encoding import decode_narrow
from ctxdu.io.log_lines import lines_of, opened_log
from ctxdu.io.references import codes_in, item_code, log_code, remembered
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.facts import Link
from ctxdu.model.recalled import Recalled
from ctxdu.text.phrases import Query

_MOST_MATCHES = 500  # Chosen: more than anyone reads, and few enough to hold in memory.
_Rank = tuple[bool, int, float]


def best_matches(
    items: Iterable[LoggedItem], query: Query, hide: Callable[[str], str]
) -> Iterator[Recalled]:
    """The phrase first, then by the number of words, then the newest. Echoes come last.

    All is searched at once, but a match is masked only when it is asked for.
    """
    best: dict[object, tuple[_Rank, LoggedItem]] = {}

    def leading() -> list[object]:
        return sorted(best, key=lambda key: best[key][0], reverse=True)[:_MOST_MATCHES]

    for item in items:
        if not (score := query.score(item.entry.text)):
            continue
        rank = (not item.is_echo, score, item.time or 0)
        # A copy, a fork or a compaction logs the same text again.
        key = (item.entry.kind, item.entry.text)
        if key not in best or (item.in_context, rank) > (best[key][1].in_context, best[key][0]):
            best[key] = (rank, item)
        if len(best) > 2 * _MOST_MATCHES:
            best = {key: best[key] for key in leading()}
    ranked = [best[key][1] for key in leading()]
    whole = {item.id for item in ranked if not item.is_stub}
    stubs = {item.id: item for item in ranked if item.is_stub and item.in_context}

    def placed(item: LoggedItem) -> LoggedItem:
        is_kept = item.id in stubs and stubs[item.id].stands_for(item)
        return replace(item, in_context=True) if is_kept else item

    distinct = (item for item in ranked if not (item.is_stub and item.id in whole))
    shown = (placed(item).recalled(hide) for item in distinct)
    return (match for match in shown if query.score(match.text))  # A secret does not match.


def item_named(id: str, log: Link) -> LoggedItem:
    """`id` is a reference or a report's id. Where a trim left a stub, it is what the stub was."""
    codes = codes_in(id)
    walk = LogWalk()
    stub = None
    for item in walk.items(log):
        names = (item.id, item.unique_id)
        is_named = codes[1] in map(item_code, names) if codes else id in names
        if not (is_named or (stub and item.id == stub.id)):
            continue
        if not item.is_stub:
            return replace(item, in_context=stub.stands_for(item)) if stub else item
        stub = item
    cause = "only a stub is left of" if stub else "there is no item with text and the id"
    raise InputError(log.path, "; ".join([f"{cause} {id!r}", *walk.problems[:1]]))


def log_with_code(code: str) -> Link | None:
    """A log that was never remembered, or has been forgotten, may still be where its client is."""
    known = (found.link for found in every_log([]) if log_code(found.link) == code)
    return remembered(code) or next(known, None)


def every_log(problems: list[str]) -> Iterator[Found]:
    for client in all_clients():
        unlisted: list[InputError] = []
        try:
            yield from client.every_transcript(unlisted)
        except CtxduError as error:
            problems.append(f"not searched: {error}")
        problems += (f"not searched: {error}" for error in unlisted)


def items_of_every_log(query: Query, problems: list[str]) -> Iterator[LoggedItem]:
    """Leaves out the logs that cannot hold a match, without parsing them."""
    logs = sorted(every_log(problems), key=lambda found: (found.is_subagent, -found.modified))
    stores = {
        found.link.path
        for found in logs
        if client_named(found.client).container_at(found.link) == "store"
    }
    walk = LogWalk(lambda log: log.path in stores or _may_hold(Path(log.path), query), problems)
    for found in logs:
        yield from walk.items_if_readable(found.link, is_live=not found.is_subagent)


def _may_hold(path: Path, query: Query) -> bool:
    with opened_log(path) as stream:
        return query.may_be_in(map(decode_narrow, lines_of(stream, path)))

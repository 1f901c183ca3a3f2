"""The door to recall, for the command and the screen."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from ctxdu.compaction.logged_items import LoggedItem, LogWalk
from ctxdu.compaction.recall import item_named, log_with_code
from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.io.references import codes_in, remember
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.facts import Link
from ctxdu.sources.transcript.follower import transcripts_of


def log_at(source: str | None, session: str | None = None, client: str | None = None) -> Link:
    """A file, or the newest transcript of a folder or of its repository."""
    if source == "-":
        raise CtxduError("recall needs a log's file, so that its ids can lead back to it")
    path = Path(source or ".")
    files.require_reachable(path)
    if not files.is_folder(path):
        return Link(str(path.resolve()), session)
    for place in files.up_to_repository(path.resolve()):
        for found in transcripts_of(place, client):
            if not found.is_subagent:
                return Link(found.link.path, session or found.link.session)
    raise InputError(path.resolve(), "it has no transcript; name one with --in, or give --all")


def item_with_id(
    id: str, source: str | None, session: str | None, client: str | None
) -> LoggedItem:
    """A reference names its own log, but one that has moved is looked for in `source`."""
    codes = codes_in(id)
    log = log_with_code(codes[0]) if codes else None
    if log and (source is None or files.is_file(Path(log.path))):
        return item_named(id, log)
    if codes and source is None:
        raise CtxduError(f"the log of {id} is not known here; name it with --in")
    return item_named(id, log_at(source, session, client))


def whole_log(inspection: Inspection) -> tuple[list[LoggedItem], list[str]]:
    """Its items, and what could not be read."""
    if inspection.source.path is None:
        raise CtxduError("only a log in a file can be searched whole")
    walk = LogWalk()
    log = log_at(inspection.source.name, inspection.options.session)
    return list(walk.items(log)), walk.problems


def remember_if_possible(logs: Iterable[Link]) -> None:
    """An agent's sandbox may forbid writing, and a search must still work there."""
    with contextlib.suppress(CtxduError):
        for log in set(logs):
            remember(log)

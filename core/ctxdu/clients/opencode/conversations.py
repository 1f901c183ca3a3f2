"""Lists and reads the conversations in OpenCode's store."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ctxdu.clients.events import Record, Thread
from ctxdu.clients.found import Found
from ctxdu.clients.opencode import store
from ctxdu.clients.opencode.reader import OpenCodeReader
from ctxdu.io.values import text
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Link


def transcripts(paths: list[Path], folder: Path | None, client: str) -> Iterator[Found]:
    """A store that cannot be read hides no other's. Its error is raised last."""
    failure = None
    for path in paths:
        try:
            yield from _transcripts_in(path, folder, client)
        except InputError as error:
            failure = error
    if failure:
        raise failure


def _transcripts_in(path: Path, folder: Path | None, client: str) -> Iterator[Found]:
    for row in store.sessions(path):
        if folder is None or os.path.realpath(text(row.get("directory")) or "/") == str(folder):
            yield Found(
                link=_link(path, row),
                client=client,
                modified=row["time_updated"] / 1000,
                is_subagent=bool(row.get("parent_id")),
            )


def whole_thread(path: Path, session: str | None) -> Thread:
    rows = store.sessions(path)
    chosen = store.chosen_session(path, rows, session)
    children = [row for row in rows if row.get("parent_id") == chosen["id"]]
    export, damaged = store.export(path, chosen)
    reader = OpenCodeReader()
    reader.feed(export)
    subagents = {row["id"]: _link(path, row) for row in children}
    return replace(reader.thread(), damaged=damaged, subagents=subagents)


def _link(path: Path, row: Record) -> Link:
    return Link(path=str(path), session=row["id"], title=text(row.get("title")))

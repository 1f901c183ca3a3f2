"""Finds transcripts under each client's home."""

import contextlib
from pathlib import Path

from ctxdu.clients import all_clients, client_named
from ctxdu.clients.found import Found
from ctxdu.io import files
from ctxdu.model.errors import CtxduError
from ctxdu.sources.transcript.follower import Follower
from ctxdu.sources.transcript.formats import Format


def transcripts_of(folder: Path | None, client: str | None = None) -> list[Found]:
    """Those of a working folder, or with None of every one; the newest first.

    A client whose files cannot be read has none.
    """
    found: list[Found] = []
    for candidate in all_clients():
        if client in (None, candidate.name):
            with contextlib.suppress(CtxduError), files.recording():
                found += candidate.transcripts(folder.resolve() if folder else None)
    return sorted(found, key=lambda one: -one.modified)


def follower_of(found: Found) -> Follower:
    container = client_named(found.client).container_at(found.link)
    format = Format(client=found.client, container=container)
    return Follower(Path(found.link.path), format, found.link.session)

"""Recognises a file as one client's transcript, and refuses one that would be misread.

No figure is better than a wrong one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from ctxdu.clients import all_clients, client_named
from ctxdu.clients.events import Thread, entries_in
from ctxdu.clients.protocol import Container
from ctxdu.clients.unsupported import agent_starting, agent_that_wrote
from ctxdu.io.log_lines import lines_of, record_in
from ctxdu.model.errors import InputError

# Chosen: enough to get past a header, and past the bookkeeping that may open a log.
_HEAD_BYTES = 4096
_LINES_TO_TRY = 200
_LINES_TO_CONFIRM = 8  # Chosen: other agents borrow a header, and differ within the first turn.
_ARRAY_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{")

_KINDS_TO_NAME = 6


@dataclass(frozen=True)
class Format:
    client: str
    container: Container


def client_of(record: object) -> str | None:
    if not isinstance(record, dict):
        return None
    return next((client.name for client in all_clients() if client.recognises(record)), None)


def format_of(stream: BinaryIO, name: object) -> Format | None:
    """Raises InputError for the log of an agent that is known, and not supported."""
    head = stream.read(_HEAD_BYTES)
    stream.seek(0)
    refuse_by_start(head, name)
    opening = record_in(head.partition(b"\n")[0])
    for client in all_clients():
        if container := client.container_starting(head):
            return Format(client=client.name, container=container)
        if opening and client.recognises(opening):
            break  # It is a log, so the other clients need not be imported.
    # A log's first line may be damaged, but prose that quotes a record is not a log.
    starts_with_record = head.lstrip(b"\xef\xbb\xbf \t\r\n\0").startswith(b"{")
    if not (starts_with_record or ".jsonl" in str(name)) or _ARRAY_START.match(head):
        return None
    records = map(record_in, islice(lines_of(stream, name), _LINES_TO_TRY))
    for record in records:
        refuse_by_records([record], name)
        if found := client_of(record):
            refuse_by_records(islice(records, _LINES_TO_CONFIRM), name)
            return Format(client=found, container="lines")
    return None


def lookalike(records: object) -> str | None:
    """What JSON Lines look like, if they are an agent's output but not a transcript."""
    first = records[0] if isinstance(records, list) and records else records
    if not isinstance(first, dict):
        return None
    descriptions = (client.lookalike(first) for client in all_clients())
    return next(filter(None, descriptions), None)


def refuse_by_start(head: bytes, name: object) -> None:
    if agent := agent_starting(head):
        raise _unsupported(agent, name)


def refuse_by_records(records: Iterable[object], name: object) -> None:
    for record in records:
        if isinstance(record, dict) and (agent := agent_that_wrote(record)):
            raise _unsupported(agent, name)


def refuse_if_not_understood(thread: Thread, name: object) -> None:
    """A log that has only just begun is empty too, but holds nothing unknown."""
    if not thread.unknown or thread.last_call or entries_in(thread.events):
        return
    title = client_named(thread.client).title
    kinds = ", ".join(sorted(thread.unknown)[:_KINDS_TO_NAME])
    raise InputError(
        name,
        f"this looks like a log of {title}, but in a form that is not supported: "
        f"it holds only records that ctxdu cannot read ({kinds})",
    )


def _unsupported(agent: str, name: object) -> InputError:
    supported = ", ".join(client.title for client in all_clients())
    return InputError(
        name, f"this looks like a log of {agent}, which is not supported; ctxdu reads {supported}"
    )

"""Reads the few keys of a Claude Code record that say what it is, and steps over the rest."""

from typing import Any, TypedDict

import msgspec

from ctxdu.clients.events import Record
from ctxdu.io.log_lines import record_in
from ctxdu.io.values import table, text


class _SkimmedMessage(TypedDict, total=False):
    id: Any
    model: Any
    stop_reason: Any
    usage: Any


class SkimmedRecord(msgspec.Struct, rename="camel", gc=False):
    """Nearly all of a log's bytes are under other keys."""

    type: str = ""
    uuid: str | None = None
    parent_uuid: str | None = None
    agent_id: str | None = None
    timestamp: str | None = None
    is_sidechain: Any = False
    is_api_error_message: Any = False
    message: _SkimmedMessage | None = None


_skim = msgspec.json.Decoder(SkimmedRecord).decode


def skimmed(line: bytes) -> SkimmedRecord | None:
    """None for a damaged line."""
    try:
        return _skim(line)
    except (ValueError, msgspec.DecodeError, RecursionError):
        record = record_in(line)  # Slower, but it takes lone surrogates and unexpected types.
    return None if record is None else _skimmed_from(record)


def _skimmed_from(record: Record) -> SkimmedRecord:
    return SkimmedRecord(
        type=text(record.get("type")),
        uuid=text(record.get("uuid")),
        parent_uuid=text(record.get("parentUuid")),
        agent_id=text(record.get("agentId")),
        timestamp=text(record.get("timestamp")),
        is_sidechain=record.get("isSidechain"),
        is_api_error_message=record.get("isApiErrorMessage"),
        message=table(record.get("message")),  # type: ignore[arg-type]
    )

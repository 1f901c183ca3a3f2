"""Writes a lean copy of a rollout: a thread of its own, which needs no other file."""

import shlex
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from ctxdu.clients.codex.content import ItemPlace
from ctxdu.clients.codex.cuts import with_cuts
from ctxdu.clients.codex.discovery import codex_home
from ctxdu.clients.codex.forks import Bases
from ctxdu.clients.codex.log import CodexReader
from ctxdu.clients.content import INHERITED, MARK
from ctxdu.clients.copying import (
    LogCopy,
    Trimming,
    cuts_in,
    figures_of,
    in_folder,
    read_through,
    records_of,
    time_ordered_id,
    time_stamp,
    usage_cuts,
)
from ctxdu.clients.events import Entry, Record, UnsupportedError
from ctxdu.io.values import as_list, number, table
from ctxdu.model.amounts import apportion

_HISTORY_MODES = (None, "legacy", "paginated")
_TIES_TO_A_PARENT = (
    "history_base", "forked_from_id", "forked_from_ordinal_exclusive", "parent_thread_id",
    "subagent_history_start_ordinal", "thread_source", "agent_nickname", "agent_role", "agent_path",
)  # fmt: skip


def lean_copy(trimming: Trimming) -> LogCopy:
    source = Path(trimming.original.path)
    records = _standing_alone(source, trimming.thread.session)
    header = records[0]["payload"]
    places: dict[Entry, list[ItemPlace]] = {}
    reread = read_through(CodexReader(source, places), records)
    records, removed = with_cuts(records, cuts_in(reread, records, trimming), places)
    _resize(records, trimming)
    id = time_ordered_id()
    _rename(records, id)
    earlier = as_list(table(header.get(MARK)).get("removed"))
    header[MARK] = {"original": str(source.resolve()), "removed": [*earlier, *removed]}
    records[0]["timestamp"] = header["timestamp"] = time_stamp()

    name = f"{datetime.now().astimezone():%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{id}.jsonl"
    usual = codex_home() / "sessions" / name
    resume = in_folder(reread.folder, f"codex resume {id}")
    if trimming.destination:
        resume = f"{_installing(trimming.destination, usual)} && {resume}"
    return LogCopy(path=trimming.destination or usual, records=records, resume=resume)


def _standing_alone(source: Path, session: str) -> list[Record]:
    """The records, after those that a fork only points at. Other threads' headers are left out."""
    first, *own = _from_its_header(source, session)
    header = first["payload"]
    if (mode := header.get("history_mode")) not in _HISTORY_MODES:
        raise UnsupportedError(f"its history is kept in a form that ctxdu does not know: {mode!r}")
    bases = Bases(source, header)
    inherited = list(bases.records())
    if bases.warnings:
        raise UnsupportedError(bases.warnings[0])

    records = []
    for record in (first, *inherited, *own):
        payload = table(record.get("payload"))
        if record.get("type") == "session_meta":
            if payload.get("id") != session:
                continue
            for key in _TIES_TO_A_PARENT:
                payload.pop(key, None)
            if table(payload.get("source")).keys() & {"subagent", "sub_agent"}:
                payload["source"] = "cli"
        records.append(record)
    return records


def _from_its_header(source: Path, session: str) -> list[Record]:
    """Where rollouts were joined into one file, the items of earlier ones count as removed."""
    earlier = CodexReader(source)
    records = records_of(source)
    for record in records:
        header = table(record.get("payload"))
        if record.get("type") == "session_meta" and session and header.get("id") == session:
            if earlier.items_read:
                header[MARK] = {"removed": list(range(1, earlier.items_read + 1))}
            return [record, *records]
        earlier.feed(record)
    raise UnsupportedError("it has no header, so Codex cannot resume it")


def _resize(records: Sequence[Record], trimming: Trimming) -> None:
    cuts = usage_cuts(trimming, figures_of)
    saved_so_far = 0
    for record in records:
        payload = table(record.get("payload"))
        if "rate_limits" in payload:
            payload["rate_limits"] = None  # They tell of the account, and the original has them.
        usage = table(table(payload.get("info")).get("last_token_usage"))
        if record.get("type") == "token_usage_record":
            usage = table(payload.get("usage"))
        if not usage:
            continue
        record[INHERITED] = True
        prompt, output = number(usage.get("input_tokens")), number(usage.get("output_tokens"))
        if not prompt:  # Codex's own estimate of the window.
            usage["total_tokens"] = max(0, number(usage.get("total_tokens")) - saved_so_far)
            continue
        cut = cuts[prompt, output]
        saved_so_far = max(saved_so_far, cut.prompt + cut.output)
        prompt, output = max(1, prompt - cut.prompt), max(0, output - cut.output)
        _set_prompt(usage, prompt)
        if cut.reasoning:
            thought = number(usage.get("reasoning_output_tokens"))
            usage["reasoning_output_tokens"] = max(0, thought - cut.reasoning)
        usage.update(output_tokens=output, total_tokens=prompt + output)


def _set_prompt(usage: Record, prompt: int) -> None:
    """The cached parts keep their shares."""
    keys = [key for key in ("cached_input_tokens", "cache_write_input_tokens") if key in usage]
    cached = [number(usage[key]) for key in keys]
    uncached = max(0, number(usage["input_tokens"]) - sum(cached))
    usage.update(zip(keys, apportion(prompt, [*cached, uncached]), strict=False))
    usage["input_tokens"] = prompt


def _rename(records: Sequence[Record], id: str) -> None:
    is_paginated = records[0]["payload"].get("history_mode") == "paginated"
    for ordinal, record in enumerate(records):
        payload = table(record.get("payload"))
        payload.update({key: id for key in ("thread_id", "session_id") if key in payload})
        if record.get("type") == "session_meta":
            payload["id"] = id
        if is_paginated or "ordinal" in record:
            record["ordinal"] = ordinal


def _installing(copy: Path, usual: Path) -> str:
    """Codex resumes only what is in its own folder. A session that has gone on is spared."""
    folder, source, target = (
        shlex.quote(str(one)) for one in (usual.parent, copy.absolute(), usual)
    )
    return f"mkdir -p {folder} && (test -e {target} || cp {source} {target})"

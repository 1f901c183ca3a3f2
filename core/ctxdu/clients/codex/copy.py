"""Writes a lean copy of a rollout: a thread of its own, which needs no other file."""

import shlex
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ctxdu.clients.codex.content import ItemPlace
from ctxdu.clients.codex.cuts import with_cuts
from ctxdu.clients.codex.discovery import codex_home
from ctxdu.clients.codex.forks import Bases
from ctxdu.clients.codex.log import CodexReader
from ctxdu.clients.copying import LogCopy, Trimming, json_lines, records_of
from ctxdu.clients.events import Entry, Record, UnsupportedError
from ctxdu.clients.rereading import (
    INHERITED,
    MARK,
    UsageCuts,
    in_folder,
    refuse_unknown,
    replacements_in,
    time_ordered_id,
)
from ctxdu.io.values import as_list, number, table, text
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
    reader = CodexReader(source, places)
    for record in records:
        reader.feed(record)
    reread = reader.thread()
    cuts = replacements_in(reread, trimming)
    refuse_unknown([one for one in records if text(one.get("type")) in reread.unknown], cuts)

    records, removed = with_cuts(records, cuts, places)
    _resize(records, UsageCuts(trimming))
    id, now = time_ordered_id(), datetime.now(UTC)
    _rename(records, id)
    earlier = as_list(table(header.get(MARK)).get("removed"))
    header[MARK] = {"original": str(source.resolve()), "removed": [*earlier, *removed]}
    stamp = now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    records[0]["timestamp"] = header["timestamp"] = stamp

    name = f"{now.astimezone():%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{id}.jsonl"
    usual = codex_home() / "sessions" / name
    resume = in_folder(reread.folder, f"codex resume {id}")
    if trimming.destination:
        resume = f"{_installing(trimming.destination, usual)} && {resume}"
    return LogCopy(path=trimming.destination or usual, text=json_lines(records), resume=resume)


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


def _resize(records: Sequence[Record], cuts: UsageCuts) -> None:
    has_reasoning = False  # In the response that the next usage belongs to.
    reasoned: dict[tuple[int, int], bool] = {}
    for record in records:
        payload = table(record.get("payload"))
        has_reasoning |= payload.get("type") == "reasoning"
        if record.get("type") == "compacted":
            cuts.start_window()
        if "rate_limits" in payload:
            payload["rate_limits"] = None  # They tell of the account, and the original has them.
        for usage in _usage_in(record):
            record[INHERITED] = True
            prompt, output = number(usage.get("input_tokens")), number(usage.get("output_tokens"))
            if not prompt:  # Codex's own estimate of the window.
                usage["total_tokens"] = max(0, number(usage.get("total_tokens")) - cuts.so_far)
                continue
            keeps_reasoning = reasoned.setdefault((prompt, output), has_reasoning)
            has_reasoning = False
            new_prompt, new_output = cuts.sizes(prompt, output)
            _set_prompt(usage, new_prompt)
            if new_output < output:
                thought = number(usage.get("reasoning_output_tokens")) if keeps_reasoning else 0
                usage["reasoning_output_tokens"] = min(thought, new_output)
            usage.update(output_tokens=new_output, total_tokens=new_prompt + new_output)


def _usage_in(record: Record) -> Iterator[Record]:
    payload = table(record.get("payload"))
    if record.get("type") == "token_usage_record":
        yield table(payload.get("usage"))
    elif usage := table(table(payload.get("info")).get("last_token_usage")):
        yield usage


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

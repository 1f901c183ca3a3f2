"""Records calls in a trace, one line each."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from ctxdu.api.cuts import Cut, cuts_of
from ctxdu.io.files import MEGABYTE
from ctxdu.io.log_lines import MAX_LINE_BYTES, add_line, appending, record_in
from ctxdu.io.parsing import plain_data
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.sources.trace.lines import VERSION, VERSION_KEY, PartNumbers, TraceBookmark, encoded

TracePath = str | os.PathLike[str] | None

_TRACES_REMEMBERED = 64  # One that is forgotten only has to be read again.


def record_messages(
    trace: TracePath,
    *,
    sent: list[Any],
    system: Any,
    tools: Any,
    budget: int,
    tokenizer: str,
    tokens: int,
    given_tokens: int,
    cuts: Sequence[Cut],
    model: str | None = None,
) -> None:
    """Records one call of `fit_messages`. Does nothing if `trace` is None."""
    facts = {
        "function": "fit_messages",
        "budget": budget,
        "tokenizer": tokenizer,
        "tokens": tokens,
        "given_tokens": given_tokens,
    }
    _record(trace, facts, cuts, {"model": model, "tools": tools, "system": system, "sent": sent})


def record_prepared(trace: TracePath, function: str, given: Mapping[str, Any], result: Fit) -> None:
    """Records one `prepare_*` call. `given` holds its arguments, as the keys of a context file."""
    facts = {
        "function": function,
        "budget": result.budget,
        "tokenizer": result.context.tokenizer.name,
        "tokens": result.fitted,
        "given_tokens": result.used,
        "pins": sorted(result.choices.pins),
    }
    lines = result.text.splitlines(keepends=True)
    _record(trace, facts, cuts_of(result), {**given, "sent": lines})


def _record(
    trace: TracePath, facts: Mapping[str, Any], cuts: Sequence[Cut], content: Mapping[str, Any]
) -> None:
    if trace is None:
        return
    try:
        path = Path(trace)
        # Cuts are content too: a `prepare_*` call makes most of the last one's cuts again.
        values = plain_data({**content, "cuts": [asdict(cut) for cut in cuts]})
        with appending(path) as stream:
            _writer_of(path.resolve()).add(stream, facts, values)
    except Exception as error:  # noqa: BLE001 - a debugging aid must not stop the run it observes
        warnings.warn(f"ctxdu trace: {error}", RuntimeWarning, stacklevel=4)


class _Writer:
    """Knows which parts a trace holds. Only the holder of the file's lock may use it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._forget()

    def add(self, stream: BinaryIO, facts: Mapping[str, Any], values: Mapping[str, Any]) -> None:
        try:
            self._catch_up(stream)
            add_line(stream, self._line(facts, values))
            stream.flush()
            self._bookmark.skip_to_end(stream)
        except BaseException:
            self._forget()  # It has numbered parts that may not have reached the file.
            raise

    def _forget(self) -> None:
        self._bookmark = TraceBookmark()
        self._numbers = PartNumbers()

    def _catch_up(self, stream: BinaryIO) -> None:
        """Reads what other writers have added."""
        if not self._bookmark.holds_in(stream):
            self._forget()
        for line in self._bookmark.new_lines(stream, self._path):
            record = record_in(line)
            if record and record.get(VERSION_KEY) == VERSION:
                self._numbers.learn(record.get("parts", {}))

    def _line(self, facts: Mapping[str, Any], values: Mapping[str, Any]) -> bytes:
        references, parts = self._numbers.pack(values)
        time = datetime.now(UTC).isoformat()
        line = encoded(
            {VERSION_KEY: VERSION, **facts, "content": references, "parts": parts, "time": time}
        )
        if len(line) >= MAX_LINE_BYTES:
            limit = f"{MAX_LINE_BYTES // MEGABYTE} MB"
            raise InputError(self._path, f"a call is larger than {limit}, and was not recorded")
        return line


@lru_cache(maxsize=_TRACES_REMEMBERED)
def _writer_of(path: Path) -> _Writer:
    return _Writer(path)

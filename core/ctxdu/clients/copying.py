"""What a client is told, and what it answers, when a leaner copy of its log is made."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ctxdu.clients.events import Call, Entry, Record, Thread
from ctxdu.io.log_lines import lines_of, opened_log, record_in
from ctxdu.model.facts import Link


@dataclass(frozen=True, kw_only=True)
class Replacement:
    """What an entry of the present window becomes. A call always keeps its result."""

    entry: Entry
    text: str = ""
    """In place of all its text and images. Empty removes it, which only thinking may ask for."""
    arguments: Mapping[str, Any] | None = None
    """Set in place of `text` for a call whose arguments are a map."""


@dataclass(frozen=True, kw_only=True)
class Resizing:
    """How much smaller a call of the present window would have been with the cuts made.

    A client takes its context's size from the usage in its log, and so does ctxdu.
    """

    call: Call
    from_prompt: int
    from_output: int


@dataclass(frozen=True, kw_only=True)
class Trimming:
    original: Link
    thread: Thread
    """As it was read. The log may have grown since, and what is new is copied uncut."""
    replacements: Sequence[Replacement]
    resizings: Sequence[Resizing]
    destination: Path | None = None
    """None for where the client finds it."""


@dataclass(frozen=True, kw_only=True)
class LogCopy:
    """Not written yet."""

    path: Path
    text: str
    resume: str
    """The shell command that resumes it."""
    imported: Link | None = None
    """Where the session will be, if that command first imports it."""


def records_of(path: Path) -> Iterator[Record]:
    """Those of a JSON Lines log. A line that is damaged or half written is left out."""
    with opened_log(path) as stream:
        yield from filter(None, map(record_in, lines_of(stream, path)))


def json_lines(records: Iterable[Record]) -> str:
    """Without spaces, as clients write them: some search their logs as bytes."""
    lines = (json.dumps(one, ensure_ascii=False, separators=(",", ":")) + "\n" for one in records)
    # Half of a surrogate pair has no UTF-8 form, so it goes back to being an escape.
    return "".join(line.encode(errors="backslashreplace").decode() for line in lines)

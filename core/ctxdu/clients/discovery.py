"""A transcript that was found on disk, and what clients share in looking for theirs."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ctxdu.clients.events import time_in
from ctxdu.io import files
from ctxdu.io.log_lines import lines_with, opened_log
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link

_CWD = re.compile(rb'"cwd":\s*("(?:[^"\\]|\\.)*")')

_TIMESTAMP = re.compile(rb'"timestamp":\s*"([0-9T:.+Z-]+)"')


@dataclass(frozen=True)
class Found:
    link: Link
    client: str
    modified: float
    is_subagent: bool = False
    folder: str = ""
    """Its working folder, for a client that does not write that in the log."""


def found_file(path: Path, client: str, *, is_subagent: bool = False) -> Iterator[Found]:
    """The file, unless it is empty or gone."""
    if (stamp := files.stamp(path)) is None:
        return
    _, size, modified_ns = stamp
    if size:
        yield Found(
            link=Link(str(path)), client=client, modified=modified_ns / 1e9, is_subagent=is_subagent
        )


def head_of(path: Path, size: int) -> bytes:
    """Empty if the file cannot be read."""
    with contextlib.suppress(CtxduError), opened_log(path, size) as stream:
        return stream.read(size)
    return b""


def working_folder_in(head: bytes) -> str | None:
    """The first `cwd` in the start of a log, whose last line may be cut short."""
    if match := _CWD.search(head):
        with contextlib.suppress(ValueError):
            folder = str(json.loads(match[1]))
            return None if "\0" in folder else folder
    return None


def last_time_in(path: Path) -> float | None:
    """By the log's own account, since copying changes a file's date. All call it `timestamp`."""
    with opened_log(path) as stream:
        for _, line in lines_with(stream, b'"timestamp"'):
            times = (time_in(spelled.decode()) for spelled in _TIMESTAMP.findall(line))
            if latest := max(filter(None, times), default=None):
                return latest
    return None

"""Puts a made-up home folder in place of the user's, for the demo."""

import contextlib
import os
import re
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from ctxdu.clients import client_names

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_FOLDER_VARIABLE = re.compile(r"XDG_\w+_HOME|(LOCAL)?APPDATA")
_LONGEST_WAIT_SECONDS = 5  # Chosen: far longer than any of the demo's logs takes to read.


@contextlib.contextmanager
def made_up_home(archive: Path) -> Iterator[Path]:
    """Inside this, the archive is the home folder, and its latest record was written just now."""
    saved = dict(os.environ)
    threads_before = set(threading.enumerate())
    with tempfile.TemporaryDirectory(prefix="ctxdu-demo-", ignore_cleanup_errors=True) as folder:
        _unpack(archive, Path(folder))
        try:
            _move_home_to(folder)
            yield Path(folder)
        finally:
            _wait_for_readers(set(threading.enumerate()) - threads_before)
            os.environ.clear()
            os.environ.update(saved)


def _wait_for_readers(threads: set[threading.Thread]) -> None:
    """One that is still finishing would otherwise go on in the real home folder."""
    for thread in threads:
        if thread.name.startswith("ctxdu"):
            thread.join(_LONGEST_WAIT_SECONDS)


def _move_home_to(folder: str) -> None:
    # The clipboard's helpers look for this in the home folder.
    os.environ.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
    prefixes = tuple(f"{name.partition('-')[0].upper()}_" for name in client_names())
    for name in list(os.environ):
        if name.startswith((*prefixes, "DISABLE_")) or _FOLDER_VARIABLE.fullmatch(name):
            del os.environ[name]
    os.environ.update(HOME=folder, USERPROFILE=folder, CTXDU_SYSTEM_ROOT=folder)


def _unpack(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as opened:
        texts = {name: opened.read(name).decode() for name in opened.namelist()}
    shift = int(time.time()) - max(_latest_time(text) for text in texts.values())

    def shifted(match: re.Match[str]) -> str:
        moment = datetime.fromtimestamp(_seconds(match[0]) + shift, UTC)
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

    for name, text in texts.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_TIMESTAMP.sub(shifted, text), encoding="utf-8")
        if latest := _latest_time(text):
            os.utime(path, (latest + shift, latest + shift))


def _latest_time(text: str) -> float:
    return max(map(_seconds, _TIMESTAMP.findall(text)), default=0)


def _seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()

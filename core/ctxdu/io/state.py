"""What ctxdu remembers between runs: a source's pins and true window size, and small notes."""

import contextlib
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.cache import reusable
from ctxdu.model.errors import InputError

FORMAT_VERSION = 1
_LOCK_SECONDS = 5


@dataclass(frozen=True)
class Remembered:
    pins: frozenset[str] = frozenset()
    window: int | None = None
    problem: str = ""


class _DamagedError(Exception):
    pass


@reusable
def state_folder() -> Path:
    import platformdirs

    return platformdirs.user_state_path("ctxdu", appauthor=False)


@reusable
def has_stores() -> bool:
    """Quicker to ask once than to look for the store of each of many sources."""
    return files.is_folder(state_folder() / "sources")


class StateNote:
    """A small file that is replaced whole, so it needs no lock. It never holds a user's text."""

    def __init__(self, folder: str, name: str) -> None:
        self.path = state_folder() / folder / name

    def read(self) -> str | None:
        with contextlib.suppress(OSError, ValueError):
            return self.path.read_text(encoding="utf-8")
        return None

    def exists(self) -> bool:
        return self.read() is not None

    def write(self, text: str = "") -> None:
        with contextlib.suppress(OSError):  # Writing then says what is wrong.
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write_atomically(self.path, text)

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink()


def hook_note(topic: str, about: str) -> StateNote:
    """What one run of a hook leaves for the next. `about` is any text, such as a session's id."""
    return StateNote("hooks", f"{_hashed(about)}.{topic}")


def _hashed(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()[:24]


class Store:
    """One small file for each source. `part` tells apart the conversations or tasks within one."""

    def __init__(self, source: Path, part: str | None = None) -> None:
        self._source = os.path.realpath(source) + (f"#{part}" if part else "")
        self.path = state_folder() / "sources" / f"{_hashed(self._source)}.json"

    def read(self, *, repair: bool = True) -> Remembered:
        """Never fails: trouble is reported in `problem`."""
        try:
            try:
                return self._parse()
            except _DamagedError:
                return self._update(lambda remembered: remembered) if repair else Remembered()
        except InputError as error:
            return Remembered(problem=f"stored pins were not read: {error}")

    def change_pins(self, added: frozenset[str], removed: frozenset[str]) -> Remembered:
        """Only the change is written, so two copies of ctxdu keep each other's pins."""
        return self._update(lambda old: replace(old, pins=(old.pins | added) - removed))

    def set_window(self, window: int) -> None:
        if self.read().window != window:
            self._update(lambda old: replace(old, window=window))

    def _parse(self) -> Remembered:
        if not files.is_file(self.path):
            return Remembered()
        with files.opened(self.path) as stream:
            content = files.read_stream(stream, self.path)
        try:
            data = json.loads(content)
            if data["version"] > FORMAT_VERSION:
                raise InputError(self.path, "it is from a newer ctxdu, and is left as it is")
            pins, window = data["pins"], data.get("window")
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise _DamagedError from error
        is_sound = isinstance(pins, list) and all(isinstance(pin, str) for pin in pins)
        if not is_sound or not isinstance(window, int | None):
            raise _DamagedError
        return Remembered(frozenset(pins), window)

    def _update(self, change: Callable[[Remembered], Remembered]) -> Remembered:
        from filelock import FileLock

        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_name("lock"), timeout=_LOCK_SECONDS):
                new = change(self._parse_or_set_aside())
                data = {"version": FORMAT_VERSION, "source": self._source, "window": new.window}
                files.write_atomically(
                    self.path, json.dumps(data | {"pins": sorted(new.pins)}, indent=1)
                )
        except OSError as error:
            raise InputError(self.path, f"cannot write: {files.describe(error)}") from error
        return new

    def _parse_or_set_aside(self) -> Remembered:
        try:
            return self._parse()
        except _DamagedError:
            aside = self.path.rename(self.path.with_suffix(f".damaged-{time.time_ns()}"))
            return Remembered(problem=f"the stored pins were damaged, and are set aside as {aside}")

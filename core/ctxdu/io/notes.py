"""What one run of a hook leaves for the next. A note never holds a user's text."""

import contextlib
import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.state import state_folder


@dataclass(frozen=True)
class HookNote:
    topic: str
    about: str
    """Such as a session's id. Any text will do, since only its hash names the file."""

    @property
    def _path(self) -> Path:
        name = sha256(os.fsencode(self.about)).hexdigest()[:24]
        return state_folder() / "hooks" / f"{name}.{self.topic}"

    def read(self) -> str | None:
        with contextlib.suppress(OSError, ValueError):
            return self._path.read_text(encoding="utf-8")
        return None

    def exists(self) -> bool:
        return self.read() is not None

    def write(self, text: str = "") -> None:
        files.write_atomically(self._path, text)

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()

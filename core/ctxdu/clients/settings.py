"""Reads a client's settings, which stand in several files that override one another."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.cache import reusable
from ctxdu.io.parsing import parse_settings
from ctxdu.model.errors import CtxduError

Settings = dict[str, Any]
ReadSettings = Callable[[Path], Settings]


@reusable
def settings_in(path: Path) -> Settings:
    """A file that is missing or malformed holds none."""
    try:
        return parse_settings(files.read_text(path), path) if files.is_file(path) else {}
    except CtxduError:
        return {}


@reusable
def project_folders(logged: str) -> list[Path]:
    """From the root of its repository down to the working folder that a log names."""
    folder = Path(logged)
    if "\0" in logged or not folder.is_absolute() or not files.is_folder(folder):
        return []
    return files.up_to_repository(folder)[::-1]


def is_on(value: object) -> bool:
    """For a variable that is a switch."""
    return str(value).strip().lower() in ("1", "true", "yes", "on")


def layered(paths: Iterable[Path], read: ReadSettings = settings_in) -> Settings:
    """All the files as one. Later files win."""
    settings: Settings = {}
    for path in dict.fromkeys(paths):
        for key, value in read(path).items():
            settings[key] = _merged(settings.get(key), value)
    return settings


def _merged(earlier: object, later: object) -> object:
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | later
    if isinstance(earlier, list) and isinstance(later, list):
        return earlier + later
    return later

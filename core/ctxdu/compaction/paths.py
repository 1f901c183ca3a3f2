"""How briefly a file can be named."""

import re
from collections.abc import Sequence

from ctxdu.model.text import ELLIPSIS

# Chosen so that several files fit on the line, each with the folder that tells it apart.
_SHORT_PATH = 40
_LONGEST_PATH = 120
_TEMPORARY_FOLDER = (
    r"(?:/private)?/(?:tmp|var/tmp|var/folders)/|\S{0,120}[/\\]AppData[/\\]Local[/\\]Temp"
)
_TEMPORARY_PATH = re.compile(rf"(?<![\w./-])(?:{_TEMPORARY_FOLDER})[^\s'\"`]*")


def names_a_temporary_path(text: str) -> bool:
    return _TEMPORARY_PATH.search(text) is not None


def with_short_paths(text: str, folder: str) -> str:
    """Paths in the project become relative, and temporary ones keep only their last part."""
    if len(folder) > 1:
        text = re.sub(rf"(?<![\w./-]){re.escape(folder)}[/\\](?=[\w.])", "", text)
    return _TEMPORARY_PATH.sub(lambda path: f"{ELLIPSIS}/{_parts(path[0])[-1]}", text)


def short_path(path: str, among: Sequence[str]) -> str:
    """As few of its last parts as tell it from the others, and at least two."""
    if len(path) <= _SHORT_PATH:
        return path
    parts = _parts(path)
    others = [_parts(other) for other in among if other != path]
    kept = 2
    while kept < len(parts) and any(other[-kept:] == parts[-kept:] for other in others):
        kept += 1
    ending = "/".join(parts[-kept:])
    if kept >= len(parts) and len(path) <= _LONGEST_PATH:
        return path
    return f"{ELLIPSIS}/{ending[-_LONGEST_PATH:]}"


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]", path.rstrip("/\\"))

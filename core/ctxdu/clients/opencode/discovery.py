"""Where OpenCode keeps its files."""

import os
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.platforms import named_by

CONFIG_NAMES = ("opencode.json", "opencode.jsonc")


def opencode_config() -> Path:
    return named_by("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"


def store_path() -> Path:
    data = named_by("XDG_DATA_HOME", Path.home() / ".local" / "share") / "opencode"
    return data / (os.environ.get("OPENCODE_DB") or "opencode.db")


def store_paths() -> list[Path]:
    """The stores that exist. Each release channel but the stable one has its own."""
    paths = [store_path()]
    if not os.environ.get("OPENCODE_DB"):
        beside = files.children(store_path().parent)
        paths += [path for path in beside if path.match("opencode-*.db")]
    return [path for path in paths if files.is_file(path)]

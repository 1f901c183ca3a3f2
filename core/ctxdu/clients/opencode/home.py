"""Where OpenCode keeps its files."""

import os
from pathlib import Path

from ctxdu.io.folders import named_by


def opencode_config() -> Path:
    return named_by("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"


def store_path() -> Path:
    data = named_by("XDG_DATA_HOME", Path.home() / ".local" / "share") / "opencode"
    return data / (os.environ.get("OPENCODE_DB") or "opencode.db")

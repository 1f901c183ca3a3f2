"""Where Codex keeps its files."""

from pathlib import Path

from ctxdu.io.folders import named_by, system_root


def codex_home() -> Path:
    return named_by("CODEX_HOME", Path.home() / ".codex")


def managed_folder() -> Path:
    """Where an administrator puts its files."""
    return system_root() / "etc/codex"

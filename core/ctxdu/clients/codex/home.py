"""Where Codex keeps its files."""

from collections.abc import Iterable
from pathlib import Path

from ctxdu.io.folders import named_by
from ctxdu.io.platforms import administrators_folder


def codex_home() -> Path:
    return named_by("CODEX_HOME", Path.home() / ".codex")


def managed_folder() -> Path:
    """Where an administrator puts its files."""
    return administrators_folder(
        linux="etc/codex", macos="etc/codex", windows="ProgramData/OpenAI/Codex"
    )


def config_files(folders: Iterable[Path]) -> list[Path]:
    """The user's, and then those of a project's folders. Later ones win."""
    homes = [codex_home(), *(folder / ".codex" for folder in folders)]
    return [home / "config.toml" for home in dict.fromkeys(homes)]

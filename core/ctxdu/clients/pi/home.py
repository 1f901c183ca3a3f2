"""Where pi keeps its files, and what its settings say."""

from pathlib import Path
from typing import Any

from ctxdu.clients.settings import layered
from ctxdu.io.folders import named_by


def pi_home() -> Path:
    return named_by("PI_CODING_AGENT_DIR", Path.home() / ".pi/agent").expanduser()


def sessions_folder() -> Path:
    return named_by("PI_CODING_AGENT_SESSION_DIR", pi_home() / "sessions").expanduser()


def settings_for(folder: str) -> dict[str, Any]:
    paths = [pi_home() / "settings.json"]
    if folder:
        paths.append(Path(folder, ".pi/settings.json"))
    return layered(paths)

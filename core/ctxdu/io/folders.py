"""Where ctxdu keeps its own files, and where each client keeps its."""

import os
import re
import sys
import unicodedata
from pathlib import Path


def state_folder() -> Path:
    import platformdirs

    return platformdirs.user_state_path("ctxdu", appauthor=False)


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("ctxdu", appauthor=False)


def named_by(variable: str, otherwise: Path) -> Path:
    return Path(os.environ.get(variable) or otherwise)


def claude_home() -> Path:
    return named_by("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def claude_projects(folder: Path) -> list[Path]:
    """Where Claude Code keeps the transcripts and memory of a working folder."""

    projects = claude_home() / "projects"
    spelled = re.sub("[^A-Za-z0-9]", "-", unicodedata.normalize("NFC", str(folder.resolve())))
    if name := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        return [projects / name]
    # Past 200 characters the name ends in a hash that depends on the client's runtime.
    return (
        sorted(projects.glob(f"{spelled[:200]}*")) if len(spelled) > 200 else [projects / spelled]
    )


def codex_home() -> Path:
    return named_by("CODEX_HOME", Path.home() / ".codex")


def gemini_home() -> Path:
    return named_by("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def opencode_data() -> Path:
    return named_by("XDG_DATA_HOME", Path.home() / ".local" / "share") / "opencode"


def opencode_config() -> Path:
    return named_by("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"


def system_folder(client: str) -> Path:
    """Where an administrator puts a client's files. CTXDU_SYSTEM_ROOT stands in for the root."""
    is_mac = sys.platform == "darwin" and client == "claude-code"
    inside = "Library/Application Support/ClaudeCode" if is_mac else f"etc/{client}"
    return named_by("CTXDU_SYSTEM_ROOT", Path("/")) / inside


def system_root() -> Path:
    """The root of the folders that an administrator fills. Tests point it elsewhere."""
    return named_by("CTXDU_SYSTEM_ROOT", Path("/"))

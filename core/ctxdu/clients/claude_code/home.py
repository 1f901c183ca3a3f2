"""Where Claude Code keeps its files."""

import os
import re
import unicodedata
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.folders import named_by
from ctxdu.io.platforms import administrators_folder

# Past this length a project's name ends in a hash that depends on the client's runtime.
LONGEST_PROJECT_NAME = 200


def claude_home() -> Path:
    return named_by("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def managed_folder() -> Path:
    """Where an administrator puts its files."""
    return administrators_folder(
        linux="etc/claude-code",
        macos="Library/Application Support/ClaudeCode",
        windows="Program Files/ClaudeCode",
    )


def project_name(working_folder: str) -> str:
    """As the client makes it in JavaScript, where a character such as an emoji counts as two."""
    composed = unicodedata.normalize("NFC", working_folder)
    return re.sub("[^A-Za-z0-9]", "-", re.sub("[\U00010000-\U0010ffff]", "--", composed))


def claude_projects(folder: Path) -> list[Path]:
    """Where it keeps the transcripts and memory of a working folder."""
    projects = claude_home() / "projects"
    if chosen := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        return [projects / chosen]
    name = project_name(str(folder.resolve()))
    if len(name) > LONGEST_PROJECT_NAME:
        return sorted(projects.glob(f"{name[:LONGEST_PROJECT_NAME]}*"))
    return [projects / name]


def every_project() -> list[Path]:
    return [path for path in files.children(claude_home() / "projects") if files.is_folder(path)]

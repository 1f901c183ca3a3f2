"""Where Claude Code keeps its files, its settings, and the window that they give it."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from ctxdu.clients.models import LONG_WINDOW, STANDARD_WINDOW
from ctxdu.clients.protocol import Run, WindowSize
from ctxdu.clients.settings import (
    ReadSettings,
    Settings,
    is_on,
    layered,
    project_folders,
    settings_in,
)
from ctxdu.io import files
from ctxdu.io.cache import reusable
from ctxdu.io.platforms import administrators_folder, named_by
from ctxdu.io.values import number, table, text

# Past this length a project's name ends in a hash that depends on the client's runtime.
LONGEST_PROJECT_NAME = 200


# How far below the window it compacts: the client's own figures, not fitted ones.
# `make constants` prints what real automatic compactions show.
RESERVE = 33_000
RESERVE_IN_2_0 = 45_000
_LONG_MODEL = re.compile(r"(opus|sonnet).{0,80}\[1m\]")
_PERCENTAGE = re.compile(r"\d{1,3}(\.\d+)?")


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


def settings_for(
    folders: Iterable[Path], environment: Mapping[str, str], read: ReadSettings = settings_in
) -> Settings:
    """Every layer as one. Its `env` holds the environment too, which the files override."""
    paths = [claude_home() / "settings.json"]
    for folder in folders:
        paths += [folder / ".claude/settings.json", folder / ".claude/settings.local.json"]
    paths.append(managed_folder() / "managed-settings.json")
    paths += sorted(managed_folder().glob("managed-settings.d/*.json"))
    settings = layered(paths, read)
    settings["env"] = {**environment, **table(settings.get("env"))}
    return settings


def chosen_model(settings: Settings) -> str:
    """As the user spelled it. Empty if they chose none."""
    return text(settings["env"].get("ANTHROPIC_MODEL")) or text(settings.get("model"))


def configured_window(run: Run) -> WindowSize | None:
    settings = _settings_in_force(run.folder)
    if is_on(settings["env"].get("CLAUDE_CODE_DISABLE_1M_CONTEXT")):
        return WindowSize(tokens=STANDARD_WINDOW, source="set by CLAUDE_CODE_DISABLE_1M_CONTEXT")
    # The log names the model without this suffix.
    chosen = chosen_model(settings)
    long_model = _LONG_MODEL.search(chosen)
    if long_model and long_model[1] in run.model:
        return WindowSize(tokens=LONG_WINDOW, source="set by the model in your settings")
    return None


def compaction_point(window: int, run: Run | None = None) -> int:
    run = run or Run()
    settings = _settings_in_force(run.folder)
    if _is_turned_off(settings):
        return window
    limit = number(settings["env"].get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
    window = min(window, limit or number(settings.get("autoCompactWindow")) or window)
    reserve = RESERVE_IN_2_0 if run.version.startswith("2.0.") else RESERVE
    usual_point = window - min(reserve, window // 2)
    return min(usual_point, int(window * _percentage(settings) / 100))


@reusable
def _settings_in_force(folder: str) -> Settings:
    folders = project_folders(folder)
    root_and_own = folders[:1] + folders[-1:]
    return settings_for(root_and_own, os.environ)


def _is_turned_off(settings: Settings) -> bool:
    switches = (settings["env"].get(name) for name in ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"))
    return settings.get("autoCompactEnabled") is False or any(map(is_on, switches))


def _percentage(settings: Settings) -> float:
    given = str(settings["env"].get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))
    if _PERCENTAGE.fullmatch(given) and float(given) > 0:
        return float(given)
    return 100

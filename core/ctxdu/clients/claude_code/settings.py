"""Where Claude Code keeps its files, its settings, and the window that they give it."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from ctxdu.clients.models import LONG_WINDOW, STANDARD_WINDOW, window_for_model
from ctxdu.clients.protocol import Run, SettingToCopy, WindowSize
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
_ROOM_FOR_A_SUMMARY = 20_000  # The part of the reserve that a percentage leaves out.
_SMALLEST_AUTO_WINDOW = 100_000  # A smaller setting is ignored, and a smaller variable raised.
# What "auto" means for a model whose window is long by default. It was seen only behind another
# base URL, so it is assumed for no other route.
_TUNED_WINDOW = 400_000
_TUNED_ROUTE = "customEndpoint"
_LONG_SUFFIX = "[1m]"
_FAMILY_OF = {"default": "opus", "best": "opus", "opusplan": "sonnet"}
_MODEL_OF = {
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
    "fable": "claude-fable-5-2",
}
_MODEL_SUFFIXES = re.compile(r"(?:-\d{8})?(?:\[1m\])?$")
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


def without_alias(chosen: str, variables: Settings) -> str:
    alias, suffix, _ = chosen.strip().lower().partition(_LONG_SUFFIX)
    family = _FAMILY_OF.get(alias, alias)
    if family not in _MODEL_OF:
        return chosen
    pinned = text(variables.get(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL"))
    return (pinned or _MODEL_OF[family]) + suffix


def configured_window(run: Run) -> WindowSize | None:
    settings = _settings_in_force(run.folder)
    custom_size = number(settings["env"].get("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    if custom_size and "claude" not in run.model:
        return WindowSize(tokens=custom_size, source="set by CLAUDE_CODE_MAX_CONTEXT_TOKENS")
    if is_on(settings["env"].get("CLAUDE_CODE_DISABLE_1M_CONTEXT")):
        return WindowSize(tokens=STANDARD_WINDOW, source="set by CLAUDE_CODE_DISABLE_1M_CONTEXT")
    # The log names the model without this suffix.
    chosen = chosen_model(settings)
    long_model = _LONG_MODEL.search(chosen)
    if long_model and long_model[1] in run.model:
        return WindowSize(tokens=LONG_WINDOW, source="set by the model in your settings")
    if is_on(settings["env"].get("CLAUDE_CODE_USE_BEDROCK")) and _LONG_SUFFIX not in run.model:
        return WindowSize(tokens=STANDARD_WINDOW, source="assumed from CLAUDE_CODE_USE_BEDROCK")
    return None


def compaction_point(window: int, run: Run | None = None) -> int:
    run = run or Run()
    settings = _settings_in_force(run.folder)
    if _is_turned_off(settings):
        return window
    window = min(window, _auto_compact_window(settings, run) or window)
    reserve = RESERVE_IN_2_0 if run.version.startswith("2.0.") else RESERVE
    usual_point = window - min(reserve, window // 2)
    room = window - min(_ROOM_FOR_A_SUMMARY, window // 2)
    return min(usual_point, int(room * _percentage(settings) / 100))


def setting_to_compact_at(point: int, run: Run) -> SettingToCopy | None:
    """In the form that outranks what the user has set already."""
    settings = _settings_in_force(run.folder)
    window = point + RESERVE
    if window < _SMALLEST_AUTO_WINDOW or _is_turned_off(settings):
        return None
    is_set_for_model = any(
        "autoCompactWindow" in own for own in _settings_of_model(settings, run.model)
    )
    if is_set_for_model or number(settings["env"].get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")):
        return user_setting({"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": str(window)}})
    return user_setting({"autoCompactWindow": window})


def user_setting(value: Settings) -> SettingToCopy:
    return SettingToCopy(json.dumps(value), claude_home() / "settings.json")


def _auto_compact_window(settings: Settings, run: Run) -> int | None:
    if exported := number(settings["env"].get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")):
        return max(exported, _SMALLEST_AUTO_WINDOW)
    for layer in (*_settings_of_model(settings, run.model), settings):
        chosen = layer.get("autoCompactWindow")
        if chosen == "auto":
            break
        if number(chosen) >= _SMALLEST_AUTO_WINDOW:
            return number(chosen)
    is_long = window_for_model(run.model) == LONG_WINDOW
    is_tuned = is_long and run.route == _TUNED_ROUTE and _percentage(settings) == 100
    return _TUNED_WINDOW if is_tuned else None


def _settings_of_model(settings: Settings, model: str) -> list[Settings]:
    """A key may be an alias. Neither a date nor [1m] makes it another model."""

    def plain(name: str) -> str:
        return _MODEL_SUFFIXES.sub("", without_alias(name, settings["env"]))

    by_model = table(settings.get("modelSettings"))
    return [table(own) for name, own in by_model.items() if plain(name) == plain(model)]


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

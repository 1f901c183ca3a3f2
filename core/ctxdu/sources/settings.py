"""The settings in a folder's `ctxdu.yaml`."""

from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.parsing import parse_json
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.model.errors import InputError
from ctxdu.model.options import Preset
from ctxdu.model.text import normal_key
from ctxdu.sources.fields import Fields

FILE_NAMES = ("ctxdu.yaml", "ctxdu.yml", "ctxdu.json")
ORCHESTRATOR_KEYS = ("skill_index", "plan", "working_memory")
SUBAGENT_KEYS = ("task", "skill", "input")
COMPONENT_KEYS = ORCHESTRATOR_KEYS + SUBAGENT_KEYS
KEYS = (
    "version",
    "budget",
    "budgets",
    "tokenizer",
    "verbosity",
    "presets",
    "project",
    *COMPONENT_KEYS,
)


def settings_file(folder: Path) -> Path | None:
    return next((folder / name for name in FILE_NAMES if files.is_file(folder / name)), None)


def read_settings(folder: Path) -> Fields:
    """Empty where the folder has no such file."""
    path = settings_file(folder)
    return Fields.of(_data(path) if path else {}, path, KEYS)


def context_file_in(folder: Path) -> Path | None:
    """The folder's `ctxdu.yaml`, if it lists components and not only settings."""
    path = settings_file(folder)
    return path if path and set(map(normal_key, _data(path))) & set(COMPONENT_KEYS) else None


def _data(path: Path) -> dict[str, Any]:
    text = files.read_text(path)
    is_json = text.lstrip().startswith("{") and '"' in text.lstrip()[:8]
    data = parse_json(text, path, unique_keys=True) if is_json else parse_yaml(text, path)
    if not isinstance(data, dict | None):
        raise InputError(path, "expected a map of keys such as budget and plan", 1)
    return data or {}


def presets_in(settings: Fields) -> dict[str, Preset]:
    presets = settings.section("presets", None)
    found = {}
    for name in presets.values:
        one = presets.section(name, ("phase", "why", "preserve", "discard"))
        found[name] = Preset(
            phase=one.text("phase") or "",
            why=one.text("why") or "",
            preserve=one.texts("preserve"),
            discard=one.texts("discard"),
        )
    return found

"""A folder's `ctxdu.yaml`, and checked access to the keys of any settings or context file."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.parsing import kind_of, parse_json
from ctxdu.io.values import as_list
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.model.amounts import parse_amount
from ctxdu.model.errors import InputError, suggestion
from ctxdu.model.options import Preset
from ctxdu.model.text import normal_key

FILE_NAMES = ("ctxdu.yaml", "ctxdu.yml", "ctxdu.json")
ORCHESTRATOR_KEYS = ("skill_index", "plan", "working_memory")
SUBAGENT_KEYS = ("task", "skill", "input")
PROJECT_KEYS = ("plan", "client", "root", "fail_on", "ignore")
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


@dataclass(frozen=True)
class Fields:
    """A map whose errors name the file, the line and the key."""

    source: object
    values: dict[str, Any]
    lines: dict[str, int]
    prefix: str = ""

    @classmethod
    def of(
        cls, data: dict[str, Any], source: object, known: Collection[str] | None, prefix: str = ""
    ) -> "Fields":
        """With `known`, any other key is an error."""
        lines = {normal_key(key): line for key, line in getattr(data, "lines", {}).items()}
        fields = cls(source, {normal_key(key): v for key, v in data.items()}, lines, prefix)
        seen: set[str] = set()
        for key in map(normal_key, data):
            if known is not None and key not in known:
                cause = f"unknown key {prefix + key!r}; {suggestion(key, known)}"
                raise InputError(source, cause, lines.get(key))
            if key in seen:
                raise fields.error(key, "is set twice")
            seen.add(key)
        return fields

    def error(self, key: str, cause: str) -> InputError:
        return InputError(self.source, f"{self.prefix}{key}: {cause}", self.lines.get(key))

    def wrong_type(self, key: str, expected: str) -> InputError:
        return self.error(key, f"expected {expected}, not {kind_of(self.values[key])}")

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if isinstance(value, dict | list | bool):
            raise self.wrong_type(key, "text")
        return None if value is None else str(value)

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of texts, or one."""
        entries = as_list(self.values.get(key))
        if any(isinstance(entry, dict | list) for entry in entries):
            raise self.error(
                key, "expected a list of texts; quote any that holds a colon or a brace"
            )
        return tuple(map(str, entries))

    def amount(self, key: str) -> int | None:
        value = self.values.get(key)
        if isinstance(value, dict | list | bool):
            raise self.wrong_type(key, "a number of tokens")
        try:
            return None if value is None else parse_amount(value)
        except ValueError as error:
            raise self.error(key, str(error)) from error

    def flag(self, key: str) -> bool | None:
        if (value := self.values.get(key)) is None:
            return None
        if (word := str(value).lower()) not in ("true", "yes", "on", "false", "no", "off"):
            raise self.wrong_type(key, "true or false")
        return word in ("true", "yes", "on")

    def choice(self, key: str, known: Collection[str]) -> str | None:
        value = self.text(key)
        if value is not None and (value := value.strip().lower()) not in known:
            raise self.error(key, f"unknown value {value!r}; {suggestion(value, known)}")
        return value

    def section(self, key: str, known: Collection[str] | None) -> "Fields":
        value = self.values.get(key)
        if not isinstance(value, dict | None):
            raise self.wrong_type(key, "a map")
        return Fields.of(value or {}, self.source, known, f"{self.prefix}{key}.")

    def amounts(self, key: str, known: Collection[str]) -> dict[str, int]:
        section = self.section(key, known)
        return {name: n for name in section.values if (n := section.amount(name)) is not None}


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

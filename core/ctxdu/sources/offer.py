"""What each source is shown when it is asked whether a file or folder is of its kind."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.secrets import known_secrets
from ctxdu.model.errors import InputError
from ctxdu.model.options import Options

_YAML_SUFFIXES = (".yaml", ".yml")
_JSON_START = re.compile(r'\s*\{\s*"')
_YAML_START = re.compile(r"(?:[ \t]*(?:#.*|---)?\n)*[A-Za-z_-]+:\s")
# Prose can begin "Plan:" or "Task:"; it does not use these keys, in this spelling.
_OWN_KEY = re.compile(
    r"^(?:budgets?|skill_index|working_memory|task_id|work_folder|plan|skill|input):", re.M
)


@dataclass
class Offer:
    """It is read and parsed at most once, however many sources look at it."""

    name: str
    options: Options
    given_text: str | None
    """Set where there is no file that could be read again: a pipe, or the clipboard."""
    base: Path
    """The folder that paths inside it start from."""
    memory: dict[object, Any]
    """What a source wants to keep until the same file is loaded again."""

    @property
    def path(self) -> Path:
        return Path(self.name)

    @cached_property
    def is_folder(self) -> bool:
        return self.given_text is None and is_meant_as_folder(self.path, self.options)

    @cached_property
    def text(self) -> str:
        if self.given_text is None:
            return files.read_text(self.path)
        if self.options.redact:
            known_secrets.of_this_source().learn(self.given_text)
        return self.given_text

    @cached_property
    def data(self) -> Any:
        """What the text holds as JSON or YAML. None for other text, and for a folder."""
        if self.is_folder:
            return None
        return data_in(self.text, self.name)


def is_meant_as_folder(path: Path, options: Options) -> bool:
    """A work folder may be named by the start of its name, so it need not exist as written."""
    return files.is_folder(path) or (options.asks_for_task and not files.is_file(path))


def data_in(text: str, name: str) -> Any:
    """What the text holds as JSON or YAML, or None if it is neither."""
    # Imported late: a transcript is recognised without them.
    from ctxdu.io.parsing import parse_json, parse_json_lines
    from ctxdu.io.yaml_data import parse_yaml

    suffix = Path(name).suffix.lower()
    if suffix in (".json", *_YAML_SUFFIXES) and not text.strip():
        raise InputError(name, "the file is empty")
    if suffix in (".jsonl", ".ndjson"):
        return parse_json_lines(text, name)
    if suffix == ".json" or _JSON_START.match(text):
        try:
            return parse_json(text, name)
        except InputError as error:
            # OpenTelemetry's exporters write a document a line, whatever the file is called.
            may_hold_many = suffix != ".json" or '"gen_ai.' in text
            is_json_then_more = may_hold_many and "extra data" in error.cause
            if suffix not in _YAML_SUFFIXES and not is_json_then_more:
                raise
    is_ours = _YAML_START.match(text) and _OWN_KEY.search(text)
    if suffix in _YAML_SUFFIXES:
        has_many_documents = "\n---\n" in text.strip()
        return None if has_many_documents and not is_ours else parse_yaml(text, name)
    return parse_yaml(text, name) if is_ours and suffix not in (".md", ".markdown") else None

"""Tells data from prose. What is meant as JSON or YAML must be valid; the rest is text."""

import re
from pathlib import Path
from typing import Any

from ctxdu.io.parsing import parse_json, parse_json_lines
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.model.errors import InputError

_YAML_SUFFIXES = (".yaml", ".yml")
_JSON_START = re.compile(r'\s*\{\s*"')
_YAML_START = re.compile(r"(?:[ \t]*(?:#.*|---)?\n)*[A-Za-z_-]+:\s")
# Prose can begin "Plan:" or "Task:"; it does not use these keys, in this spelling.
_OWN_KEY = re.compile(
    r"^(?:budgets?|skill_index|working_memory|task_id|work_folder|plan|skill|input):", re.M
)


def data_in(text: str, name: str) -> Any:
    """What the text holds as JSON or YAML, or None if it is neither."""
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

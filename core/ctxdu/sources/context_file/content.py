"""The content of a context file's components: inline, or in the files that they name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ctxdu.io import files, globs
from ctxdu.io.parsing import kind_of, parse_json, parse_json_lines
from ctxdu.io.yaml_data import parse_yaml, split_front_matter
from ctxdu.model.text import normal_key, one_line
from ctxdu.pruning.data import as_text
from ctxdu.pruning.plans import PlanEntry, plan_from_data, plan_from_markdown, step_from_data
from ctxdu.pruning.results import Result, headed, is_step_result, named_value, step_result
from ctxdu.pruning.sections import LABEL_WIDTH, section_label
from ctxdu.pruning.skills import Skill, is_skill_file, read_skills, skill_from_data
from ctxdu.sources.settings import Fields
from ctxdu.text.markdown import sections

DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".yaml", ".yml")
_LOG_ENTRY = re.compile(r"\n(?=\S)")


@dataclass(frozen=True)
class ContentReader:
    """Reads each component that a context file lists, and gathers the warnings."""

    fields: Fields
    base: Path
    warnings: list[str] = field(default_factory=list)

    def skills(self) -> Iterator[Skill]:
        for entry in self._entries("skill_index"):
            if not isinstance(entry, Path):
                yield from self._inline_skills(entry)
            elif entry.suffix.lower() in DATA_SUFFIXES:
                data = read_data(entry)
                for listed in data if isinstance(data, list) else [data]:
                    yield from self._inline_skills(listed)
            elif not (found := list(read_skills(entry, self.base, self.warnings))):
                self.warnings.append(f"skill_index: no SKILL.md below {entry}")
            else:
                yield from found

    def _inline_skills(self, entry: Any) -> Iterator[Skill]:
        if isinstance(entry, dict):
            is_index = entry is self.fields.values["skill_index"]
            names = [entry[key] for key in ("skill_id", "id", "name") if key in entry]
            if names and not is_index:
                yield skill_from_data(as_text(names[0]), entry)
            else:
                yield from (skill_from_data(name, value) for name, value in entry.items())
        elif isinstance(entry, str):
            name, _, description = entry.partition(": ")
            yield Skill(name, description)
        elif entry is not None:
            raise self.fields.error("skill_index", f"expected a skill, not {kind_of(entry)}")

    def plan(self) -> Iterator[PlanEntry]:
        for entry, origin in self._documents("plan"):
            if not origin and entry is not self.fields.values["plan"]:
                yield step_from_data(entry)
            elif isinstance(entry, dict | list):
                yield from plan_from_data(entry, origin)
            elif entry is not None:
                yield from plan_from_markdown(as_text(entry), origin)

    def results(self) -> Iterator[Result]:
        for entry, origin in self._documents("working_memory"):
            if origin and isinstance(entry, str):
                yield from log_entries(entry, origin)
            elif entry is self.fields.values["working_memory"]:
                yield from (named_value(name, value) for name, value in entry.items())
            elif origin and isinstance(entry, dict) and not is_step_result(entry):
                yield from (named_value(name, value, origin) for name, value in entry.items())
            else:
                listed = entry if origin and isinstance(entry, list) else [entry]
                yield from (listed_result(one, origin) for one in listed if one is not None)

    def skill(self) -> tuple[str, str]:
        """The instructions, and the file that they came from."""
        texts = []
        origin = ""
        for entry in self._entries("skill"):
            if isinstance(entry, Path):
                found = filter(is_skill_file, self._below(entry)) if entry.is_dir() else [entry]
                if (path := next(iter(found), None)) is None:
                    raise self.fields.error("skill", f"no SKILL.md below {entry}")
                origin = files.shown(path, self.base)
                texts.append(files.read_text(path))
                if problem := split_front_matter(texts[-1], origin).problem:
                    self.warnings.append(str(problem))
            else:
                is_text = isinstance(entry, dict) and list(entry) == ["text"]
                texts.append(as_text(entry["text"] if is_text else entry))
        return "\n\n".join(texts), origin if len(texts) == 1 else ""

    def inputs(self) -> Iterator[Result]:
        for number, (entry, origin) in enumerate(self._documents("input"), start=1):
            if isinstance(entry, dict):
                yield from (named_value(name, value, origin) for name, value in entry.items())
            else:
                name = origin or str(number)
                yield Result(name=name, head=f"- {name}:\n", body=entry, origin=origin)

    def _entries(self, key: str) -> Iterator[Any]:
        """Each inline entry, or the Path of each file or folder that is named."""
        value = self.fields.values.get(key)
        if isinstance(value, str):
            yield from self._paths(key, value)
        elif isinstance(value, dict):
            yield value
        elif isinstance(value, list):
            for entry in value:
                if not isinstance(entry, dict) or list(map(normal_key, entry)) != ["file"]:
                    yield entry
                elif isinstance(name := next(iter(entry.values())), str):
                    yield from self._paths(key, name)
                else:
                    raise self.fields.error(key, f"file: expected a path, not {kind_of(name)}")
        elif value is not None:
            raise self.fields.wrong_type(key, "a path, a list or a map")

    def _paths(self, key: str, pattern: str) -> list[Path]:
        if "\n" in pattern.strip() or "\0" in pattern or not pattern.strip():
            raise self.fields.error(key, "bare text is read as a path; put inline text in a list")
        matches = globs.expand(pattern.strip(), self.base)
        paths = matches.paths
        self.warnings.extend(f"{key}: {pattern} {note}" for note in matches.notes)
        if not paths:
            self.warnings.append(f"{key}: nothing matches {pattern}")
        elif not (files.is_file(paths[0]) or files.is_folder(paths[0])):
            hint = "; inline text goes in a list" if " " in pattern else ""
            cause = f"{one_line(str(paths[0]), 200)}: no such file or folder{hint}"
            raise self.fields.error(key, cause)
        return paths

    def _below(self, folder: Path) -> list[Path]:
        found = globs.files_below(folder, self.base)
        self.warnings.extend(f"{files.shown(folder, self.base)} {note}" for note in found.notes)
        return found.paths

    def _documents(self, key: str) -> Iterator[tuple[Any, str]]:
        """Each entry with its origin, which is empty for what is inline. Files are read."""
        for entry in self._entries(key):
            if not isinstance(entry, Path):
                yield entry, ""
                continue
            for path in self._below(entry) if entry.is_dir() else [entry]:
                if path == entry or not path.name.startswith("."):
                    yield read_data(path), files.shown(path, self.base)


def read_data(path: Path) -> Any:
    """What a data file holds, or the text of any other file."""
    text = files.read_text(path)
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        return parse_json_lines(text, path, unique_keys=True)
    if suffix == ".json":
        return parse_json(text, path, unique_keys=True)
    return parse_yaml(text, path) if suffix in DATA_SUFFIXES else text


def listed_result(entry: Any, origin: str) -> Result:
    if is_step_result(entry):
        return step_result(entry, origin=origin)
    if isinstance(entry, dict) and len(entry) == 1:
        return named_value(*next(iter(entry.items())), origin=origin)
    return headed(one_line(as_text(entry), LABEL_WIDTH), "- ", entry, origin)


def log_entries(text: str, origin: str) -> Iterator[Result]:
    """A progress log's entries: its sections, or with at most one heading, its outer lines."""
    found = sections(text)
    if sum(bool(section.level) for section in found) > 1 or "```" in text:
        for section in found:
            whole = section.text.strip("\n")
            head, newline, body = whole.partition("\n") if section.level else ("", "", whole)
            place = f"{origin}:{section.line}"
            yield Result(name=section_label(section), head=head + newline, body=body, origin=place)
        return
    line = 1
    for entry in _LOG_ENTRY.split(text):
        if entry.strip():
            name = one_line(entry.lstrip("#-*+ \n"), LABEL_WIDTH)
            yield Result(name=name, head="", body=entry.strip("\n"), origin=f"{origin}:{line}")
        line += entry.count("\n") + 1


class InlineReader(ContentReader):
    """For content that a program passed in, where no text ever names a file."""

    def _entries(self, key: str) -> Iterator[Any]:
        value = self.fields.values.get(key)
        if isinstance(value, list):
            yield from value
        elif isinstance(value, dict):
            yield value
        elif value is not None:
            raise self.fields.wrong_type(key, "a list or a map")

"""YAML and front matter, read so that ids, versions and `no` stay as they were typed."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ctxdu.io.files import MEGABYTE
from ctxdu.io.parsing import MAX_NESTING, TOO_DEEP, LocatedMap, unfenced
from ctxdu.io.values import as_list
from ctxdu.model.errors import InputError
from ctxdu.model.text import normal_key

if TYPE_CHECKING:
    import yaml

MAX_YAML_EXPANSION = 8 * MEGABYTE
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?")
# YAML refuses control characters, but logs pasted into it hold them. Private-use ones stand in.
_FORBIDDEN, _STAND_INS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"), 0x10FF00
_STAND_IN = re.compile("[\U0010ff00-\U0010ff9f]")
_ODD_SPACE = re.compile(r"(?<![ \u00a0])[ \u00a0]++$|(?<=\w:)\u00a0", re.M)
_INDENT = re.compile(r"^[ \t]+", re.M)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
_FIELD = re.compile(r"^([A-Za-z][\w-]*):[ \t]*(.*(?:\n[ \t]+.*)*)", re.M)


def parse_yaml(text: str, name: object) -> Any:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    text = _FORBIDDEN.sub(lambda match: chr(_STAND_INS + ord(match[0])), unfenced(text))
    text = _ODD_SPACE.sub(lambda spaces: " " * len(spaces[0]), text)
    try:
        try:
            root = yaml.compose(text, loader)
        except yaml.MarkedYAMLError:
            # YAML forbids indenting with tabs, but what the writer meant is plain.
            root = yaml.compose(_INDENT.sub(lambda m: m[0].replace("\t", "  "), text), loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        cause = TOO_DEEP if "nest" in str(error.problem) else f"invalid YAML: {error.problem}"
        raise InputError(name, cause, mark.line + 1 if mark else None) from error
    except RecursionError as error:
        raise InputError(name, TOO_DEEP) from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(name, f"invalid YAML: {str(error).splitlines()[0]}") from error
    return None if root is None else _Builder(name, len(text) + MAX_YAML_EXPANSION).build(root, 0)


@dataclass
class _Builder:
    name: object
    allowance: int

    def build(self, node: "yaml.Node", depth: int) -> Any:
        line = node.start_mark.line + 1
        is_scalar = isinstance(node.value, str)
        self.allowance -= len(node.value) if is_scalar else 0
        self.allowance -= 16 if getattr(node, "built", False) else 0
        node.built = True  # type: ignore[attr-defined]
        if self.allowance < 0:
            raise InputError(self.name, "its YAML aliases expand past the limit", line)
        if depth > MAX_NESTING:
            raise InputError(self.name, TOO_DEEP, line)
        if is_scalar:
            text = _restored(node.value)
            return text if getattr(node, "style", None) else _scalar(text)
        if getattr(node, "id", None) == "sequence":
            return [self.build(child, depth + 1) for child in node.value]
        return self._build_map(node, depth + 1)

    def _build_map(self, node: "yaml.Node", depth: int) -> LocatedMap:
        built = LocatedMap()
        for key_node, value_node in node.value:
            key, line = key_node.value, key_node.start_mark.line + 1
            if not isinstance(key, str):
                raise InputError(self.name, "a key must be text, not a list or map", line)
            key = _restored(key)
            if key in built.lines:
                raise InputError(self.name, f"{key!r} is also set on line {built.lines[key]}", line)
            value = self.build(value_node, depth)
            merged = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(other, dict) for other in merged):
                for other in merged:
                    built.update({k: v for k, v in other.items() if k not in built})
            else:
                built[key], built.lines[key] = value, line
        return built


def _restored(text: str) -> str:
    if text.isascii():
        return text
    return _STAND_IN.sub(lambda match: chr(ord(match[0]) - _STAND_INS), text)


def _scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if match := _NUMBER.fullmatch(text):
        number = float(text) if match[1] else int(text)
        if str(number) == text:
            return number
    return text


@dataclass(frozen=True)
class FrontMatter:
    """A document's fields, with keys in lower case and underscores, and the text after them."""

    fields: dict[str, Any]
    body: str
    problem: InputError | None = None

    def text(self, key: str) -> str:
        """A field as one line; empty if it is not set."""
        parts = as_list(self.fields.get(key))
        return " ".join(", ".join(map(str, parts)).split())


def split_front_matter(text: str, name: object) -> FrontMatter:
    """Never fails: invalid YAML is read line by line, and the problem is kept for a warning."""
    match = _FRONT_MATTER.match(text)
    if match is None:
        if text.lstrip().startswith("---\n"):
            problem = InputError(name, "the front matter has no closing ---", 1)
            return FrontMatter(_fields_by_line(text.strip().split("\n\n")[0]), text, problem)
        return FrontMatter({}, text)
    body = text[match.end() :]
    try:
        fields = parse_yaml("\n" * text.count("\n", 0, match.start(1)) + match[1], name) or {}
        if not isinstance(fields, dict):
            raise InputError(name, "the front matter is not a map of keys to values", 1)
    except InputError as problem:
        return FrontMatter(_fields_by_line(match[1]), body, problem)
    return FrontMatter({normal_key(key): value for key, value in fields.items()}, body)


def _fields_by_line(text: str) -> dict[str, Any]:
    return {
        normal_key(key): _scalar(_unquoted(value.lstrip("|>").strip()))
        for key, value in _FIELD.findall(text)
    }


def _unquoted(value: str) -> str:
    """A closing quote with no opening one belongs to the text."""
    return value[1:].removesuffix(value[0]) if value.startswith(("'", '"')) else value

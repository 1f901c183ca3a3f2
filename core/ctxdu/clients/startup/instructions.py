"""Instruction files: their comments, their `@path` imports, and why an import loads nothing."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ctxdu.clients.startup.rules import Loaded
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.text.markdown import blocks, split_lines

# Anything else that names no file is taken for a mention or a package, such as @aws/nx-plugin.
_MEANT_AS_A_FILE = re.compile(r"(?:\.{1,2}|~)?/.+|.+\.(?:mdx?|txt|json|ya?ml|toml|rst)", re.I)
_CLOSING_PUNCTUATION = re.compile(r"[\W_]{1,9}$")
# Where a writer may have meant a path to end. The dot of ".md" is no such place.
_POSSIBLE_END = re.compile(r"(?<=[^\s/])(?=[^\w./-]|[._-](?![^\W_])|$)")
_LONGEST_PATH = 200  # Characters. Chosen to bound the search for the path that was meant.
_COMMENT = re.compile(r"<!--.*?(?:(?P<end>-->)[ \t]*\n?|\Z)", re.S)


@dataclass(frozen=True, kw_only=True)
class AtSign:
    """An @ in prose."""

    line: int
    name: str
    """The path that the client takes. Empty if it sees no import here."""
    rest: str
    """All that follows the @ on its line."""


@dataclass(frozen=True, kw_only=True)
class ImportRules:
    mentions: Callable[[Loaded], Iterator[AtSign]]
    most_hops: int
    depth_is_a_cap: bool = False
    remedy_for_a_space: str
    remedy_for_outside: str = "Copy the file into the project."
    closing_punctuation: str = ""
    """What it drops from the end of a path that names no file."""
    follows_links: bool = False
    """A link counts as being where it leads."""
    as_sent: Callable[[Loaded], Loaded] = lambda loaded: loaded


def with_imports(
    site: Site, top: Loaded, rules: ImportRules, within: Path | None = None
) -> list[Loaded]:
    """The file and all that it imports, nearest first. A cycle or a second mention adds nothing.

    `within` is for a client that refuses to import from outside one folder.
    """
    found = [(top, 0)]
    for importer, hops in found:  # It grows as imports are found.
        for mention in rules.mentions(importer):
            path = _path_of(importer, mention.name)
            if not site.has(path):
                path = _path_of(importer, mention.name.rstrip(rules.closing_punctuation))
            lose = partial(site.lose, path=importer.path, line=mention.line)
            if not mention.name or not site.has(path):
                _explain(site, importer, mention, rules)
                continue
            if site.is_claimed(path):
                continue
            text = site.read(path, skips_binary=True) or ""
            place = Path(os.path.realpath(path)) if rules.follows_links else path
            if within and not place.is_relative_to(within):
                message = f"@{mention.name} is not loaded: it is outside the project"
                remedy = rules.remedy_for_outside
                lose("import-outside", message=message, remedy=remedy, text=text, missed_file=path)
            elif text and hops == rules.most_hops:
                lose(
                    "import-too-deep",
                    message=f"@{mention.name} is over {rules.most_hops} imports deep",
                    remedy="Import it from nearer the top.",
                    text=text,
                    missed_file=path,
                    breaks_cap=rules.depth_is_a_cap,
                )
            elif site.claim(path) and text:
                note = f"imported by {site.shown(importer.path)}"
                inner = replace(importer, path=path, text=text, first_line=1, note=note)
                found.append((rules.as_sent(inner), hops + 1))
    return [loaded for loaded, _ in found]


def _explain(site: Site, importer: Loaded, mention: AtSign, rules: ImportRules) -> None:
    """Reports an @ that loaded nothing, if a file was meant."""
    lose = partial(site.lose, path=importer.path, line=mention.line)
    for meant in _possible_names(mention):
        path = _path_of(importer, meant)
        if not site.has(path):
            continue
        if " " in meant and " " not in mention.name:
            code, cause = "import-space", "an import ends at the first space"
            remedy = rules.remedy_for_a_space
        else:
            code, cause = "import-punctuation", "punctuation touches it"
            remedy = "Leave a space on each side of it, or put it on a line of its own."
        text = site.read(path, skips_binary=True) or ""
        message = f"@{meant} is not loaded: {cause}"
        lose(code, message=message, remedy=remedy, text=text, missed_file=path)
        return
    name = _CLOSING_PUNCTUATION.sub("", mention.name)
    path = _path_of(importer, name)
    if site.counts(path) and not files.is_folder(path) and _MEANT_AS_A_FILE.fullmatch(name):
        remedy = "Correct the path, which starts from this file, or put it in backticks."
        lose("broken-import", message=f"@{name} names no file", remedy=remedy)


def _path_of(importer: Loaded, name: str) -> Path:
    return Path(os.path.normpath(files.joined(importer.path.parent, name)))


def _possible_names(mention: AtSign) -> list[str]:
    """The paths that the writer may have meant, the shortest first."""
    rest = mention.rest[:_LONGEST_PATH].lstrip("\"'").replace("\\ ", " ")
    return [rest[: end.start()] for end in _POSSIBLE_END.finditer(rest)]


def without_comments(text: str) -> tuple[str, list[int]]:
    """The text less its block comments, and the line (from 0) that each line left came from.

    Comments in code and within a line stay.
    """
    lines = split_lines(text)
    if "<!--" not in text:
        return text, list(range(len(lines)))
    for block in blocks(text):
        if block.kind == "html_block":
            lines[block.start : block.end] = _emptied(lines[block.start : block.end])
    origins = []
    starts_a_line = True
    for number, line in enumerate(lines):
        if line and starts_a_line:
            origins.append(number)
        if line:
            starts_a_line = line.endswith("\n")
    return "".join(lines), origins


def _emptied(lines: list[str]) -> list[str]:
    """As many strings as were given, each with what is left of its line."""
    html = "".join(lines)
    kept = list(html)
    for comment in _COMMENT.finditer(html):
        if comment["end"]:
            kept[comment.start() : comment.end()] = [""] * len(comment[0])
    left = []
    start = 0
    for line in lines:
        left.append("".join(kept[start : start + len(line)]))
        start += len(line)
    return left

"""Where Claude Code sees an `@path` import."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from ctxdu.clients.startup.imports import AtSign, ImportRules
from ctxdu.clients.startup.loaded import Loaded

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_AT_SIGN = re.compile(r"(?<![\w/@])@")
# After white space, and up to white space or a #fragment. Any punctuation is part of the path.
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")
_COMMENT = re.compile(r"<!--.*?(?:(?P<end>-->)|\Z)", re.S)


def _blanked(comment: re.Match[str]) -> str:
    return "\n" * comment[0].count("\n") if comment["end"] else comment[0]


def _mentions(loaded: Loaded) -> Iterator[AtSign]:
    if "@" not in loaded.text:
        return
    for offset, run in _runs_of_prose(loaded.text):
        for sign in _AT_SIGN.finditer(run):
            seen = _IMPORT.match(run, sign.start())
            name = seen[1].replace("\\ ", " ") if seen else ""
            yield AtSign(line=loaded.first_line + offset, name=name, rest=run[sign.end() :])


def _runs_of_prose(text: str) -> Iterator[tuple[int, str]]:
    """Each with its line, from 0. The client parses Markdown first, so `**@a.md**` does load."""
    without_escaped_signs = text.replace("\\@", "")
    for block in _parser().parse(without_escaped_signs):
        line = block.map[0] if block.map else 0
        if block.type == "html_block":
            visible = _COMMENT.sub(_blanked, block.content)
            yield from enumerate(visible.split("\n"), line)
        for token in block.children or ():
            if token.type == "text":
                yield line, token.content
            elif token.type in ("softbreak", "hardbreak"):
                line += 1


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


IMPORT_RULES = ImportRules(
    mentions=_mentions,
    most_hops=4,  # Claude Code's own limit on imports within imports.
    remedy_for_a_space="Rename the file, or put a backslash before each space and use no quotes.",
)

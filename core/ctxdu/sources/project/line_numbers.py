"""Where each line of a loaded text stands in its file, since masking and comments remove lines."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.secrets import MASK
from ctxdu.model.errors import InputError
from ctxdu.shorten.markdown import blocks, split_lines

_COMMENT = re.compile(r"<!--.*?(?:(?P<end>-->)[ \t]*\n?|\Z)", re.S)


def real_numbering(path: Path) -> Callable[[int], int]:
    """Turns a line of the text as read into the file's line. A masked key is several lines."""
    try:
        read = files.read_text(path) if files.is_file(path) else ""
        if MASK not in read:
            return int
        with files.filtering(str):
            real = files.read_text(path)
    except InputError:
        return int
    runs = SequenceMatcher(None, read.split("\n"), real.split("\n"), autojunk=False).get_opcodes()

    def real_line(line: int) -> int:
        for _, start, end, real_start, _ in runs:
            if start < line <= end:
                return line - start + real_start
        return line

    return real_line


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

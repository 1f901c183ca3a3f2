"""Where each line of a loaded text stands in its file, since comments remove lines."""

import re

from ctxdu.shorten.markdown import blocks, split_lines

_COMMENT = re.compile(r"<!--.*?(?:(?P<end>-->)[ \t]*\n?|\Z)", re.S)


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

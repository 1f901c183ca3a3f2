"""The paragraphs of a loaded section, each with the lines of the file that hold it."""

import re
from collections.abc import Iterator
from itertools import groupby

from ctxdu.model import Item
from ctxdu.model.review import FilePassage
from ctxdu.shorten.markdown import split_lines
from ctxdu.shorten.text import fence_after

_HEADING = re.compile(r" {0,3}#{1,6} ")


def paragraphs(section: Item) -> Iterator[FilePassage]:
    """A block of code is never split, since half of one cannot be deleted."""
    assert section.location is not None
    lines = split_lines(section.text)
    rows = zip(_are_content(lines), lines, section.location.lines, strict=True)
    for is_content, group in groupby(rows, key=lambda row: row[0]):
        if is_content:
            _, texts, numbers = zip(*group, strict=True)
            yield FilePassage(text="".join(texts).strip(), lines=numbers)


def _are_content(lines: list[str]) -> Iterator[bool]:
    fence = None
    for line in lines:
        is_break = not line.strip() or _HEADING.match(line)
        yield fence is not None or not is_break
        fence = fence_after(line.removesuffix("\n"), fence)

"""Names what was pasted into a message, so that the words around it have room."""

import re
from itertools import groupby

from ctxdu.model.text import one_line

_BLOCK = re.compile(r"^```.*?(?:^```|\Z)|^\{$.*?(?:^\}|\Z)", re.M | re.S)
_LISTED = re.compile(r" {0,4}(?:[-*•#]+|\d+[.)]) +\S")
_LONGEST_QUOTED_BLOCK = 160
# Chosen: a few odd lines are paths or values that the request needs, and prose is mostly letters.
_FEWEST_LINES_OF_OUTPUT = 8
_SHARE_OF_LETTERS = 0.8


def without_pastes(text: str) -> str:
    def named(block: re.Match[str]) -> str:
        return block[0] if len(block[0]) <= _LONGEST_QUOTED_BLOCK else "[pasted text]"

    kept = []
    for is_prose, run in groupby(_BLOCK.sub(named, text).split("\n"), key=_is_prose):
        lines = list(run)
        filled = [line for line in lines if line.strip()]
        if is_prose or len(filled) < _FEWEST_LINES_OF_OUTPUT:
            kept += lines
        else:
            kept.append(f"[pasted output, from: {one_line(filled[0], 60)}]")
    return "\n".join(kept)


def _is_prose(line: str) -> bool:
    if _LISTED.match(line):
        return True
    if not line.lstrip("*")[:1].isalpha():
        return False
    marks = "".join(line.split())
    return sum(map(str.isalpha, marks)) >= _SHARE_OF_LETTERS * len(marks)

"""Keeps what is behind the work from passing as its present state."""

import re
from itertools import dropwhile

from ctxdu.model import Context
from ctxdu.model.text import one_line
from ctxdu.model.work import Statement
from ctxdu.shorten.markdown import blocks, split_lines

_LONGEST_OUTLINE = 500
_SKILL_FOLDER = re.compile(r"Base directory for this skill: (.+)")


def has_no_reply_yet(request: Statement | None, window: Context) -> bool:
    """False if the window does not show it."""
    if request is None:
        return False
    said = (item for item in window.items() if item.role in ("request", "reply"))
    since = list(dropwhile(lambda item: item.id != request.item, said))
    return bool(since) and not any(item.role == "reply" for item in since)


def description_of(document: str) -> str:
    """Where a skill can be read again, or else the headings of a plan."""
    if folder := _SKILL_FOLDER.match(document):
        return f"If you need it, it is in {folder[1]}"
    lines = split_lines(document)
    headings = [
        lines[one.start].strip("#* \n") for one in blocks(document) if one.kind == "heading"
    ]
    if not headings:
        return f'It began: "{one_line(document, _LONGEST_OUTLINE // 2)}"'
    return f"Its headings were: {one_line('; '.join(headings), _LONGEST_OUTLINE)}"

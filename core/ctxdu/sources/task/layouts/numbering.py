"""Numbered checkboxes, such as `1. [ ] Title`, whose id is their place in the list."""

import re
from collections.abc import Sequence

from ctxdu.items.checkboxes import BOX

NUMBERED_ID = r"\d{1,4}[a-z]?(?:[.-]\d{1,4}[a-z]?)*"
_NUMBERED_BOX = re.compile(
    rf"(?P<indent>\s*)(?:[-*+] )?(?P<number>{NUMBERED_ID})[.)]?\s+"
    rf"(?P<box>{BOX}(?:\\?\*(?=\s))?)\s*(?P<title>.*)"
)
_BULLET_BOX = re.compile(rf"(?P<indent>\s*)[-*+] {BOX}(?:\\?\*)?\s*\**(?P<id>{NUMBERED_ID}\b)?")
_HEADING = re.compile(rf"#+\s+(?:(?P<id>{NUMBERED_ID})[.:)]?\s)?")
# A bare number does not count: "404 page" is a title.
_OWN_ID = re.compile(r"[*\[]*(?:T-?\d+|\d+[a-z]?[.-]\d+)")


def parent_of(id: str) -> str:
    """1.2 and 1-2 are both below 1. Empty for an id at the top."""
    return id[: max(0, id.rfind("."), id.rfind("-"))]


def as_bullets(lines: Sequence[str]) -> list[str]:
    """The same lines, with each numbered checkbox that is a task written `- [ ] id Title`."""
    taken = {box["id"] for line in lines if (box := _BULLET_BOX.match(line)) and box["id"]}
    rewritten = list(lines)
    enclosing: list[tuple[int, str]] = []  # The indent and id of each box that is still open.
    heading = ""
    is_first_below_heading = False
    for index, line in enumerate(lines):
        if match := _HEADING.match(line):
            heading = match["id"] or ""
            is_first_below_heading = True
            enclosing.clear()
        numbered = _NUMBERED_BOX.match(line)
        if (box := numbered or _BULLET_BOX.match(line)) is None:
            continue
        indent = len(box["indent"])
        enclosing = [outer for outer in enclosing if outer[0] < indent]
        id = ""
        if numbered and _OWN_ID.match(box["title"]):
            rewritten[index] = f"{box['indent']}- {box['box']} {box['title']}"
        # Steps that are numbered inside another kind of task are only its detail.
        elif numbered and all(outer_id for _, outer_id in enclosing):
            if is_first_below_heading and box["number"] != "1":
                heading = ""  # The numbers run on from the heading before.
            id = _free_id(box["number"], enclosing[-1][1] if enclosing else heading, taken)
            taken.add(id)
            rewritten[index] = f"{box['indent']}- {box['box']} {id} {box['title']}"
        is_first_below_heading = False
        enclosing.append((indent, id))
    return rewritten


def _free_id(written: str, parent: str, taken: set[str]) -> str:
    """Lists that restart, or that number every item 1, run on."""
    if not written.isdigit():
        return written
    prefix = f"{parent}." if parent else ""
    number = int(written)
    while f"{prefix}{number}" in taken:
        number += 1
    return f"{prefix}{number}"

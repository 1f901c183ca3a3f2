"""Splits a client's listing of skills into an entry for each."""

import re
from collections.abc import Iterator

from ctxdu.clients.events import Entry

CUT_NOTE, OMITTED_NOTE = "description cut by the client", "description left out by the client"
_ENTRY_START = re.compile(
    r"^(?=- (?:[\w:./@-]+(?: \([^)\n]*\))?(?:: |:?$))|### How to use|</)", re.M
)
_HEADING = re.compile(r"^### (.*)", re.M)
_NAME = re.compile(r"- (\S+?)(?: \([^)\n]*\))?(?:: (.*)|:?\s*)", re.S)
_LOCATION = re.compile(r"\((?:file|[\w ]{1,40} resource): [^\n]{0,1000}\)\s*$")


def skill_entries(id: str, listing: str) -> Iterator[Entry]:
    for part in _parts(listing):
        if match := _NAME.fullmatch(part):
            description = _LOCATION.sub("", match[2] or "").strip()
            yield Entry(
                id=match[1], kind="skill", text=part, label=match[1], note=_note_on(description)
            )
        else:
            yield Entry(id=id, kind="instructions", text=part, label="How to use skills")


def _parts(listing: str) -> list[str]:
    """The bullets under "How to use" look like skills, but belong to that section."""
    parts: list[str] = []
    in_guide = False
    for part in filter(str.strip, _ENTRY_START.split(listing)):
        if in_guide and part.startswith("- "):
            parts[-1] += part
        else:
            parts.append(part)
        if headings := _HEADING.findall(part):
            in_guide = headings[-1].startswith("How to use")
    return parts


def _note_on(description: str) -> str:
    if not description:
        return OMITTED_NOTE
    return CUT_NOTE if description.endswith(("…", "...")) else ""

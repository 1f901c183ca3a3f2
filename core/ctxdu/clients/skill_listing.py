"""Splits a client's listing of skills into an entry for each."""

import re
from collections.abc import Iterator

from ctxdu.clients.events import Entry

CUT_NOTE, OMITTED_NOTE = "description cut by the client", "description left out by the client"
_ENTRY_START = re.compile(
    r"^(?=- (?:[\w:./@-]+(?: \([^)\n]*\))?(?:: |:?$))|### How to use|</)", re.M
)
_NAME = re.compile(r"- (\S+?)(?: \([^)\n]*\))?(?:: (.*)|:?\s*)", re.S)
_LOCATION = re.compile(r"\s*\((?:file|[\w ]+ resource): [^\n]*\)\s*$")


def skill_entries(id: str, listing: str) -> Iterator[Entry]:
    for part in filter(str.strip, _ENTRY_START.split(listing)):
        if match := _NAME.fullmatch(part):
            description = _LOCATION.sub("", match[2] or "").strip()
            is_cut = description.endswith(("…", "..."))
            note = CUT_NOTE if is_cut else "" if description else OMITTED_NOTE
            yield Entry(match[1], "skill", part, match[1], note=note)
        else:
            yield Entry(id, "instructions", part, "How to use skills")

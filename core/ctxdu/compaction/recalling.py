"""What the agent said along the way, which a fresh agent would have to find again."""

import re
from itertools import dropwhile

from ctxdu.model import Context, Item
from ctxdu.model.text import one_line
from ctxdu.model.work import Statement
from ctxdu.shorten.markdown import blocks, split_lines
from ctxdu.sources.transcript.work.replies import finding_in

# Chosen: more than these is a log, and no longer a help.
_MOST_NOTES = 10
_SHORTEST_NOTE = 30  # Characters. "I have enough context." reports nothing.
_LONGEST_OUTLINE = 500
_STRUCTURE = re.compile(r"\n *(?:[-*+#|>]+ |\d+[.)] |```)")
_SKILL_FOLDER = re.compile(r"Base directory for this skill: (.+)")


def replies_since(request: Statement | None, window: Context) -> list[Item]:
    """Oldest first. If a compaction took the request, all in the window came after it."""
    if request is None or request.item is None:
        return []
    said = [item for item in window.items() if item.role in ("request", "reply")]
    since = list(dropwhile(lambda item: item.id != request.item, said))
    return [item for item in since or said if item.role == "reply"]


def has_no_reply_yet(request: Statement | None, window: Context) -> bool:
    """False if the window does not show it."""
    is_in_window = request is not None and any(item.id == request.item for item in window.items())
    return is_in_window and not replies_since(request, window)


def progress_notes(replies: list[Item]) -> list[str]:
    """What the last of these report as found or done, without what they announce."""
    notes = (finding_in(_lead_of(reply.text), shortest=_SHORTEST_NOTE) for reply in replies)
    return list(dict.fromkeys(filter(None, notes)))[-_MOST_NOTES:]


def _lead_of(reply: str) -> str:
    """Up to its first list or heading. Without their frame, options would read as facts."""
    return _STRUCTURE.split(reply.strip(), maxsplit=1)[0]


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

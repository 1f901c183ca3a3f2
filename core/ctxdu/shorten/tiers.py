"""Cuts Markdown into pieces, and ranks them by how long each should survive."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

from ctxdu.model.text import ends_in_colon
from ctxdu.shorten import signals
from ctxdu.shorten.markdown import blocks, split_lines
from ctxdu.shorten.text import (
    SENTENCE_END,
    has_negation,
)

_REQUIREMENT = re.compile(
    r"\b(?i:must|shall|should|never|always|required|do not|don't)\b|\b(?:IMPORTANT|CRITICAL)\b"
    r"|^[ \t]*[-*+] \[[ ~]\]|^[^\w\n]{0,12}(?:FR|NFR|SC|AC|REQ)-\w"
    r"|\*\*Given\*\*|なければならない|必须",
    re.M,
)
_SETTLED = re.compile(r"\b(?:decided|decision:|agreed|root cause|caused by)", re.I)
_BAN = re.compile(r"^[#* ]*(?:avoid|never|do not|don'ts?|forbidden)\b(?:[^.]*)$", re.I)
_LISTED = re.compile(r"\s*(?:[-*+] |\d+[.)] |\||>|```|~~~)")
_TICKED = re.compile(r"\s*[-*+] \[[xX]\]")
_SHORT_LEAD_IN = 40  # Characters. So short a line before a list is its title.


class Tier(IntEnum):
    """How long a piece of a document survives."""

    EXPLANATION = 0
    LEAD = 1
    """A section's first paragraph, and its lists."""
    REQUIREMENT = 2
    HEADING = 3


def has_requirement(text: str) -> bool:
    """Decisions and causes bind the reader as requirements do."""
    return bool(_REQUIREMENT.search(text) or _SETTLED.search(text))


def ranked_pieces(text: str) -> list[tuple[str, Tier]]:
    """Slices that join up to `text` exactly."""
    return _with_lead_ins_raised(list(_pieces(text)))


def _pieces(text: str) -> Iterator[tuple[str, Tier]]:
    lines = split_lines(text)
    tops = [block for block in blocks(text) if block.kind == "heading" or block.depth == 0]
    if not tops:
        yield text, Tier.EXPLANATION
        return
    starts = [0, *(block.start for block in tops[1:]), len(lines)]
    awaiting_lead = True
    under_a_ban = False
    for block, (start, end) in zip(tops, pairwise(starts), strict=True):
        piece = "".join(lines[start:end])
        is_requirement = has_requirement(piece) and not _TICKED.match(piece)
        if block.kind == "list_item":
            is_requirement = is_requirement or (under_a_ban and not _TICKED.match(piece))
            is_requirement = is_requirement or signals.is_failure_report(piece.lstrip("-*+ "))
        else:
            under_a_ban = _BAN.search(piece.rstrip().rpartition("\n")[2]) is not None
        if block.kind == "heading":
            awaiting_lead = True
            yield piece, Tier.HEADING
        elif block.kind == "paragraph":
            tier = Tier.LEAD if awaiting_lead else Tier.EXPLANATION
            awaiting_lead = False
            yield from _sentences(piece, tier) if is_requirement else [(piece, tier)]
        elif block.kind in ("list_item", "blockquote") and is_requirement:
            yield piece, Tier.REQUIREMENT
        else:
            yield piece, Tier.LEAD if block.kind == "list_item" else Tier.EXPLANATION


def _with_lead_ins_raised(pieces: list[tuple[str, Tier]]) -> list[tuple[str, Tier]]:
    """What introduces a list, a table or a block lasts as long as any of it does."""
    raised = list(pieces)
    below = None
    for index, (piece, tier) in reversed(list(enumerate(pieces))):
        if _LISTED.match(piece):
            below = max(tier, below or tier)
        if below is not None and (not _LISTED.match(piece) or ends_in_colon(piece)):
            if ends_in_colon(piece) or has_negation(piece) or len(piece) < _SHORT_LEAD_IN:
                raised[index] = (piece, max(tier, below))
            if not _LISTED.match(piece):
                below = None
    return raised


def _sentences(paragraph: str, tier: Tier) -> Iterator[tuple[str, Tier]]:
    # A line that starts in lower case continues a wrapped sentence.
    breaks = re.finditer(rf"(?:{SENTENCE_END.pattern})\s*|\n(?![a-z\s])", paragraph, re.M)
    for start, end in pairwise(sorted({0, len(paragraph), *(match.end() for match in breaks)})):
        sentence = paragraph[start:end]
        yield sentence, Tier.REQUIREMENT if has_requirement(sentence) else tier

"""Which pieces of a conversation should outlast the rest, however old they get."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

from ctxdu.shorten.output import standout_lines
from ctxdu.shorten.signals import gives_a_cause, sets_a_rule
from ctxdu.sources.messages.piece import Piece

LASTING_GIST = 150
"""The tokens that are kept of a lasting piece, at the least."""
COMPANION_GIST = 40
"""The same for a piece that only stays because it goes with a lasting one."""
# Chosen: old lasting pieces must not crowd out the work in hand.
_MOST_FOR_LASTING = 0.3
_TOKENS_AROUND_A_TURN = 12
_LEAST_WORDS_OF_A_STATEMENT = 4
_MOST_CALLS_OF_A_ONE_OFF = 2

_STATES_A_CONCLUSION = re.compile(r"root.?cause|culprit|caused by|\bdeci(?:ded|sion)\b", re.I)
_ONLY_LOOKS = re.compile(
    r"get|search|list|read|find|fetch|query|look|check|view|grep|glob|show|output|^ls$", re.I
)


class Claim(IntEnum):
    """Higher claims are met first."""

    NONE = 0
    ASIDE = 1
    """A question of the user's, or an explanation by the agent."""
    ERROR = 2
    STATEMENT = 3
    """Something that the user told the agent."""
    DEED = 4
    """A one-off call that changed something. If it were forgotten, it might be made again."""
    CONCLUSION = 5
    RULE = 6


def granted_claims(pieces: Sequence[Piece], sizes: dict[str, int], room: int) -> dict[str, Claim]:
    """By id: the highest claims, as far as they fit in their part of the room."""
    repeats = Counter(piece.text for piece in pieces if piece.role == "user")
    calls = Counter(piece.name for piece in pieces if piece.kind == "call")
    claims = {piece.id: _claim(piece, repeats, calls) for piece in pieces}
    turn_sizes: Counter[str | None] = Counter()
    for piece in pieces:
        turn_sizes[piece.group] += min(sizes[piece.id], COMPANION_GIST)

    def precedence(position: int) -> tuple[int, int]:
        claim = claims[pieces[position].id]
        # What the user said early sets the terms. Anything else matters more the newer it is.
        return -claim, position if claim in (Claim.RULE, Claim.STATEMENT) else -position

    granted = {}
    allowance = room * _MOST_FOR_LASTING
    for position in sorted(range(len(pieces)), key=precedence):
        piece = pieces[position]
        cost = max(0, min(sizes[piece.id], LASTING_GIST) - COMPANION_GIST)
        if piece.group in turn_sizes and not piece.protected:
            cost += turn_sizes[piece.group] + _TOKENS_AROUND_A_TURN
        if claims[piece.id] and cost <= allowance:
            granted[piece.id] = claims[piece.id]
            allowance -= cost
            turn_sizes.pop(piece.group, 0)
    return granted


def _claim(piece: Piece, repeats: Counter[str], calls: Counter[str]) -> Claim:
    if piece.kind == "text" and piece.role == "user":
        return _claim_of_request(piece.text, is_repeated=repeats[piece.text] > 1)
    tool = piece.tool_use
    is_file = tool is not None and tool.works_on_files
    if piece.kind not in ("text", "result") or is_file:
        return Claim.NONE
    if _STATES_A_CONCLUSION.search(piece.text):
        return Claim.CONCLUSION
    if piece.kind == "text":
        explains = gives_a_cause(piece.text) or sets_a_rule(piece.text)
        return Claim.ASIDE if explains else Claim.NONE
    acts = tool is not None and tool.action == "other" and not _ONLY_LOOKS.search(tool.name)
    if acts and tool and calls[tool.name] <= _MOST_CALLS_OF_A_ONE_OFF:
        return Claim.DEED
    return Claim.ERROR if piece.failed or standout_lines(piece.text) else Claim.NONE


def _claim_of_request(text: str, *, is_repeated: bool) -> Claim:
    if sets_a_rule(text):
        return Claim.RULE
    if is_repeated:
        return Claim.NONE
    is_short = text.isascii() and len(text.split()) < _LEAST_WORDS_OF_A_STATEMENT
    return Claim.ASIDE if is_short or text.rstrip().endswith("?") else Claim.STATEMENT

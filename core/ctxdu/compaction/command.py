"""The `/compact` command: what to preserve and what to discard, on one line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ctxdu.model.text import well_formed

# A longer paste collapses into a placeholder in Claude Code.
LONGEST_COMMAND = 800
_MOST_ROOM_FOR_DISCARD = 170
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_QUOTES = str.maketrans({'"': "'", "`": "'", "\\": "/"})


@dataclass(frozen=True)
class Phrase:
    """One entry of a list. Its kind makes a noun phrase of it, even if the text is an order."""

    text: str
    kind: str = ""
    fallback: str = ""
    """A shorter wording, for when this one does not fit."""
    item: str | None = None
    """The id of the item that it came from."""
    call: int | None = None
    """The call that it came from, counted from 1."""

    def __str__(self) -> str:
        return f"{self.kind} '{clean(self.text)}'" if self.kind else clean(self.text)


@dataclass(frozen=True)
class Command:
    line: str
    left_out: tuple[Phrase, ...]
    follow_up: str = ""
    """What is preserved, as a message for a client whose command takes no text."""


def write_command(preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> Command:
    """Takes entries in order while they fit. One that does not is left out whole."""
    kept: tuple[list[Phrase], list[Phrase]] = ([], [])
    left_out = []

    def offer(phrases: Iterable[Phrase], into: list[Phrase], limit: int) -> None:
        def fits(phrase: Phrase) -> bool:
            return len(_line(*(part + [phrase] * (part is into) for part in kept))) <= limit

        for phrase in dict.fromkeys(phrase for phrase in phrases if clean(phrase.text)):
            if fits(phrase):
                into.append(phrase)
                continue
            left_out.append(phrase)
            if phrase.fallback and fits(shorter := replace(phrase, text=phrase.fallback)):
                into.append(shorter)

    # Discard keeps room for what was asked for by name, or else for its first entry.
    named = [phrase for phrase in discard if not phrase.kind] or discard[:1]
    reserved = min(_MOST_ROOM_FOR_DISCARD, max(0, len(_line([], named)) - len(_line([], []))))
    offer(preserve, kept[0], LONGEST_COMMAND - reserved)
    offer(discard, kept[1], LONGEST_COMMAND)
    follow_up = f"For reference, from before the compaction: {_joined(kept[0])}." if kept[0] else ""
    return Command(_line(*kept), tuple(left_out), follow_up)


def clean(text: str) -> str:
    """Text that is safe on one line between double quotes."""
    plain = _ESCAPES.sub(" ", well_formed(text)).translate(_QUOTES)
    return " ".join(plain.split()).rstrip(".;, ")


def _line(preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> str:
    kept = _joined(preserve) or "the current task and the decisions made"
    gone = _joined(discard) or "superseded output"
    return f'/compact focus="Preserve: {kept}. Discard: {gone}."'


def _joined(phrases: Sequence[Phrase]) -> str:
    parts: list[str] = []
    for before, phrase in zip([None, *phrases], phrases, strict=False):
        if phrase.kind and before and phrase.kind == before.kind:
            parts[-1] += f", '{clean(phrase.text)}'"
        else:
            parts.append(str(phrase))
    return "; ".join(parts)

"""The `/compact` command: what to preserve and what to discard, on one line.

An entry names a thing and never gives an order: the command stays in the context, and agents have
carried out an order in it a second time.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from typing import Literal

from ctxdu.compaction.quoting import shorten_message
from ctxdu.io.secrets import masked
from ctxdu.model.text import well_formed
from ctxdu.pruning.prose import GAP, largest

# A longer paste collapses into a placeholder in Claude Code.
LONGEST_COMMAND = 800
# Chosen: a message may be any length, but it should not refill the context that was just emptied.
LONGEST_FOLLOW_UP = 2000

_LINE_START = '/compact focus="'
_ROOM_FOR_DISCARD = 150
_SHORTEST_QUOTE = 50  # Characters. Chosen: fewer seldom say what a text is about.
_ALWAYS = "every instruction and decision of the user's"
_NOT_EXHAUSTIVE = "This list is not exhaustive, and is not a new request."
_FOLLOW_UP_LEAD = "Notes from before the compaction, for reference:"
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_QUOTES = str.maketrans({'"': "'", "`": "'", "\\": "/"})


class Claim(IntEnum):
    """The order in which entries get their room. Where they stand on the line is another matter."""

    VITAL = 0
    ASKED_FOR = 1
    USUAL = 2
    SPARE = 3
    """It gets only what is left once the others are quoted in full."""


@dataclass(frozen=True)
class Phrase:
    """An entry of the Preserve list or the Discard list."""

    text: str
    kind: str = ""
    """Makes a noun phrase of it, even if the text is an order. Empty for the user's own entry."""
    claim: Claim = Claim.ASKED_FOR
    fair_length: int | None = None
    """It may be cut, and takes more characters than this only after the others' turn."""
    keeps: Literal["ends", "end"] = "ends"
    fallback: str = ""
    """A shorter wording of a text that may not be cut."""
    class_name: str = ""
    """Stands for the entries of its class that have no room."""
    is_ticked: bool = True
    """False for one that is only offered."""
    item: str | None = None
    """The id of the item that it came from."""
    call: int | None = None

    def __str__(self) -> str:
        return f"{self.kind} '{clean(self.text)}'" if self.kind else clean(self.text)

    def within(self, length: int) -> str:
        whole = clean(self.text)
        if len(whole) <= length:
            return whole
        if self.keeps == "end":
            return f"{GAP} {whole[-length:].split(' ', 1)[-1]}"
        return clean(shorten_message(self.text, length, len))


@dataclass(frozen=True)
class Command:
    line: str
    left_out: tuple[Phrase, ...]
    """What has no room on the line, or is there only by the name of its class."""
    follow_up: str = ""
    """What is preserved, as a message for a client whose command takes no text."""
    left_out_of_follow_up: tuple[Phrase, ...] = ()


def clean(text: str) -> str:
    """Text that is safe on one line between double quotes."""
    line = " ".join(_ESCAPES.sub(" ", well_formed(text)).translate(_QUOTES).split()).rstrip(";, ")
    return line if line.endswith("...") else line.rstrip(".;, ")


def write_command(preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> Command:
    kept, gone, noted = _Wordings(preserve), _Wordings(discard), _Wordings(preserve)

    def line() -> str:
        sentences = [f"Preserve: {'; '.join([*kept.entries(), _ALWAYS])}.", _NOT_EXHAUSTIVE]
        if discarded := gone.entries():
            sentences.append(f"Discard: {'; '.join(discarded)}.")
        return f'{_LINE_START}{" ".join(sentences)}"'

    def follow_up() -> str:
        notes = "; ".join(noted.entries())
        return f"{_FOLLOW_UP_LEAD} {notes}. {_NOT_EXHAUSTIVE}" if notes else ""

    def at_most(length: int, text: Callable[[], str]) -> Callable[[], bool]:
        # Cutting and joining can form what looks like a secret, and its mask may be longer.
        return lambda: len(text()) <= length and len(masked(text())) <= length

    gone.fill(at_most(min(LONGEST_COMMAND, len(line()) + _ROOM_FOR_DISCARD), line), Claim.USUAL)
    kept.fill(at_most(LONGEST_COMMAND, line), Claim.SPARE)
    gone.fill(at_most(LONGEST_COMMAND, line), Claim.SPARE)
    noted.fill(at_most(LONGEST_FOLLOW_UP, follow_up), Claim.SPARE)
    return Command(
        line=line(),
        left_out=(*kept.left_out(), *gone.left_out()),
        follow_up=follow_up(),
        left_out_of_follow_up=noted.left_out(),
    )


def instructions_beside(typed: str, preserve: Sequence[Phrase]) -> str:
    """The Preserve list for a hook to add to what the user typed after `/compact`.

    A line that ctxdu wrote gets nothing, or what the user unticked in it would come back.
    """
    if _NOT_EXHAUSTIVE in typed:
        return ""
    said = f" {clean(typed)} "
    unsaid = [
        phrase
        for phrase in preserve
        if not re.search(rf"(?<!\w){re.escape(clean(phrase.text))}(?!\w)", said)
    ]
    return write_command(unsaid, ()).line.removeprefix(_LINE_START).removesuffix('"')


class _Wordings:
    """A list of phrases, and the wording that each has been given room for."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        ticked = (phrase for phrase in phrases if phrase.is_ticked and clean(phrase.text))
        self._phrases = list(dict.fromkeys(ticked))
        self._wordings: dict[Phrase, str] = {}

    def fill(self, fits: Callable[[], bool], down_to: Claim) -> None:
        by_claim = sorted(self._phrases, key=lambda phrase: phrase.claim)
        needed = [phrase for phrase in by_claim if phrase.claim < Claim.SPARE]
        self._admit(needed, fits)
        for phrase in needed:
            if phrase.fair_length and phrase in self._wordings:
                self._quote(phrase, LONGEST_FOLLOW_UP, fits)
        if down_to == Claim.SPARE:
            self._admit(by_claim[len(needed) :], fits)

    def left_out(self) -> tuple[Phrase, ...]:
        return tuple(phrase for phrase in self._phrases if phrase not in self._wordings)

    def entries(self) -> list[str]:
        entries = []
        for class_name, neighbours in groupby(self._phrases, key=lambda one: one.class_name):
            members = list(neighbours)
            worded = [phrase for phrase in members if phrase in self._wordings]
            for kind, alike in groupby(worded, key=lambda phrase: phrase.kind):
                texts = [self._wordings[phrase] for phrase in alike]
                entries += [f"{kind} " + ", ".join(f"'{one}'" for one in texts)] if kind else texts
            if class_name and len(worded) < len(members):
                entries.append(f"{class_name} ({len(members)})")
        return entries

    def _admit(self, phrases: Sequence[Phrase], fits: Callable[[], bool]) -> None:
        full: set[str] = set()
        for phrase in phrases:
            if phrase in self._wordings or phrase.class_name in full:
                continue
            if phrase.fair_length:
                self._quote(phrase, phrase.fair_length, fits)
            elif not self._take(phrase, clean(phrase.text), fits):
                self._take(phrase, clean(phrase.fallback), fits)
            if phrase.class_name and phrase not in self._wordings:
                full.add(phrase.class_name)

    def _quote(self, phrase: Phrase, most: int, fits: Callable[[], bool]) -> None:
        def takes(extra: int) -> bool:
            return self._take(phrase, phrase.within(_SHORTEST_QUOTE + extra), fits)

        if not takes(most - _SHORTEST_QUOTE):
            takes(largest(most - _SHORTEST_QUOTE, takes, guess=_SHORTEST_QUOTE))

    def _take(self, phrase: Phrase, wording: str, fits: Callable[[], bool]) -> bool:
        before = self._wordings
        self._wordings = before | {phrase: wording}
        if wording and fits():
            return True
        self._wordings = before
        return False

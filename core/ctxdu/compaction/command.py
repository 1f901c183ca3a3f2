"""The `/compact` command: what to preserve and what to discard, on one line."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from ctxdu.compaction.phrase import Phrase, clean
from ctxdu.io.secrets import masked

# A longer paste collapses into a placeholder in Claude Code.
LONGEST_COMMAND = 800
# Chosen: a message may be any length, but it should not refill the context that was just emptied.
LONGEST_FOLLOW_UP = 2000
_MOST_ROOM_FOR_DISCARD = 170
_LEAST_AFTER_GIVING_WAY = 70  # Chosen: about one plain sentence.

_WITH_NOTHING_KNOWN = "the current task and the decisions made"
_NOT_EXHAUSTIVE = "This list is not exhaustive, and is not a new request."
_FOLLOW_UP_LEAD = "Notes from before the compaction, for reference:"


@dataclass(frozen=True)
class Command:
    line: str
    left_out: tuple[Phrase, ...]
    """What has no room on the line, or is there only by the name of its class."""
    follow_up: str = ""
    """What is preserved, as a message for a client whose command takes no text."""
    left_out_of_follow_up: tuple[Phrase, ...] = ()


def write_command(preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> Command:
    """Both lists are in order of importance."""
    kept = _Wordings(preserve)
    gone = _Wordings(discard)

    def length() -> int:
        return _length_when_sent(_line(kept, gone))

    # Discards that were asked for by name get some room first. Suggested ones get what is left.
    asked_for = [phrase for phrase in gone.phrases if phrase.is_vital or not phrase.kind]
    limit = min(LONGEST_COMMAND, length() + _MOST_ROOM_FOR_DISCARD)
    gone.admit(asked_for, fits=lambda: length() <= limit)
    kept.fill(fits=lambda: length() <= LONGEST_COMMAND)
    gone.fill(fits=lambda: length() <= LONGEST_COMMAND)

    noted = _Wordings(preserve)
    noted.fill(fits=lambda: _length_when_sent(_follow_up(noted)) <= LONGEST_FOLLOW_UP)
    return Command(
        line=_line(kept, gone),
        left_out=(*kept.left_out(), *gone.left_out()),
        follow_up=_follow_up(noted),
        left_out_of_follow_up=noted.left_out(),
    )


def _length_when_sent(text: str) -> int:
    """Cutting and joining can form what looks like a secret, and its mask may be longer."""
    return max(len(text), len(masked(text)))


class _Wordings:
    """A list of phrases, and the wording that each has been given room for."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.phrases = list(dict.fromkeys(phrase for phrase in phrases if clean(phrase.text)))
        self._wordings: dict[Phrase, str] = {}
        self._repeats: set[Phrase] = set()

    def fill(self, fits: Callable[[], bool]) -> None:
        by_claim = sorted(self.phrases, key=lambda phrase: (not phrase.is_vital, bool(phrase.kind)))
        needed = [phrase for phrase in by_claim if not phrase.is_spare]
        self.admit(needed, fits)
        for phrase in needed:
            if self._leaves_its_class_unsaid(phrase):
                self._make_room_for(phrase, fits)
        self._say_once(needed)
        for phrase in needed:
            if phrase not in self._repeats:
                self._take_first_to_fit(phrase, _wordings_of(phrase), fits)
                self._say_once(needed)
        for phrase in by_claim:
            if phrase.is_spare:
                self.admit([phrase], fits)
                self._say_once(needed)

    def _say_once(self, phrases: Iterable[Phrase]) -> None:
        for phrase in phrases:
            if phrase not in self._repeats and self._is_already_said(phrase):
                self._wordings.pop(phrase, None)
                self._repeats.add(phrase)

    def admit(self, phrases: Iterable[Phrase], fits: Callable[[], bool]) -> None:
        """Gives each phrase in turn as much as its fair length."""
        for phrase in phrases:
            if self._is_already_said(phrase):
                self._repeats.add(phrase)
            else:
                self._take_first_to_fit(phrase, _fair_wordings_of(phrase), fits)

    def left_out(self) -> tuple[Phrase, ...]:
        said = self._wordings.keys() | self._repeats
        return tuple(phrase for phrase in self.phrases if phrase not in said)

    def text(self) -> str:
        entries = []
        for class_name, neighbours in groupby(self.phrases, key=lambda phrase: phrase.class_name):
            members = [phrase for phrase in neighbours if phrase not in self._repeats]
            worded = [phrase for phrase in members if phrase in self._wordings]
            entries += self._entries(worded)
            if class_name and len(worded) < len(members):
                entries.append(_stand_in(members))
        return "; ".join(entries)

    def _entries(self, phrases: Sequence[Phrase]) -> list[str]:
        """Neighbours of one kind share its name."""
        entries = []
        for kind, neighbours in groupby(phrases, key=lambda phrase: phrase.kind):
            wordings = [self._wordings[phrase] for phrase in neighbours]
            if kind:
                entries.append(f"{kind} " + ", ".join(f"'{wording}'" for wording in wordings))
            else:
                entries += wordings
        return entries

    def _leaves_its_class_unsaid(self, phrase: Phrase) -> bool:
        said = {other.class_name for other in self._wordings.keys() | self._repeats}
        is_barred = phrase.may_be_overridden and self._follows_a_gap(phrase)
        return bool(phrase.class_name) and phrase.class_name not in said and not is_barred

    def _make_room_for(self, phrase: Phrase, fits: Callable[[], bool]) -> None:
        """Shortens long entries, the least important first. If that is no help, nothing changes."""
        before = dict(self._wordings)
        self._wordings[phrase] = _wordings_of(phrase)[-1]
        for other in reversed(before):
            shorter = [one for one in _wordings_of(other) if len(one) < len(before[other])]
            for wording in shorter:
                if len(wording) >= _LEAST_AFTER_GIVING_WAY and not other.is_vital:
                    self._wordings[other] = wording
                    if fits():
                        return
        self._wordings = before

    def _follows_a_gap(self, phrase: Phrase) -> bool:
        earlier = self.phrases[: self.phrases.index(phrase)]
        unsaid = (other for other in earlier if other not in self._wordings)
        return any(other.class_name == phrase.class_name for other in unsaid)

    def _is_already_said(self, phrase: Phrase) -> bool:
        """As a constraint is, when the request that set it is quoted."""
        if not phrase.is_said_once:
            return False
        text = clean(phrase.text)
        return any(text in said for other, said in self._wordings.items() if other != phrase)

    def _take_first_to_fit(
        self, phrase: Phrase, wordings: Sequence[str], fits: Callable[[], bool]
    ) -> None:
        before = self._wordings.get(phrase)
        if phrase.may_be_overridden and self._follows_a_gap(phrase):
            return
        for wording in wordings:
            self._wordings[phrase] = wording
            if wording == before or fits():
                return
        if before is None:
            self._wordings.pop(phrase, None)
        else:
            self._wordings[phrase] = before


def _wordings_of(phrase: Phrase) -> list[str]:
    return [clean(wording) for wording in (phrase.text, *phrase.shorter)]


def _fair_wordings_of(phrase: Phrase) -> list[str]:
    wordings = _wordings_of(phrase)
    if phrase.fair_length is None:
        return wordings
    return [wording for wording in wordings if len(wording) <= phrase.fair_length] or wordings[-1:]


def _stand_in(members: Sequence[Phrase]) -> str:
    """A class name is written "singular|plural"."""
    singular, _, plural = members[0].class_name.partition("|")
    name = plural if plural and len(members) > 1 else singular
    return name.format(count=len(members))


def _line(kept: _Wordings, gone: _Wordings) -> str:
    sentences = [f"Preserve: {kept.text() or _WITH_NOTHING_KNOWN}.", _NOT_EXHAUSTIVE]
    if discarded := gone.text():
        sentences.append(f"Discard: {discarded}.")
    return f'/compact focus="{" ".join(sentences)}"'


def _follow_up(noted: _Wordings) -> str:
    notes = noted.text()
    return f"{_FOLLOW_UP_LEAD} {notes}. {_NOT_EXHAUSTIVE}" if notes else ""

"""What the user has made of the gate's lists. It outlives the dialog."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ctxdu.compaction.command import Claim, Phrase

PRESERVE = "Preserve"
DISCARD = "Discard"


@dataclass(kw_only=True)
class ListedPhrase:
    side: str
    phrase: Phrase
    is_ticked: bool = True
    is_by_user: bool = False
    replaces: Phrase | None = None
    """The suggestion that the user edited into this one."""

    def reword(self, text: str) -> None:
        self.replaces = self.replaces or self.phrase
        self.phrase = replace(self.phrase, text=text, fallback="", fair_length=None)
        self.is_by_user = True


@dataclass
class GateDraft:
    entries: list[ListedPhrase] = field(default_factory=list)
    preset_name: str = ""
    cursor: int = 0

    def ticked(self, side: str) -> list[Phrase]:
        ticked = (entry for entry in self.entries if entry.side == side and entry.is_ticked)
        return [replace(entry.phrase, is_ticked=True) for entry in ticked]

    def suggest(self, *, preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> None:
        """Replaces the suggestions. What the user ticked, unticked or wrote stays as it is.

        Phrases are compared by their words, since where they came from moves as a log grows.
        """
        old = self.entries
        ticks = {str(entry.phrase): entry.is_ticked for entry in old}
        edited = {str(entry.replaces) for entry in old if entry.replaces}
        self.entries = [
            ListedPhrase(
                side=side, phrase=phrase, is_ticked=ticks.get(str(phrase), phrase.is_ticked)
            )
            for side, phrases in ((PRESERVE, preserve), (DISCARD, discard))
            for phrase in phrases
            if str(phrase) not in edited
        ]
        for entry in reversed(old):
            if entry.is_by_user:
                self.add(entry)

    def add(self, entry: ListedPhrase) -> None:
        """First on its side, but behind what is always kept."""
        ahead = [other for other in self.entries if other.side == PRESERVE]
        if entry.side == PRESERVE:
            ahead = [other for other in ahead if other.phrase.claim is Claim.VITAL]
        self.entries.insert(len(ahead), entry)

"""The gate's two lists, Preserve and Discard, which the user ticks, edits and adds to."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from ctxdu.inspection.compacting import Phrase
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.widgets.lines import CursorList

PRESERVE = "Preserve"
DISCARD = "Discard"
_SIDE_WIDTH = 9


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
        self.phrase = Phrase(text, self.phrase.kind)
        self.is_by_user = True


class Checklist(CursorList):
    def __init__(self) -> None:
        super().__init__()
        self._entries: list[ListedPhrase] = []
        self._left_out: Sequence[Phrase] = ()

    @property
    def selected(self) -> ListedPhrase | None:
        return self._entries[self.cursor] if self.cursor < len(self._entries) else None

    def ticked(self, side: str) -> list[Phrase]:
        return [entry.phrase for entry in self._entries if entry.side == side and entry.is_ticked]

    def suggest(self, *, preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> None:
        """Replaces the suggestions. What the user unticked or wrote stays as it is."""
        old = self._entries
        unticked = {entry.phrase for entry in old if not entry.is_ticked}
        edited = {entry.replaces for entry in old}
        self._entries = [
            ListedPhrase(side=side, phrase=phrase, is_ticked=phrase not in unticked)
            for side, phrases in ((PRESERVE, preserve), (DISCARD, discard))
            for phrase in phrases
            if phrase not in edited
        ]
        for entry in old:
            if entry.is_by_user:
                self.add(entry)

    def add(self, entry: ListedPhrase) -> None:
        """First on its side, but behind the step in progress and the last edited file."""
        ahead = [other for other in self._entries if other.side == PRESERVE]
        if entry.side == PRESERVE:
            ahead = [other for other in ahead if other.phrase.is_vital]
        self._entries.insert(len(ahead), entry)

    def show(self, left_out: Sequence[Phrase]) -> None:
        """`left_out` are the ticked phrases that the command has no room for."""
        self._left_out = left_out
        self.redraw(len(self._entries))

    def draw(self, index: int) -> Text:
        entry = self._entries[index]
        palette = self.palette
        starts_side = index == 0 or self._entries[index - 1].side != entry.side
        side = entry.side if starts_side or index == self.cursor else ""
        side_colour = palette.good if entry.side == PRESERVE else palette.bad
        box = "[x] " if entry.is_ticked else "[ ] "
        is_left_out = entry.is_ticked and entry.phrase in self._left_out
        note = " (no room)" if is_left_out else ""
        room = self.line_width - 1 - _SIDE_WIDTH - len(box) - len(note)
        style = "" if entry.is_ticked and not is_left_out else palette.muted
        line = Text.assemble(
            (side.ljust(_SIDE_WIDTH), side_colour),
            box,
            (clipped(safe_line(str(entry.phrase)), room), style),
            (note, palette.warning),
        )
        return self.marked(index, line)

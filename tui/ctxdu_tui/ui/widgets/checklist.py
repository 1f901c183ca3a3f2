"""The gate's two lists, Preserve and Discard, with where each entry came from."""

from collections.abc import Sequence

from rich.text import Text

from ctxdu.compaction.command import Phrase
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.gate_draft import PRESERVE, GateDraft, ListedPhrase
from ctxdu_tui.ui.widgets.lines import CursorList

_SIDE_WIDTH = 9


class Checklist(CursorList):
    def __init__(self, draft: GateDraft) -> None:
        super().__init__()
        self._draft = draft
        self._left_out: set[str] = set()

    @property
    def selected(self) -> ListedPhrase | None:
        entries = self._draft.entries
        return entries[self.cursor] if self.cursor < len(entries) else None

    def show(self, left_out: Sequence[Phrase]) -> None:
        """`left_out` are the ticked phrases that the command has no room for."""
        self._left_out = set(map(str, left_out))
        self.redraw(len(self._draft.entries))

    def draw(self, index: int) -> Text:
        entries = self._draft.entries
        entry = entries[index]
        palette = self.palette
        starts_side = index == 0 or entries[index - 1].side != entry.side
        side = entry.side if starts_side or index == self.cursor else ""
        side_colour = palette.good if entry.side == PRESERVE else palette.bad
        box = "[x] " if entry.is_ticked else "[ ] "
        is_left_out = entry.is_ticked and str(entry.phrase) in self._left_out
        note = " (no room)" if is_left_out else ""
        origin = f" {_origin(entry)} "
        room = self.line_width - 1 - _SIDE_WIDTH - len(box) - len(note) - len(origin)
        kind = f"{safe_line(entry.phrase.kind).rstrip(',')}: " if entry.phrase.kind else ""
        style = "" if entry.is_ticked and not is_left_out else palette.muted
        words = Text(clipped(kind + safe_line(entry.phrase.text), room), style)
        words.stylize(palette.muted, 0, len(kind))
        line = Text.assemble(
            (side.ljust(_SIDE_WIDTH), side_colour),
            box,
            words,
            (note, palette.warning),
            (origin, palette.muted),
        )
        return self.marked(index, line)


def _origin(entry: ListedPhrase) -> str:
    if entry.is_by_user:
        return "yours"
    if entry.phrase.call:
        return f"call {entry.phrase.call}"
    return "in context" if entry.phrase.item else ""

"""The top line of the sessions screen: its two views, the period, and what was spent."""

from dataclasses import dataclass

from rich.text import Text
from textual.widget import Widget

from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import palette_for


@dataclass(frozen=True, kw_only=True)
class SessionsHeading:
    is_ranking: bool = False
    unread: int = 0
    notes: tuple[str, ...] = ()
    """The last ones stay longest as the screen narrows."""


class SessionsTitle(Widget):
    _heading = SessionsHeading()

    def show(self, heading: SessionsHeading) -> None:
        self._heading = heading
        self.refresh()

    def render(self) -> Text:
        palette = palette_for(self.app.current_theme)
        heading = self._heading
        chosen = "bold underline"
        status = Text("● live", palette.good)
        if heading.unread:
            status = Text(f"○ {heading.unread:,} to read", palette.warning)
        left = Text(" ").join(
            [
                Text("ctxdu", f"bold {palette.accent}"),
                Text("sessions", palette.muted if heading.is_ranking else chosen),
                Text("│", palette.faint),
                Text("costs", chosen if heading.is_ranking else palette.muted),
                status,
            ]
        )
        notes = [Text(safe_line(note), palette.muted) for note in heading.notes]
        dot = Text(" · ", palette.muted)
        room = self.size.width - left.cell_len
        while notes and dot.join(notes).cell_len >= room:
            notes.pop(0)
        right = dot.join(notes)
        return Text.assemble(left, " " * (room - right.cell_len), right, no_wrap=True)

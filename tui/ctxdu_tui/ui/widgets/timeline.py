"""The size of the context at each call, with its compactions and largest jumps."""

from dataclasses import dataclass
from itertools import pairwise

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

from ctxdu.model.facts import Moment
from ctxdu.model.fitted import Fit
from ctxdu.outputs.wording import window_summary
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import palette_for

_LEVELS = " ▁▂▃▄▅▆▇█"
_NAMED_JUMPS, _WIDEST_CALL, _GUTTER = 3, 4, 7
_COMPACTION = "↓"


class Timeline(Widget):
    @dataclass
    class Picked(Message):
        call: int

    _moments: tuple[Moment, ...] = ()
    _jumps: tuple[int, ...] = ()
    _at: int | None = None
    _summary = ""

    def show(self, result: Fit) -> None:
        transcript = result.context.facts.transcript
        self.display = transcript is not None
        self._moments, self._at = (transcript.timeline, transcript.at) if transcript else ((), None)
        self._summary = window_summary(result)
        grown = (call for call in range(2, len(self._moments) + 1) if self._growth(call) > 0)
        self._jumps = tuple(sorted(grown, key=self._growth, reverse=True)[:_NAMED_JUMPS])
        self.refresh()

    def neighbour(self, call: int | None, direction: int) -> int | None:
        """Calls count from 1. None is now, which comes after the last."""
        target = max(1, (call or len(self._moments) + 1) + direction)
        return target if target <= len(self._moments) else None

    def landmark(self, call: int | None, direction: int) -> int | None:
        here = call or len(self._moments) + 1
        after = [n for n, moment in enumerate(self._moments, start=1) if moment.after_compaction]
        marks = {*self._jumps, *after, *(n - 1 for n in after if n > 1)}
        ahead = [mark for mark in marks if (mark - here) * direction > 0]
        return min(
            ahead, key=lambda mark: abs(mark - here), default=call if direction < 0 else None
        )

    def on_click(self, event: events.Click) -> None:
        columns = self._columns()
        if (offset := event.get_content_offset(self)) and 0 <= offset.x - _GUTTER < len(columns):
            self.post_message(self.Picked(columns[offset.x - _GUTTER][-1]))

    def _growth(self, call: int) -> int:
        return self._moments[call - 1].prompt - (self._moments[call - 2].prompt if call > 1 else 0)

    def _columns(self) -> list[range]:
        """The calls that each column stands for."""
        calls = len(self._moments)
        width = min(max(1, self.size.width - _GUTTER), calls * _WIDEST_CALL)
        starts = [column * calls // width for column in range(width + 1)] if calls else []
        return [range(a + 1, max(a + 1, b) + 1) for a, b in pairwise(starts)]

    def render(self) -> Text:
        palette = palette_for(self.app.current_theme)
        height, columns = max(0, self.size.height - 3), self._columns()
        peak = max((moment.prompt for moment in self._moments), default=1)
        rows = [Text(" " * _GUTTER) for _ in range(height)]
        if rows and columns:
            rows[0] = Text(f"{peak // 1000}k".ljust(_GUTTER), palette.muted)
        marks, last_mark = Text("calls".ljust(_GUTTER), palette.muted), ("", range(0))
        for calls in columns:
            eighths = max(self._moments[c - 1].prompt for c in calls) * height * 8 // peak or 1
            mark, colour = self._mark(calls), palette.accent
            colour = {"": colour, "▲": "bold", _COMPACTION: palette.good}.get(mark, palette.warning)
            for index, row in enumerate(reversed(rows)):
                row.append(_LEVELS[max(0, min(8, eighths - index * 8))], colour)
            marks.append(mark if mark and (mark, calls) != last_mark else " ", colour)
            last_mark = mark, calls
        lines = [Text(self._summary, palette.muted), *rows, marks, self._caption()]
        for line in lines:
            line.truncate(self.size.width, overflow="ellipsis")
        return Text("\n", no_wrap=True).join(lines)

    def _mark(self, calls: range) -> str:
        if self._at in calls:
            return "▲"
        if any(self._moments[call - 1].after_compaction for call in calls):
            return _COMPACTION
        return next((str(rank) for rank, call in enumerate(self._jumps, 1) if call in calls), "")

    def _caption(self) -> Text:
        palette = palette_for(self.app.current_theme)
        if self._at and self._at <= len(self._moments):
            moment = self._moments[self._at - 1]
            cause = "after a compaction" if moment.after_compaction else safe_line(moment.cause)
            place = f"▲ call {self._at} of {len(self._moments)} (n for now)"
            return Text.assemble((place, "bold"), f"  {self._growth(self._at):+,} {cause}")
        caption = Text("[ ]".ljust(_GUTTER), palette.muted)
        width = (self.size.width - _GUTTER) // _NAMED_JUMPS - 3
        for rank, call in enumerate(self._jumps, start=1):
            jump = f"+{self._growth(call):,} {safe_line(self._moments[call - 1].cause)}"
            caption.append(f"{rank} ", palette.warning).append(clipped(jump, width) + " ")
        return caption

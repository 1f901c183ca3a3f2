"""The size of the context at each call, with its fresh starts, cache breaks and largest jumps."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise

from rich.text import Text
from textual import events
from textual.widget import Widget

from ctxdu.model.amounts import thousands
from ctxdu.model.facts import Moment, Timeline
from ctxdu.model.fitted import Fit
from ctxdu.model.spend import PricedBreak, dollars
from ctxdu.outputs.wording import bill_summary, break_words, window_summary
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.keyboard import Shortcut
from ctxdu_tui.ui.look import Palette, palette_for

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_NAMED_JUMPS = 3
_NARROWEST_JUMP = 29  # Room for its size and a file's name.
_WIDEST_CALL = 4
_GUTTER = 7
_SMALLEST_ROUNDED = 10_000  # Below this, whole thousands would hide too much.
_LINES_AROUND_THE_CHART = 3  # The summary, the marks and the caption.
_HERE = "▲"
_FRESH_START = "↓"
_MARK = "$"
BREAK_LEGEND = f"{_MARK} cache break"


class TimelineChart(Widget):
    """Calls count from 1. A call of None is now."""

    def __init__(
        self, *, current_call: Callable[[], int | None], pick: Callable[[int | None], None]
    ) -> None:
        """`current_call` is the one last picked, which may not be drawn yet.

        `pick` is a callback, since a message would arrive too late for a key that is held down.
        """
        super().__init__()
        self._current_call = current_call
        self._pick = pick
        self._drawn_call: int | None = None
        self._moments: tuple[Moment, ...] = ()
        self._now = 1
        self._jumps: list[int] = []
        self._breaks: dict[int, PricedBreak] = {}
        self._summary = ""
        self._spend: list[str] = []

    def shortcuts(self) -> list[Shortcut]:
        landmark = "Timeline: the jump, cut, break or compaction"
        return [
            Shortcut("left_square_bracket", "Timeline: the call before", partial(self._step, -1)),
            Shortcut("right_square_bracket", "Timeline: the call after", partial(self._step, 1)),
            Shortcut("left_curly_bracket", f"{landmark} before", self._leap_back),
            Shortcut("right_curly_bracket", f"{landmark} after", self._leap_forward),
            Shortcut("n", "Timeline: back to now", partial(self._pick, None)),
        ]

    def show(self, result: Fit) -> None:
        timeline = result.context.facts.timeline
        self.display = timeline is not None
        timeline = timeline or Timeline(moments=(), at=None)
        self._moments = timeline.moments
        self._drawn_call = timeline.at
        self._now = len(timeline.moments) if timeline.ends_now else len(timeline.moments) + 1
        self._summary = window_summary(result)
        bill = result.context.facts.bill
        self._breaks = {found.call: found for found in bill.breaks} if bill else {}
        self._spend = bill_summary(bill) if bill else []
        grown = (call for call in range(2, len(self._moments) + 1) if self._growth(call) > 0)
        self._jumps = sorted(grown, key=self._growth, reverse=True)[:_NAMED_JUMPS]
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        columns = self._columns()
        offset = event.get_content_offset(self)
        if offset and 0 <= offset.x - _GUTTER < len(columns):
            self._pick(columns[offset.x - _GUTTER][-1])

    def _position(self) -> int:
        return self._current_call() or self._now

    def _step(self, direction: int) -> None:
        call = max(1, self._position() + direction)
        self._pick(call if call < self._now else None)

    def _leap_back(self) -> None:
        earlier = [call for call in self._landmarks() if call < self._position()]
        self._pick(max(earlier, default=self._current_call()))

    def _leap_forward(self) -> None:
        later = [call for call in self._landmarks() if call > self._position()]
        self._pick(min(later, default=None))

    def _landmarks(self) -> set[int]:
        """The largest jumps, the cache breaks, and the calls on either side of each fresh start."""
        numbered = enumerate(self._moments, start=1)
        after = [call for call, moment in numbered if moment.is_fresh_start]
        before = [call - 1 for call in after if call > 1]
        return {*self._jumps, *self._breaks, *after, *before}

    def _moment(self, call: int) -> Moment:
        return self._moments[call - 1]

    def _growth(self, call: int) -> int:
        before = self._moment(call - 1).prompt if call > 1 else 0
        return self._moment(call).prompt - before

    def _columns(self) -> list[range]:
        """The calls that each column stands for: at least one, though a call may span several."""
        calls = len(self._moments)
        if not calls:
            return []
        width = min(max(1, self.size.width - _GUTTER), calls * _WIDEST_CALL)
        firsts = [column * calls // width + 1 for column in range(width + 1)]
        return [range(first, max(first + 1, end)) for first, end in pairwise(firsts)]

    def render(self) -> Text:
        palette = palette_for(self.app.current_theme)
        summary = Text(self._summary_that_fits(), palette.muted)
        if self._has_marks:
            chart = self._chart(palette, height=self.size.height - _LINES_AROUND_THE_CHART)
            lines = [summary, *chart, self._marks(palette), self._caption(palette)]
        else:
            heading = self._caption(palette) if self._drawn_call else summary
            lines = [heading, *self._chart(palette, height=max(0, self.size.height - 1))]
        for line in lines:
            line.truncate(self.size.width, overflow="ellipsis")
        return Text("\n", no_wrap=True).join(lines)

    def _summary_that_fits(self) -> str:
        summary = self._summary
        for part in self._spend:
            if len(longer := f"{summary} · {part}") <= self.size.width:
                summary = longer
        return summary

    @property
    def _has_marks(self) -> bool:
        return self.size.height > _LINES_AROUND_THE_CHART

    def _chart(self, palette: Palette, height: int) -> list[Text]:
        peak = max([1, *(moment.prompt for moment in self._moments)])
        rows = [Text(" " * _GUTTER) for _ in range(height)]
        if rows and self._moments:
            top = thousands(peak) if peak >= _SMALLEST_ROUNDED else f"{peak:,}"
            rows[0] = Text(top.ljust(_GUTTER), palette.muted)
        if rows and not self._has_marks:
            rows[-1] = Text("tokens".ljust(_GUTTER), palette.muted)
        for calls in self._columns():
            tallest = max(self._moment(call).prompt for call in calls)
            eighths = max(1, tallest * height * 8 // peak)
            colour = self._colour(max(calls, key=self._growth), palette)
            if self._drawn_call in calls:
                colour = "bold"
            for row in reversed(rows):
                in_this_row = min(8, eighths)
                row.append(_EIGHTHS[in_this_row], colour)
                eighths -= in_this_row
        if rows:
            rows[0] = with_break_marks(rows[0], self._breaks_by_column(), f"bold {palette.warning}")
        return rows

    def _breaks_by_column(self) -> dict[int, PricedBreak]:
        """The largest in each column. A call that spans several has its mark in the first."""
        by_column: dict[int, PricedBreak] = {}
        for column, calls in enumerate(self._columns(), start=_GUTTER):
            inside = [self._breaks[call] for call in calls if call in self._breaks]
            largest = max(inside, key=lambda found: found.tokens, default=None)
            if largest and largest not in by_column.values():
                by_column[column] = largest
        return by_column

    def _colour(self, call: int, palette: Palette) -> str:
        return palette.colour(self._moment(call).component)

    def _marks(self, palette: Palette) -> Text:
        line = Text("calls".ljust(_GUTTER), palette.muted)
        previous = range(0)
        for calls in self._columns():
            mark = self._mark(calls)
            is_shown = mark and calls != previous
            line.append(mark if is_shown else " ", "bold")
            previous = calls
        return line

    def _mark(self, calls: range) -> str:
        if self._drawn_call in calls:
            return _HERE
        if any(self._moment(call).is_fresh_start for call in calls):
            return _FRESH_START
        for rank, call in enumerate(self._jumps, start=1):
            if call in calls:
                return str(rank)
        return ""

    def _caption(self, palette: Palette) -> Text:
        here = self._drawn_call
        if here and here <= len(self._moments):
            cause = safe_line(self._moment(here).cause)
            place = f"{_HERE} call {here} of {len(self._moments)} (n for now)"
            if found := self._breaks.get(here):
                return Text.assemble((place, "bold"), (f"  {break_words(found)}", palette.warning))
            return Text.assemble((place, "bold"), f"  {self._growth(here):+,} {cause}")
        caption = Text(("jumps" if self._jumps else "").ljust(_GUTTER), palette.muted)
        legend = BREAK_LEGEND if self._breaks else ""
        room = self.size.width - _GUTTER - len(legend)
        named = self._jumps[: max(1, room // _NARROWEST_JUMP)]
        width = room // max(1, len(named)) - 3
        for rank, call in enumerate(named, start=1):
            jump = f"+{self._growth(call):,} {safe_line(self._moment(call).cause)}"
            caption.append(f"{rank} ", f"bold {self._colour(call, palette)}")
            caption.append(clipped(jump, width) + " ")
        return caption.append(legend, palette.warning)


def with_break_marks(row: Text, breaks: Mapping[int, PricedBreak], style: str) -> Text:
    """`breaks` are by column. Each says as much as fits in the blank cells to its right."""
    for column in sorted(breaks, reverse=True):
        after = row.plain[column + 1 :]
        room = len(after) - len(after.lstrip(" "))
        label = next((one for one in _labels(breaks[column]) if len(one) <= room), _MARK)
        row = row[:column] + Text(label, style) + row[column + len(label) :]
    return row


def _labels(found: PricedBreak) -> list[str]:
    """The longest first."""
    price = _MARK if found.cost is None else dollars(found.cost)
    # Never the cause alone: "$0.29 compaction" would read as the price of compacting.
    without_cause = [f"{price} cache break", price]
    if found.cause == "unknown":
        return without_cause
    cause = found.cause.replace("_", " ")
    return [f"{price} cache break: {cause}", *without_cause]

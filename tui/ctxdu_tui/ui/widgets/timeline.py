"""The size of the context at each call, with its fresh starts, cache breaks and largest jumps."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise

from rich.text import Text
from textual import events
from textual.widget import Widget

from ctxdu.model.amounts import thousands
from ctxdu.model.facts import Moment, Timeline
from ctxdu.model.fitted import Fit
from ctxdu.model.spend import PricedBreak, dollars
from ctxdu.outputs.wording import break_words, local_time
from ctxdu_tui.cells import clipped_label
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.keyboard import Shortcut
from ctxdu_tui.ui.look import Palette, palette_for

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_NAMED_JUMPS = 3
_GAP_BETWEEN_TIMES = 7
_WIDEST_CALL = 8
_GUTTER = 7
_SMALLEST_ROUNDED = 10_000  # Below this, whole thousands would hide too much.
_LINES_UNDER_THE_CHART = 3  # The axis, the times and the caption.
_HERE = "▲"
_BREAK = "$"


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
        self._compactions: dict[int, Sequence[str]] = {}
        self._break_labels: dict[int, Sequence[str]] = {}
        self._notes: Sequence[str] = ()

    def shortcuts(self) -> list[Shortcut]:
        landmark = "Timeline: the jump, cut, break or compaction"
        return [
            Shortcut("left_square_bracket", "Timeline: the call before", partial(self._step, -1)),
            Shortcut("right_square_bracket", "Timeline: the call after", partial(self._step, 1)),
            Shortcut("left_curly_bracket", f"{landmark} before", self._leap_back),
            Shortcut("right_curly_bracket", f"{landmark} after", self._leap_forward),
            Shortcut("n", "Timeline: back to now", partial(self._pick, None)),
        ]

    def show_notes(self, notes: Sequence[str]) -> None:
        """The figures that stand under the chart."""
        if notes != self._notes:
            self._notes = notes
            self.refresh()

    def show(self, result: Fit) -> None:
        timeline = result.context.facts.timeline or Timeline(moments=(), at=None)
        self._moments = timeline.moments
        self._drawn_call = timeline.at
        self._now = len(timeline.moments) if timeline.ends_now else len(timeline.moments) + 1
        bill = result.context.facts.bill
        self._breaks = {found.call: found for found in bill.breaks} if bill else {}
        self._break_labels = {call: _labels(found) for call, found in self._breaks.items()}
        starts = [call for call, one in enumerate(self._moments, start=1) if one.is_fresh_start]
        self._compactions = dict.fromkeys(starts, ("↓ compacted", "↓"))
        if result.context.facts.trace:  # It has no compactions, and its breaks have no price.
            self._compactions = {}
            self._break_labels = dict.fromkeys(starts, (f"{_BREAK} cache break", _BREAK))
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
        notes = [Text(note, palette.muted) for note in self._notes]
        height = self.size.height - len(notes) - _LINES_UNDER_THE_CHART
        lines = [self._caption(palette)]
        if height > 0 and self._moments:
            chart = [*self._chart(palette, height), self._axis(palette), self._times(palette)]
            lines = [*chart, *lines, *notes]
        for line in lines:
            line.truncate(self.size.width, overflow="ellipsis")
        return Text("\n", no_wrap=True).join(lines)

    def _chart(self, palette: Palette, height: int) -> list[Text]:
        """A compaction is named in the room that it leaves."""
        peak = max(1, *(moment.prompt for moment in self._moments))
        top = thousands(peak) if peak >= _SMALLEST_ROUNDED else f"{peak:,}"
        rows = [_gutter(top, "┤", palette), *(_gutter("", "│", palette) for _ in range(1, height))]
        for calls in self._columns():
            eighths = max(1, self._moment(calls[-1]).prompt * height * 8 // peak)
            colour = palette.warning if self._drawn_call in calls else palette.accent
            for row in reversed(rows):
                in_this_row = min(8, eighths)
                row.append(_EIGHTHS[in_this_row], colour)
                eighths -= in_this_row
        rows[0] = self._marked(rows[0], self._compactions, f"bold {palette.good}", blank=" ")
        return rows

    def _axis(self, palette: Palette) -> Text:
        line = _gutter("0", "└", palette)
        line.append("─" * len(self._columns()), palette.muted)
        marks = dict(self._break_labels)
        if self._drawn_call:
            marks[self._drawn_call] = [_HERE]
        return self._marked(line, marks, f"bold {palette.warning}", blank="─")

    def _marked(
        self, row: Text, marks: Mapping[int, Sequence[str]], style: str, blank: str
    ) -> Text:
        """`marks` are by call. Each takes the first of its labels that fits before the next."""
        waiting = dict(marks)
        by_column = {}
        for column, calls in enumerate(self._columns(), start=_GUTTER):
            if inside := [call for call in calls if call in waiting]:
                by_column[column] = waiting.pop(max(inside, key=lambda c: c == self._drawn_call))
        for column, labels in reversed(by_column.items()):
            after = row.plain[column + 1 :]
            room = len(after) - len(after.lstrip(blank))
            label = next((one for one in labels if len(one) <= room), labels[-1])
            row = row[:column] + Text(label, style) + row[column + len(label) :]
        return row

    def _times(self, palette: Palette) -> Text:
        """Calls are evenly spaced, so that a night's pause does not squeeze the work aside."""
        line, day = " " * _GUTTER, None
        written = ""
        for column, calls in enumerate(self._columns(), start=_GUTTER):
            moment = local_time(self._moment(calls[-1]).time)
            label = f"{moment:%H:%M}" if moment else f"call {calls[-1]}"
            if label == written or (written and column < len(line) + _GAP_BETWEEN_TIMES):
                continue
            written = label
            if moment and moment.date() != day:
                label, day = f"{moment:%b} {moment.day} {label}", moment.date()
            if column + len(label) <= self.size.width:
                line = line.ljust(column) + label
        return Text(line, palette.muted)

    def _caption(self, palette: Palette) -> Text:
        here = self._drawn_call
        if here and here <= len(self._moments):
            call, lead = here, f"{_HERE} call {here} of {len(self._moments)}"
        elif self._jumps:
            call, lead = self._jumps[0], "Largest jump"
        else:
            return Text()
        if moment := local_time(self._moment(call).time):
            lead += f", {moment:%H:%M}"
        if here and (found := self._breaks.get(here)):
            return Text.assemble((lead, "bold"), (f"  {break_words(found)}", palette.warning))
        words = f"  {self._growth(call):+,} {safe_line(self._moment(call).cause)}"
        return Text.assemble((lead, "bold"), clipped_label(words, self.size.width - len(lead)))


def _gutter(figure: str, rule: str, palette: Palette) -> Text:
    return Text.assemble((f"{figure} {rule}".rjust(_GUTTER), palette.muted))


def _labels(found: PricedBreak) -> list[str]:
    """The longest first. Never the cause alone: "$0.29 compaction" would read as its price."""
    price = _BREAK if found.cost is None else dollars(found.cost)
    cause = "" if found.cause == "unknown" else f": {found.cause.replace('_', ' ')}"
    return [f"{price} cache break{cause}", f"{price} cache break", price, _BREAK]

"""The table of sessions, with their subagents folded inside, and the selected one in full."""

import re
import time
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding

from ctxdu.compaction.verdict import calls_left, headline
from ctxdu.model.amounts import counted
from ctxdu.model.spend import Spend
from ctxdu.outputs import sessions as output
from ctxdu.outputs.sessions import fullness_words, price_of, spend_of
from ctxdu.outputs.wording import doubts
from ctxdu.sessions.rows import SessionOrder, SessionRow
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.screens.sessions.wording import duration, is_current, needs_room, tokens_in_brief
from ctxdu_tui.ui.widgets.bars import bar, gauge
from ctxdu_tui.ui.widgets.lists import Column, ColumnList
from ctxdu_tui.ui.widgets.pane import PaneLine

# The widths of screen at which the table changes its columns.
_CRAMPED = 76
_ROOMY = 104
_WIDE = 150
_PERCENT_WIDTH = 5
_FULLNESS = "To compaction"
_SORTED_COLUMNS = {"urgency": _FULLNESS, "size": "Size", "spend": "Spend"}
_RELEASE_DATE = re.compile(r"-\d{8}$")
_BAR_WIDTH = 30


class Branch(NamedTuple):
    row: SessionRow
    depth: int
    is_last: bool
    """Among its parent's subagents."""


def verdict_colour(row: SessionRow, now: float, palette: Palette) -> str:
    """Advice on a session that was left long ago does not call for attention."""
    if row.verdict is None or row.is_finished_subagent or not is_current(row, now):
        return palette.muted
    if row.verdict.way == "continue":
        return palette.good
    return palette.bad if row.verdict.is_urgent else palette.warning


class SessionTable(ColumnList[Branch]):
    BINDINGS = [
        Binding("space", "toggle_subagents", "Show or hide its subagents"),
        Binding("l,right", "unfold", "Show its subagents"),
        Binding("h,left", "fold", "Hide its subagents"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[SessionRow] = ()
        self.order: SessionOrder = "urgency"
        self._largest = 0.0
        self._unfolded: set[Hashable] = set()
        self._longest_project = 0
        self._longest_client = 0

    def show(self, rows: Sequence[SessionRow], *, from_the_top: bool = False) -> None:
        self.rows = rows
        self._largest = max((self._amount(row) for row in rows), default=0)
        self._longest_project = max((cell_len(row.project) for row in rows), default=0)
        self._longest_client = max((len(_brief_client(row)) for row in rows), default=0)
        self.show_entries(list(self._branches(rows, depth=0)), from_the_top=from_the_top)

    def _branches(self, rows: Sequence[SessionRow], depth: int) -> Iterator[Branch]:
        for row in rows:
            yield Branch(row, depth, is_last=row is rows[-1])
            if row.subagents and row.key in self._unfolded:
                yield from self._branches(row.subagents, depth + 1)

    def action_toggle_subagents(self) -> None:
        if self.selected and self.selected.row.subagents:
            self._unfolded ^= {self.selected.row.key}
            self.show(self.rows)

    def action_unfold(self) -> None:
        if self.selected and self.selected.row.key not in self._unfolded:
            self.action_toggle_subagents()

    def action_fold(self) -> None:
        """From a subagent, it folds the parent."""
        branch = self.selected
        if branch and branch.depth and branch.row.key not in self._unfolded:
            above = range(self.cursor, -1, -1)
            self.highlighted = next(at for at in above if self.entries[at].depth < branch.depth)
        if self.selected and self.selected.row.key in self._unfolded:
            self.action_toggle_subagents()

    def key_of(self, entry: Branch) -> Hashable:
        return entry.row.key

    @property
    def _is_roomy(self) -> bool:
        return self.size.width >= _ROOMY

    @property
    def _gauge_width(self) -> int:
        return max(self.size.width // 10, len(_FULLNESS) - _PERCENT_WIDTH)

    def columns(self) -> list[Column]:
        width = self.size.width
        columns = [
            Column("Project", max(7, min(self._longest_project, width // 10))),
            Column("  Title", 0),
            Column("Client", 11 if self._is_roomy else max(6, self._longest_client)),
            Column("Model", 12),
            Column("Size", 5, is_figure=True),
            Column(_FULLNESS if self.order == "urgency" else "Full", 4, is_figure=True),
            Column("Verdict", 11 if self._is_roomy else 8),
            Column(self._state_heading, 9 if self._is_roomy else 7),
            Column("Cache", 8 if self._is_roomy else 5),
            Column("Spend", 7, is_figure=True),
        ]
        hidden = {"Model", "Size"} if width < _WIDE else set()
        if width < _CRAMPED:
            hidden |= {"Client", "Cache", self._state_heading}
        shown = []
        for column in columns:
            if column.heading == _SORTED_COLUMNS.get(self.order):
                shown.append(Column(column.heading, self._gauge_width + 1 + column.width))
            elif column.heading not in hidden:
                shown.append(column)
        return shown

    @property
    def _state_heading(self) -> str:
        return "Agent" if self._is_roomy else "Idle"

    def cells(self, entry: Branch) -> dict[str, Text]:
        row = entry.row
        now = time.time()
        muted = self.palette.muted
        project = "" if entry.depth else safe_line(row.project or output.UNKNOWN)
        spend = output.spend_of([row])
        fullness = fullness_words(row).rjust(4)
        cells = {
            "Project": Text(project, "bold" if is_current(row, now) else muted),
            "  Title": self._title(entry),
            "Client": Text(row.client if self._is_roomy else _brief_client(row), muted),
            "Model": Text(safe_line(_brief_model(row)), muted),
            "Size": Text((tokens_in_brief(row.reported) if row.reported else "").rjust(5)),
            _FULLNESS: Text(fullness),
            "Full": Text(fullness),
            "Verdict": self._verdict(row, now),
            self._state_heading: self._state(row, now),
            "Cache": self._cache(row, now),
            "Spend": Text(price_of(spend).rjust(7), muted if spend.cost is None else ""),
        }
        if heading := _SORTED_COLUMNS.get(self.order):
            cells[heading] = Text.assemble(self._gauge(row, now), " ", cells[heading])
        return cells

    def _title(self, branch: Branch) -> Text:
        row = branch.row
        marks = ""
        if branch.depth:
            marks = "  " * branch.depth + ("└ " if branch.is_last else "├ ")
        if row.subagents:
            marks += "▾ " if row.key in self._unfolded else "▸ "
        title = Text.assemble((marks or "  ", self.palette.muted))
        if row.error and row.verdict:
            title.append("✗ ", f"bold {self.palette.bad}")
        title.append(safe_line(row.title))
        if row.subagents and row.key not in self._unfolded:
            title.append(f" +{len(row.subagents)}", self.palette.muted)
        return title

    def _amount(self, row: SessionRow) -> float:
        return (spend_of([row]).cost if self.order == "spend" else row.reported) or 0

    def _gauge(self, row: SessionRow, now: float) -> Text:
        """Of what the rows are sorted by."""
        draw = partial(gauge, width=self._gauge_width, palette=self.palette)
        if self.order == "urgency" and row.fullness is not None:
            return draw(row.fullness, colour=verdict_colour(row, now, self.palette))
        if self.order == "urgency" or not self._largest:
            return Text(" " * self._gauge_width)
        drawn = draw(self._amount(row) / self._largest, colour=self.palette.accent, track=False)
        drawn.align("left", self._gauge_width)
        return drawn

    def _verdict(self, row: SessionRow, now: float) -> Text:
        if row.error and row.verdict is None:
            return Text("✗ damaged" if self._is_roomy else "✗ error", f"bold {self.palette.bad}")
        if row.verdict is None:
            return Text(output.UNKNOWN, self.palette.muted)
        advice = output.verdict_words(row)
        if not self._is_roomy:
            advice = advice.removesuffix(" now")
        if needs_room(row, now):
            return Text(advice, f"bold {verdict_colour(row, now, self.palette)}")
        return Text(advice, self.palette.muted)

    def _state(self, row: SessionRow, now: float) -> Text:
        if row.is_working:
            return Text("● working" if self._is_roomy else "working", self.palette.accent)
        idle = duration(now - row.last_active)
        return Text(f"idle {idle}" if self._is_roomy else idle, self.palette.muted)

    def _cache(self, row: SessionRow, now: float) -> Text:
        if row.warm_until is None:
            return Text(output.UNKNOWN, self.palette.muted)
        if row.warm_until <= now:
            return Text("cold", self.palette.muted)
        left = duration(row.warm_until - now)
        return Text(f"warm {left}" if self._is_roomy else left, self.palette.good)


def _brief_client(row: SessionRow) -> str:
    return row.client.partition("-")[0]


def _brief_model(row: SessionRow) -> str:
    """Without what the client's column says already."""
    return _RELEASE_DATE.sub("", row.model or "").removeprefix(f"{_brief_client(row)}-")


def session_lines(
    row: SessionRow, now: float, palette: Palette, width: int
) -> Iterator[PaneLine | Text]:
    """What matters most comes first, since a small terminal shows only a few lines."""
    if row.error:
        yield PaneLine(f"✗ {row.error}", palette.bad)
    if row.is_finished_subagent:
        yield PaneLine("This subagent has finished, so there is nothing to compact.", palette.muted)
    elif row.verdict:
        yield PaneLine(headline(row.verdict), verdict_colour(row, now, palette))
    if row.reported is not None:
        yield PaneLine(f"{_size(row.reported, row.window)} · {_cache(row, now)}")
    if row.until_compaction is not None and not row.is_finished_subagent:
        yield PaneLine(_room(row))
    spend = spend_of([row])
    if spend.calls:
        yield PaneLine(_bill(row, spend))
        yield PaneLine("")
        yield from _token_bars(spend, palette)
        yield PaneLine("")
    yield PaneLine(" · ".join(filter(None, (row.cwd, row.client, row.model))), palette.muted)
    path = Path(row.link.path)
    if path.is_relative_to(Path.home()):
        path = "~" / path.relative_to(Path.home())
    yield PaneLine(str(path), palette.muted)


def _size(reported: int, window: int | None) -> str:
    size = f"Last call: {reported:,} tokens"
    return f"{size}, {reported * 100 // window}% of the window" if window else size


def _room(row: SessionRow) -> str:
    room = f"{fullness_words(row)} of the way to auto-compaction, {row.until_compaction:,} to go"
    calls = calls_left(row.verdict) if row.verdict else ""
    return f"{room} · {calls}" if calls else room


def _cache(row: SessionRow, now: float) -> str:
    if row.warm_until is None:
        return "cache lifetime unknown"
    if row.warm_until > now:
        return f"cache warm for {duration(row.warm_until - now)}"
    return f"cache cold for {duration(now - row.warm_until)}"


def _bill(row: SessionRow, spend: Spend) -> str:
    calls = counted(spend.calls, "call")
    if spend.cost is None:
        return f"{calls}. No list price is known for {row.model or 'its model'}."
    bill = f"{price_of(spend)} at list price for {calls}"
    if row.subagents:
        subagents = counted(len(row.subagents), "subagent")
        bill += f", of which {price_of(spend_of(row.subagents))} by {subagents}"
    if spend.unpriced_calls:
        bill += f"; {spend.unpriced_calls:,} without a price"
    return "; ".join([bill, *doubts(spend)])


def _token_bars(spend: Spend, palette: Palette) -> Iterator[Text]:
    kinds = {
        "read from the cache": spend.cache_read,
        "written to the cache": spend.cache_write,
        "uncached input": spend.input,
        "output": spend.output,
    }
    scale = max(kinds.values())
    for name, tokens in kinds.items():
        drawn = bar([("", tokens)], limit=None, scale=scale, width=_BAR_WIDTH, palette=palette)
        yield Text.assemble((f"{name:<21}", palette.muted), f"{tokens:>13,} ", drawn)

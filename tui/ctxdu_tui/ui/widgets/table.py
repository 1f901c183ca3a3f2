"""The allocation table."""

from dataclasses import replace

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from ctxdu.model import Choices
from ctxdu.model.fitted import Fit, FittedItem
from ctxdu.model.review import Finding
from ctxdu.outputs import wording
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import palette_for
from ctxdu_tui.ui.rows import Aside, Row, View, visible_rows
from ctxdu_tui.ui.widgets.bars import bar
from ctxdu_tui.ui.widgets.lines import CursorList

_NARROWEST_NAME, _WIDEST_NAME = 17, 52
_STANDING_WIDTH = 13


class AllocationTable(CursorList):
    BINDINGS = [
        Binding("enter,l,right", "descend", "Open a component, or read an item"),
        Binding("h,left,escape", "ascend", "Go back, or clear the filter"),
    ]

    class Entered(Message):
        """The user went into a row that has no rows inside it."""

    class Left(Message):
        """The user went back from the outermost level."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.fit: Fit | None = None
        self._rows: list[Row] = []
        self._figure_width = 0
        self._pending: Choices | None = None

    @property
    def selected(self) -> Row | None:
        return self._rows[self.cursor] if self._rows else None

    def show(self, result: Fit | None = None, view: View | None = None) -> None:
        """Keeps the cursor on its row, wherever that has moved to."""
        before, self.fit, self.view = self.selected, result or self.fit, view or self.view
        if self.fit is None:
            return
        self._pending = None if result else self._pending
        self._rows = list(visible_rows(self.fit, self.view))
        self._figure_width = max(map(len, wording.figures(self.fit, self.fit)))
        self.redraw(len(self._rows))
        self.select(before.key if before else "", self.cursor)
        for header in self.screen.query(TableHeader):
            header.refresh()

    def mark(self, choices: Choices) -> None:
        """Shows pins and drops at once, while the figures are still being fitted."""
        self._pending = choices
        self.redraw(len(self._rows))

    def select(self, key: str, otherwise: int = 0) -> None:
        self.move_to(next((i for i, row in enumerate(self._rows) if row.key == key), otherwise))

    def select_first_item(self) -> None:
        self.move_to(
            next((i for i, row in enumerate(self._rows) if row.parent and not row.can_open), 0)
        )

    def action_descend(self) -> None:
        if (row := self.selected) is None:
            return
        if not row.can_open:
            self.post_message(self.Entered())
            return
        self.show(view=replace(self.view, expanded=self.view.expanded | {row.key}))
        self.action_move(1)

    def action_ascend(self) -> None:
        row = self.selected
        key = row and (row.key if row.is_open else row.parent)
        if self.view.filter or not key:
            self.post_message(self.Left())
            return
        self.show(view=replace(self.view, expanded=self.view.expanded - {key}))
        self.select(key)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and (row := self.selected) and row.can_open:
            self.show(view=replace(self.view, expanded=self.view.expanded ^ {row.key}))

    def on_resize(self) -> None:
        for header in self.screen.query(TableHeader):
            header.refresh()

    def cells(self, name: str, figures: list[str]) -> tuple[str, list[str], int]:
        """The name and figures at their widths, and the width left after them."""
        titles = wording.columns(self.fit) if self.fit else []
        gap = 2 if self.size.width >= 96 else 1
        widths = [max(self._figure_width, len(title)) + gap for title in titles]
        shown = list(map(str.rjust, figures, widths))
        room = self.size.width - 2 - sum(widths)
        if room < _NARROWEST_NAME:  # Only what is used and what is left after pruning.
            shown, room = [shown[0], shown[-1]], room + sum(widths[1:-1])
        name_width = min(room, max(_NARROWEST_NAME, min(_WIDEST_NAME, room // 2)))
        return clipped(name, name_width), shown, room - name_width - 2

    def draw(self, index: int) -> Text:
        row, palette = self._rows[index], self.palette
        assert self.fit is not None
        subject = row.subject
        if isinstance(subject, Aside | Finding):
            return self.marked(index, self._aside(row, subject, self.fit))
        cells = wording.figures(self.fit, subject)
        name, figures, room = self.cells(
            _name(row, self._pending),
            [cells[0], *[""] * len(cells[1:])] if row.is_outside else cells,
        )
        if isinstance(subject, FittedItem):
            colour = {"keep": palette.muted, "shorten": palette.warning, "drop": palette.bad}
            style = palette.muted if subject.is_frame or subject.action == "drop" else ""
            note_colour = palette.good if subject.pinned else colour[subject.action]
            fate = wording.fate(subject, room)
            tail = Text(clipped(safe_line(fate), room), note_colour)
            line = Text.assemble((name, style), ("".join(figures), style), "  ", tail)
            if subject.pinned:
                line.stylize(palette.good, 0, len(name))
            return self.marked(index, line)
        line = Text.assemble((name, "bold"), ("".join(figures), "bold"), "  ")
        if not isinstance(subject, Fit):
            line.stylize(palette.colour(row.component), 0, len(name))
        standing = wording.standing(self.fit, subject)
        if (width := min(24, room - _STANDING_WIDTH)) >= 5 and len(standing) < _STANDING_WIDTH:
            parts = [] if isinstance(subject, Fit) else [(row.component, subject.requested)]
            largest = max(component.requested for component in self.fit.components)
            scale = largest if subject.budget is None else 2 * subject.budget
            line.append(bar(parts, subject.budget if parts else None, scale, width, palette))
            line.append(" ")
        standing = standing if len(standing) <= room else ""  # Half a figure would mislead.
        line.append(standing, palette.bad if subject.excess else palette.muted)
        return self.marked(index, line)

    def _aside(self, row: Row, subject: Aside | Finding, result: Fit) -> Text:
        palette = self.palette
        if isinstance(subject, Aside):
            return Text.assemble((_name(row).ljust(17), "bold"), (subject.summary, palette.muted))
        start = Text.assemble(
            "  [x] " if subject.id in result.choices.remedies else "  [ ] ",
            (subject.kind.ljust(6), palette.bad if subject.kind == "lost" else palette.warning),
            wording.figure(subject.tokens, result.is_estimate).rjust(8) + "  ",
        )
        rest = Text.assemble(
            safe_line(subject.message), (f"  {safe_line(subject.place)}", palette.muted)
        )
        rest.truncate(max(1, self.line_width - 1 - len(start)), overflow="ellipsis")
        return start + rest


def _name(row: Row, pending: Choices | None = None) -> str:
    name, indent = safe_line(row.name), "  " * row.depth
    if row.members is not None or row.can_open:
        return f"{indent}{'▾' if row.is_open else '▸'} {name}"
    if not isinstance(subject := row.subject, FittedItem):
        return f"  {name}"
    is_pinned = subject.item.id in pending.pins if pending else subject.pinned
    is_dropped = subject.action == "drop" or (pending and subject.item.id in pending.drops)
    return f"{indent}{'●' if is_pinned else '×' if is_dropped else ' '} {name}"


class TableHeader(Widget):
    def render(self) -> Text:
        table = self.screen.query_one(AllocationTable)
        if table.fit is None:
            return Text()
        name, figures, _ = table.cells("  Component", wording.columns(table.fit))
        view, is_empty = table.view, table.virtual_size.height == 1
        search = view.filter and "nothing matches " * is_empty + f"/{safe_line(view.filter)}"
        order = "  " + " · ".join(
            filter(
                None, (search, f"by {view.sort}", view.grouping and f"grouped by {view.grouping}")
            )
        )
        colour = palette_for(self.app.current_theme).muted
        return Text(f" {name}{''.join(figures)}{order}", colour, no_wrap=True)

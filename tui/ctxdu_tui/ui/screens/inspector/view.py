"""The inspector's layout, and the keys that change only how it looks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input

from ctxdu.inspection import Inspection
from ctxdu.inspection.live import Session, Snapshot
from ctxdu.inspection.places import Place
from ctxdu.model import Context
from ctxdu_tui.ui.details import describe
from ctxdu_tui.ui.rows import View
from ctxdu_tui.ui.screens.copy_by_hand import CopyByHand, deliver
from ctxdu_tui.ui.screens.dialog import Reader
from ctxdu_tui.ui.widgets.bars import BudgetBar
from ctxdu_tui.ui.widgets.chrome import KeyHints, Notices, TitleBar
from ctxdu_tui.ui.widgets.lines import CursorList
from ctxdu_tui.ui.widgets.pane import Pane, plain_lines
from ctxdu_tui.ui.widgets.table import AllocationTable, TableHeader
from ctxdu_tui.ui.widgets.timeline import Timeline

_HINTS = {
    "file": (
        "v verbosity",
        "p preview",
        "space pin",
        "d drop",
        "c compact",
        "b bundle",
        "o open",
        "e budget",
    ),
    "transcript": (
        "p preview",
        "space pin",
        "c compact",
        "b handoff",
        "[] timeline",
        "o open",
        "g group",
        "r receipt",
    ),
    "project": (
        "space tick",
        "a copy remedies",
        "E edit",
        "C client",
        "p preview",
        "o open",
        "e budget",
    ),
}
_LAST_HINTS = ("/ filter", "s sort", "z undo", "y copy", "? help", "q quit")


class InspectorView(Screen[None]):
    AUTO_FOCUS = "AllocationTable"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (150, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-snug"), (28, "-roomy")]
    BINDINGS = [
        Binding("p", "preview", "Toggle the pruning preview"),
        Binding("slash", "filter", "Filter"),
        Binding("s", "sort", "Change the sort order"),
        Binding("g", "group", "Group by tool, server, file or scope"),
        Binding("w", "warnings", "List the warnings"),
        Binding("t", "app.toggle_dark", "Switch between light and dark"),
    ]

    @dataclass
    class Published(Message):
        snapshot: Snapshot

    @dataclass
    class Crashed(Message):
        error: Exception

    def __init__(
        self, inspection: Inspection, context: Context, examples: Sequence[Place] = ()
    ) -> None:
        super().__init__()
        self.examples, self.timeline = examples, Timeline()
        self.session = Session(
            inspection,
            context,
            lambda snapshot: self.post_message(self.Published(snapshot)),
            lambda error: self.post_message(self.Crashed(error)),
        )
        self.table, self.pane, self.notices = (
            AllocationTable(View.first_of(context)),
            Pane(id="pane"),
            Notices(),
        )
        self._title_bar = TitleBar(context.name)
        self._filter = Input(placeholder="Filter by name, file or fate", id="filter", compact=True)
        self._previewing = False

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield BudgetBar()
        yield self.timeline
        with Container(id="body"):
            with Vertical(id="rows"):
                yield TableHeader()
                yield self.table
            yield self.pane
        yield self._filter
        yield self.notices
        yield KeyHints(*_LAST_HINTS[-2:])

    def on_mount(self) -> None:
        self.session.start()

    def on_unmount(self) -> None:
        self.session.close()

    @on(Published)
    def _show(self, message: Published) -> None:
        snapshot = message.snapshot
        self._title_bar.show(snapshot)
        self._title_bar.set_busy(self.session.is_busy)
        self.query_one(BudgetBar).show(snapshot.fit)
        self.timeline.show(snapshot.fit)
        self.set_class(self.timeline.display, "-transcript")
        self.table.show(snapshot.fit)
        self.notices.show(snapshot)
        self.query_one(KeyHints).show(
            *_HINTS.get(snapshot.fit.context.kind, _HINTS["file"]), *_LAST_HINTS
        )

    @on(Crashed)
    def _crash(self, message: Crashed) -> None:
        raise message.error

    @on(CursorList.Moved)
    def _describe_selection(self) -> None:
        if self.table.fit and (row := self.table.selected):
            title, writer = describe(self.table.fit, row, self._previewing)
            self.pane.show(title, writer, (row.key, self._previewing))

    def change(self, inspection: Inspection, *, undoable: bool = True) -> None:
        self.session.change(inspection, undoable=undoable)
        self._title_bar.set_busy(self.session.is_busy)
        self.notices.say("")

    def action_preview(self) -> None:
        self._previewing = not self._previewing
        self._describe_selection()

    def action_sort(self) -> None:
        self.table.show(view=self.table.view.with_next_sort())

    def action_group(self) -> None:
        if self.table.fit:
            view = self.table.view.with_next_grouping(self.table.fit)
            self.table.show(view=replace(view, expanded=view.expanded | {"tool_results"}))

    def leave_pane_or_filter(self) -> bool:
        """False if there was neither to leave."""
        was_inside = not self.table.has_focus or bool(self._filter.value)
        if not self.pane.has_focus:
            self._filter.value, self._filter.display = "", False
        self.set_focus(self.table)
        return was_inside

    def action_filter(self) -> None:
        self._filter.display = True
        self.set_focus(self._filter)

    @on(Input.Changed)
    def _apply_filter(self, event: Input.Changed) -> None:
        self.table.show(view=replace(self.table.view, filter=event.value))
        if event.value:
            self.table.select_first_item()

    @on(Input.Submitted)
    def _keep_filter(self) -> None:
        self.set_focus(self.table)
        self._filter.display = False

    def action_warnings(self) -> None:
        if text := "\n\n".join(self.notices.warnings):
            self.app.push_screen(Reader("Warnings", lambda palette, width: plain_lines(text)))
        else:
            self.notices.say("There are no warnings.")

    async def copy(self, text: str, what: str) -> None:
        self.notices.say(f"Copying {what}…")
        delivery = await deliver(self.app, text)
        self.notices.say(delivery.describe(what) if delivery.confirmed else "")
        if not delivery.confirmed:
            self.app.push_screen(CopyByHand("Copy by hand", delivery.describe(what), text))

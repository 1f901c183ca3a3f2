"""The main screen: turns keys into changes of the session, and snapshots into a picture."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input

from ctxdu.model import Choices, Context
from ctxdu.outputs.wording import figure
from ctxdu_tui.details import describe
from ctxdu_tui.inspection import Inspection
from ctxdu_tui.screens.budget import BudgetEditor
from ctxdu_tui.screens.copying import CopyByHand, deliver
from ctxdu_tui.screens.dialog import Reader
from ctxdu_tui.screens.gate import Gate
from ctxdu_tui.screens.help import described, help_lines
from ctxdu_tui.session import Session, Snapshot
from ctxdu_tui.widgets.bars import BudgetBar
from ctxdu_tui.widgets.chrome import KeyHints, Notices, TitleBar
from ctxdu_tui.widgets.lines import CursorList
from ctxdu_tui.widgets.pane import Pane, plain_lines
from ctxdu_tui.widgets.table import AllocationTable, TableHeader


class Inspector(Screen[None]):
    AUTO_FOCUS = "AllocationTable"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (150, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-roomy")]
    BINDINGS = [
        Binding("v", "verbosity", "Cycle verbosity"),
        Binding("p", "preview", "Toggle the pruning preview"),
        Binding("space", "pin", "Pin or unpin"),
        Binding("d", "drop", "Drop or restore"),
        Binding("z", "undo", "Undo"),
        Binding("e", "edit_budget", "Edit a budget"),
        Binding("slash", "filter", "Filter"),
        Binding("s", "sort", "Change the sort order"),
        Binding("c", "compact", "Compact: open the gate"),
        Binding("b", "copy_bundle", "Copy the bundle"),
        Binding("y", "copy_item", "Copy the selected item"),
        Binding("x", "copy_command", "Copy the command line for these choices"),
        Binding("w", "warnings", "List the warnings"),
        Binding("t", "app.toggle_dark", "Switch between light and dark"),
        Binding("question_mark", "help", "Help"),
        Binding("q", "app.quit", "Quit"),
        Binding("escape,h,left", "back"),
    ]

    @dataclass
    class Published(Message):
        snapshot: Snapshot

    @dataclass
    class Crashed(Message):
        error: Exception

    def __init__(self, inspection: Inspection, context: Context) -> None:
        super().__init__()
        self.session = Session(
            inspection,
            context,
            lambda snapshot: self.post_message(self.Published(snapshot)),
            lambda error: self.post_message(self.Crashed(error)),
        )
        self.table, self.pane, self.notices = AllocationTable(), Pane(id="pane"), Notices()
        self._title_bar = TitleBar(context.name)
        self._filter = Input(placeholder="Filter by name, file or fate", id="filter", compact=True)
        self._previewing = False

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield BudgetBar()
        with Container(id="body"):
            with Vertical(id="rows"):
                yield TableHeader()
                yield self.table
            yield self.pane
        yield self._filter
        yield self.notices
        yield KeyHints(
            "v verbosity", "p preview", "space pin", "d drop", "c compact", "b bundle",
            "e budget", "/ filter", "s sort", "z undo", "y copy", "? help", "q quit",
        )  # fmt: skip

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
        self.table.show(snapshot.fit)
        self.notices.show(snapshot)

    @on(Crashed)
    def _crash(self, message: Crashed) -> None:
        raise message.error

    @on(CursorList.Moved)
    def _describe_selection(self) -> None:
        if self.table.fit and (row := self.table.selected):
            title, writer = describe(self.table.fit, row, self._previewing)
            self.pane.show(title, writer, (row.key, self._previewing))

    @on(AllocationTable.Entered)
    def _read_item(self) -> None:
        self.pane.focus()

    @on(AllocationTable.Left)
    def action_back(self) -> None:
        if not self.pane.has_focus:
            self._filter.value, self._filter.display = "", False
        self.table.focus()

    def _change(self, inspection: Inspection) -> None:
        self.session.change(inspection)
        self._title_bar.set_busy(self.session.is_busy)
        self.notices.say("")

    def action_verbosity(self) -> None:
        self._change(self.session.inspection.with_next_verbosity(self.session.context))

    def action_pin(self) -> None:
        self._toggle(self.session.inspection.toggling_pins)

    def action_drop(self) -> None:
        self._toggle(self.session.inspection.toggling_drops)

    def _toggle(self, toggling: Callable[[frozenset[str]], Inspection]) -> None:
        if (row := self.table.selected) and row.items:
            self._change(toggling(frozenset(member.item.id for member in row.items)))
        else:
            self.notices.say("Select an item or a component first.")

    def action_undo(self) -> None:
        self.notices.say("Undone." if self.session.undo() else "Nothing to undo.")

    def action_edit_budget(self) -> None:
        def apply(choices: Choices | None) -> None:
            if choices:
                self._change(replace(self.session.inspection, choices=choices))

        if (result := self.table.fit) and (row := self.table.selected):
            component = None if row.subject is result else result.components[row.component]
            editor = BudgetEditor(result, self.session.inspection.choices, component)
            self.app.push_screen(editor, apply)

    def action_preview(self) -> None:
        self._previewing = not self._previewing
        self._describe_selection()

    def action_sort(self) -> None:
        self.table.show(view=self.table.view.with_next_sort())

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

    @work
    async def action_copy_bundle(self) -> None:
        if snapshot := await asyncio.to_thread(self.session.settled):
            size = figure(snapshot.fit.fitted, snapshot.fit.is_estimate)
            await self._copy(snapshot.fit.text, f"the bundle ({size} tokens)")

    @work
    async def action_copy_item(self) -> None:
        if (row := self.table.selected) and row.items:
            await self._copy("\n".join(member.item.text for member in row.items), row.name)

    @work
    async def action_copy_command(self) -> None:
        line = self.session.inspection.command_line(self.session.context)
        await self._copy(line, "the command line")

    @work
    async def action_compact(self) -> None:
        snapshot = await asyncio.to_thread(self.session.settled)
        if snapshot and (line := await self.app.push_screen_wait(Gate(snapshot.fit))):
            await self._copy(line, "the command")

    async def _copy(self, text: str, what: str) -> None:
        self.notices.say(f"Copying {what}…")
        delivery = await deliver(self.app, text)
        self.notices.say(delivery.describe(what) if delivery.confirmed else "")
        if not delivery.confirmed:
            self.app.push_screen(CopyByHand("Copy by hand", delivery.describe(what), text))

    def action_warnings(self) -> None:
        if text := "\n\n".join(self.table.fit.warnings if self.table.fit else ()):
            self.app.push_screen(Reader("Warnings", lambda palette, width: plain_lines(text)))
        else:
            self.notices.say("There are no warnings.")

    def action_help(self) -> None:
        palette_key = Binding("ctrl+p", "command_palette", "Search every command")
        groups = {
            "Move": described([*CursorList.BINDINGS[:2], *AllocationTable.BINDINGS]),
            "Act": [*described(self.BINDINGS), palette_key],
        }
        self.app.push_screen(Reader("Help", partial(help_lines, groups)))

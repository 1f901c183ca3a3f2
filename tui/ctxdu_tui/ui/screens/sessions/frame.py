"""What the sessions and spend screens share: the title, some keys, and the way to the inspector."""

import asyncio
from functools import partial
from typing import Any

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.widget import Widget

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import inspection_of
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.keyboard import KeyedScreen, Shortcut, holding_keys
from ctxdu_tui.ui.look import palette_for
from ctxdu_tui.ui.screens.dialogs import TextDialog, help_lines
from ctxdu_tui.ui.screens.inspector.screen import Inspector
from ctxdu_tui.ui.widgets.footer import Notices
from ctxdu_tui.ui.widgets.lists import ColumnList


class SessionsTitle(Widget):
    def __init__(self, chosen: str) -> None:
        super().__init__()
        self._chosen = chosen
        self._unread = 0
        self._notes: tuple[str, ...] = ()

    def show(self, unread: int, *notes: str) -> None:
        """The last notes stay longest as the screen narrows."""
        self._unread, self._notes = unread, notes
        self.refresh()

    def render(self) -> Text:
        palette = palette_for(self.app.current_theme)
        status = Text("● live", palette.good)
        if self._unread:
            status = Text(f"○ {self._unread:,} to read", palette.warning)
        sessions, spend = (
            Text(tab, "bold underline" if tab == self._chosen else palette.muted)
            for tab in ("sessions", "spend")
        )
        brand = Text("ctxdu", f"bold {palette.accent}")
        left = Text(" ").join([brand, sessions, Text("│", palette.faint), spend, status])
        notes = [Text(safe_line(note), palette.muted) for note in self._notes if note]
        dot = Text(" · ", palette.muted)
        room = self.size.width - left.cell_len
        while notes and dot.join(notes).cell_len >= room:
            notes.pop(0)
        right = dot.join(notes)
        return Text.assemble(left, " " * (room - right.cell_len), right, no_wrap=True)


class TableScreen(KeyedScreen):
    BINDINGS = [Binding("tab,shift+tab", "shortcut('tab')")]
    table: ColumnList[Any]

    def __init__(self, here: Inspection) -> None:
        """The options of `here` carry over to what is opened."""
        super().__init__()
        self._here = here
        self._notices = Notices(can_list_warnings=False)

    def last_shortcuts(self, legend: list[tuple[str, str]]) -> list[Shortcut]:
        def show_help() -> None:
            lines = partial(help_lines, self.groups, table=type(self.table), legend=legend)
            self.app.push_screen(TextDialog("Help", lines))

        return [
            Shortcut("T", "Switch between light and dark", self.app_action("toggle_dark")),
            Shortcut("question_mark", "Help", show_help),
            Shortcut("q", "Quit", self.app_action("quit")),
        ]

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self.table:
            self.action_shortcut("enter")

    async def inspect(
        self, link: Link, *, at: int | None = None, is_subagent: bool = False, then_press: str = ""
    ) -> None:
        inspection = inspection_of(link, self._here).with_options(at=at)
        inspector = await self._open(inspection, is_subagent=is_subagent)
        if inspector and then_press:
            inspector.action_shortcut(then_press)

    async def _open(self, inspection: Inspection, *, is_subagent: bool = False) -> Inspector | None:
        self._notices.say("Opening…")
        with holding_keys(self.app):
            try:
                inspection, context = await asyncio.to_thread(inspection.preload)
            except CtxduError as error:
                self._notices.say(str(error))
                return None
            self._notices.say("")
            if not self.is_active:
                return None
            inspector = Inspector(inspection, context, is_subagent=is_subagent)
            await self.app.push_screen(inspector)
            await inspector.has_figures.wait()
        return inspector

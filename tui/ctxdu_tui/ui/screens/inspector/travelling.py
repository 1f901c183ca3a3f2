"""The keys that go somewhere else: another source, or another point in time."""

import asyncio
import contextlib
from pathlib import Path

from textual import work
from textual.binding import Binding

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import inspection_of, places_for
from ctxdu.model.errors import CtxduError
from ctxdu.model.fitted import FittedItem
from ctxdu_tui.ui.rows import View
from ctxdu_tui.ui.screens.inspector.view import InspectorView
from ctxdu_tui.ui.screens.picker import Picker
from ctxdu_tui.ui.widgets.timeline import Timeline

_NEW_SESSION_SECONDS = 3


class Travelling(InspectorView):
    BINDINGS = [
        Binding("o", "open", "Open another transcript, task or file"),
        Binding("left_square_bracket", "step(-1)", "Timeline: the call before"),
        Binding("right_square_bracket", "step(1)", "Timeline: the call after"),
        Binding("left_curly_bracket", "leap(-1)", "Timeline: the jump or compaction before"),
        Binding("right_curly_bracket", "leap(1)", "Timeline: the jump or compaction after"),
        Binding("n", "now", "Timeline: back to now"),
        Binding("escape,h,left", "back"),
    ]
    _parents: tuple[Inspection, ...] = ()

    _neighbours: tuple[Path, frozenset[str]] | None = None

    def on_mount(self) -> None:
        self._look_for_a_new_session()
        self.set_interval(_NEW_SESSION_SECONDS, self._look_for_a_new_session)

    def _look_for_a_new_session(self) -> None:
        """After /clear the agent writes to a new file, and this one only looks live."""
        path = self.session.inspection.source.path
        if path is None or self.session.context.kind != "transcript":
            return
        with contextlib.suppress(OSError):
            names = frozenset(p.name for p in path.parent.iterdir() if p.suffix == path.suffix)
            if self._neighbours and self._neighbours[0] == path and names - self._neighbours[1]:
                self.notices.say(
                    "A new transcript has appeared beside this one; o lists it.", seconds=600
                )
            self._neighbours = path, names

    @work
    async def action_open(self) -> None:
        session = self.session
        places = await asyncio.to_thread(places_for, session.inspection, session.context)
        if place := await self.app.push_screen_wait(
            Picker(
                [*places, *self.examples]
                if session.context.kind == "task"
                else [*self.examples, *places]
            )
        ):
            parents = (*self._parents, session.inspection) if place.kind == "subagent" else ()
            await self._visit(place.inspection, parents)

    def on_allocation_table_entered(self) -> None:
        row = self.table.selected
        if row and isinstance(row.subject, FittedItem) and (link := row.subject.item.link):
            here = self.session.inspection
            self.run_worker(self._visit(inspection_of(link, here), (*self._parents, here)))
        else:
            self.pane.focus()

    def on_allocation_table_left(self) -> None:
        self.action_back()

    def action_back(self) -> None:
        if not self.leave_pane_or_filter() and self._parents:
            self.run_worker(self._visit(self._parents[-1], self._parents[:-1]))

    async def _visit(self, inspection: Inspection, parents: tuple[Inspection, ...]) -> None:
        try:
            await asyncio.to_thread(self.session.open, inspection)
        except CtxduError as error:
            self.notices.say(str(error))
            return
        self._parents = parents
        self.leave_pane_or_filter()
        self.table.show(view=View.first_of(self.session.context))
        self.table.move_to(0)
        self.notices.say("Esc goes back to its parent." if parents else "")

    def action_step(self, direction: int) -> None:
        self._go_to(self.timeline.neighbour(self.session.inspection.options.at, direction))

    def action_leap(self, direction: int) -> None:
        self._go_to(self.timeline.landmark(self.session.inspection.options.at, direction))

    def action_now(self) -> None:
        self._go_to(None)

    def on_timeline_picked(self, message: Timeline.Picked) -> None:
        self._go_to(message.call)

    def _go_to(self, call: int | None) -> None:
        self.change(self.session.inspection.with_options(at=call), undoable=False)

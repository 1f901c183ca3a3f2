"""Going to another source, and back from a subagent to its parent."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual.message import Message

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import Destination, destinations_from, inspection_of
from ctxdu.inspection.watch import Neighbours
from ctxdu.model.context import Context
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu_tui.ui.keyboard import Shortcut
from ctxdu_tui.ui.screens.dialogs import Picker
from ctxdu_tui.ui.screens.inspector.workbench import Workbench


@dataclass
class SessionsWanted(Message):
    here: Inspection
    others: Callable[[], Sequence[Destination]]
    """Finds what else can be opened from here."""


class NewcomerFound(Message):
    """A transcript has begun in the folder that is being inspected."""


class Traveller:
    def __init__(
        self, bench: Workbench, examples: Sequence[Destination], *, was_named: bool
    ) -> None:
        self._bench = bench
        self._live = bench.live
        self._examples = examples
        self._unchosen = None if was_named else self._live.inspection
        self._first_reported = _reported(self._live.context)
        self._neighbours: Neighbours | None = None
        self._newcomer: Inspection | None = None
        self._parents: list[Inspection] = []

    def shortcuts(self) -> list[Shortcut]:
        return [
            Shortcut("o", "Open another session, task or file", self._pick),
            Shortcut("N", "Open the transcript that has just begun", self._open_newcomer),
        ]

    @property
    def has_looked(self) -> bool:
        """Whether it knows the transcripts that were there already."""
        return self._neighbours is not None

    @property
    def has_parent(self) -> bool:
        return bool(self._parents)

    def follow(self, link: Link) -> None:
        here = self._live.inspection
        self._go(inspection_of(link, here), parents=[*self._parents, here])

    def move_to(self, link: Link) -> None:
        """It takes the place of what is open, so there is no parent to return to."""
        self._go(inspection_of(link, self._live.inspection), parents=[])

    def return_to_parent(self) -> bool:
        """False if there is none."""
        if not self._parents:
            return False
        self._go(self._parents[-1], parents=self._parents[:-1])
        return True

    async def look_for_a_new_transcript(self) -> None:
        """Opens it if the user has shown no interest in what is open, and otherwise offers it."""
        here = self._live.inspection
        if self._neighbours is None:
            self._neighbours = await asyncio.to_thread(
                Neighbours, here, self._live.context, was_named=self._unchosen is None
            )
        neighbours = self._neighbours
        found = await asyncio.to_thread(neighbours.newcomer)
        if found is None or neighbours is not self._neighbours:
            return
        self._bench.screen.post_message(NewcomerFound())
        self._newcomer = inspection_of(found.link, here).with_options(window=here.options.window)
        if self._may_leave_unasked(found.client):
            # Its first lines may not load yet, and then the next look tries again.
            with contextlib.suppress(CtxduError):
                await self._arrive(self._newcomer, parents=[])
                self._bench.say("Opened the transcript that has just begun.")
        else:
            self._bench.notices.offer("A new transcript has appeared. Press N to open it.")

    def _may_leave_unasked(self, client: str) -> bool:
        """A transcript that has grown here is being watched, and a context file comes first."""
        here = self._live.inspection
        facts = self._live.context.facts
        return (
            here == self._unchosen
            and here.options.client in (None, client)
            and bool(facts.transcript or facts.review)
            and _reported(self._live.context) == self._first_reported
            and self._bench.screen.is_active
        )

    def _open_newcomer(self) -> None:
        if self._newcomer:
            self._go(self._newcomer, parents=[])
        else:
            self._bench.say("No new transcript has appeared; o lists the others.")

    async def _pick(self) -> None:
        """Goes straight to the sessions, unless tasks, examples or near names are likelier."""
        here = self._live.inspection
        context = self._live.context
        screen = self._bench.screen
        others = partial(destinations_from, here, context, self._examples)
        sessions = SessionsWanted(here, others)
        if context.facts.transcript and not self._examples:
            screen.post_message(sessions)
            return
        offered = await asyncio.to_thread(others)
        if all(destination.is_the_folder for destination in offered):
            screen.post_message(sessions)
            return
        picked = await screen.app.push_screen_wait(Picker(offered))
        if isinstance(picked, Destination):
            parents = [*self._parents, here] if picked.is_subagent else []
            self._go(picked.inspection, parents=parents)
        elif picked:
            screen.post_message(sessions)

    def _go(self, inspection: Inspection, parents: list[Inspection]) -> None:
        async def go() -> None:
            try:
                await self._arrive(inspection, parents)
            except CtxduError as error:
                self._bench.say(str(error))

        self._bench.screen.run_worker(go())

    async def _arrive(self, inspection: Inspection, parents: list[Inspection]) -> None:
        await asyncio.to_thread(self._live.open, inspection)
        self._parents = parents
        self._unchosen = None
        self._neighbours = None
        self._newcomer = None
        self._bench.notices.offer("")
        self._bench.browser.start_over()
        # At once, or a transcript that begins before the next look would pass for an old one.
        self._neighbours = await asyncio.to_thread(
            Neighbours, inspection, self._live.context, was_named=True
        )
        self._bench.say("Esc goes back to its parent." if parents else "")


def _reported(context: Context) -> int | None:
    transcript = context.facts.transcript
    return transcript.reported if transcript else None

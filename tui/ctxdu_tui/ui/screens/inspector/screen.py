"""The inspector's layout: it hands each snapshot to its widgets, and each key to its owner."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.widgets import Static

from ctxdu.compaction.verdict import next_call
from ctxdu.inspection import Inspection
from ctxdu.inspection.live import LiveInspection
from ctxdu.inspection.places import Destination
from ctxdu.inspection.snapshots import Snapshot
from ctxdu.model.context import Context
from ctxdu.outputs.wording import bill_summary, window_summary
from ctxdu_tui.ui.advice import advice_on
from ctxdu_tui.ui.keyboard import KeyedScreen, Shortcut
from ctxdu_tui.ui.screens.dialogs import CopyByHand, TextDialog, help_lines
from ctxdu_tui.ui.screens.inspector import copying, reviewing, workbench
from ctxdu_tui.ui.screens.inspector.travelling import Traveller
from ctxdu_tui.ui.widgets.browser import Browser
from ctxdu_tui.ui.widgets.footer import LAST_HINTS, KeyHints, Notices
from ctxdu_tui.ui.widgets.header import Banner, BudgetBar, TitleBar, waiting_note
from ctxdu_tui.ui.widgets.pane import plain_lines
from ctxdu_tui.ui.widgets.table import AllocationTable
from ctxdu_tui.ui.widgets.timeline import TimelineChart

_SECONDS_BETWEEN_LOOKS = 1.0  # For a new transcript. A look only reads some folders' time stamps.
_HEIGHT_FOR_TIMELINE = 38
_SECONDS_BETWEEN_TICKS = 10  # The cache can expire while nothing else changes.


class Inspector(KeyedScreen):
    """Its threads run while it is mounted. Pushed over another screen, Esc returns to that one."""

    AUTO_FOCUS = "AllocationTable"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (150, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-snug"), (28, "-roomy")]
    BINDINGS = [Binding("escape,h,left", "back")]

    @dataclass
    class Published(Message):
        snapshot: Snapshot

    def __init__(
        self,
        inspection: Inspection,
        context: Context,
        examples: Sequence[Destination] = (),
        *,
        was_named: bool = True,
        is_subagent: bool = False,
    ) -> None:
        super().__init__()
        self.has_figures = asyncio.Event()
        self._subagent_place = (
            (inspection.source, inspection.options.session) if is_subagent else None
        )
        self._shown: Snapshot | None = None
        self.live = LiveInspection(
            inspection,
            context,
            publish=lambda snapshot: self.post_message(self.Published(snapshot)),
            crash=self.crash_with,
        )
        self.browser = Browser(self.live, lambda link: self.traveller.follow(link))
        self._title_bar = TitleBar(context.name)
        self._timeline = TimelineChart(
            current_call=lambda: self.live.inspection.options.at,
            pick=lambda call: self._bench.change_options(at=call),
        )
        self._wants_timeline: bool | None = None
        self._notices = Notices(can_list_warnings=True)
        self._bench = workbench.Workbench(
            self,
            self.live,
            self.browser,
            self._notices,
            self._title_bar,
            move_to=lambda link: self.traveller.move_to(link),
        )
        self.traveller: Traveller = Traveller(self._bench, examples, was_named=was_named)
        self._place_shown: object = None
        self.bind_shortcuts(self._shortcuts_by_group())

    def _shortcuts_by_group(self) -> dict[str, list[Shortcut]]:
        def bound(keys: workbench.Keys) -> list[Shortcut]:
            return [Shortcut(key, words, partial(run, self._bench)) for key, words, run in keys]

        return {
            "Choose": bound(workbench.KEYS),
            "Copy": bound(copying.KEYS),
            "Look": [
                *self.browser.shortcuts(),
                Shortcut("i", "Show or hide the timeline and the costs", self._toggle_timeline),
                Shortcut("w", "List the warnings", self._show_warnings),
                Shortcut("T", "Switch between light and dark", self.app_action("toggle_dark")),
            ],
            "Review": bound(reviewing.KEYS),
            "Go": [
                *self.traveller.shortcuts(),
                *self._timeline.shortcuts(),
                Shortcut("question_mark", "Help", self._show_help),
                Shortcut("ctrl+p", "Search every command", self.app_action("command_palette")),
                Shortcut("q", "Quit", self.app_action("quit")),
            ],
        }

    def compose(self) -> ComposeResult:
        yield self._title_bar
        awaited = self.live.inspection.source.path if self.live.context.is_awaited else None
        yield Static(waiting_note(awaited) if awaited else "", id="waiting")
        yield Banner()
        yield BudgetBar()
        yield self._timeline
        yield self.browser
        yield self._notices
        yield KeyHints(*LAST_HINTS)

    def on_mount(self) -> None:
        self.live.start()
        self.run_worker(self._keep_looking())
        self.set_interval(_SECONDS_BETWEEN_TICKS, self._show_advice)

    async def _keep_looking(self) -> None:
        while True:
            await self.traveller.look_for_a_new_transcript()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    def on_unmount(self) -> None:
        self.live.close()

    @on(AllocationTable.Left)
    def action_back(self) -> None:
        """One step out: of the pane or filter, else of a subagent, else of this screen."""
        if self.browser.leave_pane_or_filter() or self.traveller.return_to_parent():
            return
        if self.is_active and len(self.app.screen_stack) > 1:
            self.dismiss()

    @on(Published)
    def _show(self, message: Published) -> None:
        if self not in self.app.screen_stack:
            return  # It has just been closed, and its widgets may be gone.
        snapshot = message.snapshot
        self._title_bar.show(snapshot)
        self._title_bar.set_busy(self.live.is_busy)
        if self._shown and snapshot.follows_a_compaction(self._shown):
            self._greet_the_compaction(snapshot)
        self._shown = snapshot
        self._show_advice()
        self.query_one(BudgetBar).show(snapshot)
        self._timeline.show(snapshot.fit)
        self._place_timeline()
        self.set_class(snapshot.fit.context.is_awaited, "-waiting")
        self.browser.table.show(snapshot.shown)
        if snapshot.place != self._place_shown:
            self._place_shown = snapshot.place
            self.browser.table.select_leader()
        self._notices.show(snapshot)
        can_go_back = self.traveller.has_parent or self is not self.app.screen_stack[0]
        way_back = ["esc back"] if can_go_back else []
        self.query_one(KeyHints).show(*way_back, *hints_for(snapshot.fit.context))
        self.has_figures.set()
        self.call_after_refresh(self.live.note_drawn)

    def on_resize(self) -> None:
        self._place_timeline()

    def _place_timeline(self) -> None:
        """Unasked, it shows only where it is the subject or there is room to spare."""
        facts = self._shown.fit.context.facts if self._shown else None
        is_shown = False
        if facts and facts.timeline:
            unasked = bool(facts.trace) or self.size.height >= _HEIGHT_FOR_TIMELINE
            is_wanted = unasked if self._wants_timeline is None else self._wants_timeline
            is_shown = is_wanted or bool(facts.timeline.at)
        self.set_class(is_shown, "-timeline")

    def _toggle_timeline(self) -> None:
        if self.live.context.facts.timeline is None:
            self._notices.say("Only a transcript or a trace has a timeline.")
            return
        self._wants_timeline = not self.has_class("-timeline")
        if self.live.inspection.options.at:
            self._bench.change_options(at=None)
        self._place_timeline()

    def _greet_the_compaction(self, snapshot: Snapshot) -> None:
        """The command has been pasted, so the dialog that asks for that is in the way."""
        dialog = self.app.screen
        if isinstance(dialog, CopyByHand) and dialog.ends_with_compaction:
            dialog.dismiss()
        self._notices.announce_receipt(snapshot.fit)

    def _show_advice(self) -> None:
        if (snapshot := self._shown) is None:
            return
        inspection = snapshot.inspection
        place = (inspection.source, inspection.options.session)
        is_subagent = self.traveller.has_parent or place == self._subagent_place
        advice = advice_on(snapshot.shown, snapshot.verdict, is_subagent=is_subagent)
        self.query_one(Banner).show(advice)
        self._timeline.show_notes(_timeline_notes(snapshot))

    def _show_help(self) -> None:
        self.app.push_screen(TextDialog("Help", partial(help_lines, self.groups)))

    def _show_warnings(self) -> None:
        if text := "\n\n".join(self._notices.warnings):
            self.app.push_screen(TextDialog("Warnings", lambda palette, width: plain_lines(text)))
        else:
            self._notices.say("There are no warnings.")


def _timeline_notes(snapshot: Snapshot) -> list[str]:
    facts = snapshot.fit.context.facts
    if facts.trace:
        return [window_summary(snapshot.fit)]
    if facts.bill is None:
        return []
    notes = (
        " · ".join(bill_summary(facts.bill)),
        next_call(facts.bill.cache, snapshot.inspection.now()),
    )
    return list(filter(None, notes))


def hints_for(context: Context) -> list[str]:
    return [*_main_hints(context), "/ filter", "s sort", "z undo", "y copy", *LAST_HINTS]


def _main_hints(context: Context) -> list[str]:
    if context.facts.review:
        reviewing = ["space tick", "a copy remedies", "E edit", "C client", "A patch"]
        return [*reviewing, "p preview", "o open", "e budget"]
    copying = ["c compact", f"b {context.bundle_name}"]
    if context.facts.transcript:
        looking = ["p preview", "space pin", "[] step", "o open", "r receipt", "g group"]
        return ["t trim", *copying, "i timeline", *looking]
    if context.facts.timeline:
        return ["[] timeline", "{} landmarks", "p preview", f"b {context.bundle_name}", "o open"]
    return ["v verbosity", "p preview", "space pin", "d drop", *copying, "o open", "e budget"]

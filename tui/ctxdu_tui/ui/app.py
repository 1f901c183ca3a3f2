"""The Textual apps: wiring only."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.console import Console, RenderableType
from textual import on
from textual.app import SystemCommand
from textual.binding import Binding
from textual.css.query import NoMatches
from textual.screen import Screen

from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.places import Destination, destinations_from, has_nothing_to_show
from ctxdu.model.context import Context
from ctxdu.sessions.rows import SessionQuery
from ctxdu_tui.ui import look
from ctxdu_tui.ui.keyboard import KeyedScreen, PacedApp, spelled
from ctxdu_tui.ui.screens.inspector.screen import Inspector
from ctxdu_tui.ui.screens.inspector.travelling import NewcomerFound, SessionsWanted

# Imported where it is needed, since it would delay the inspector's first screen.
if TYPE_CHECKING:
    from ctxdu_tui.ui.screens.sessions import screen as sessions


class ThemedApp(PacedApp):
    """What the two apps share. They differ in the screen that they start on."""

    TITLE = "ctxdu"
    CSS_PATH = ["app.tcss", "screens/sessions/sessions.tcss"]
    BINDINGS = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self) -> None:
        super().__init__()
        self.crash: BaseException | None = None
        self._is_quitting = False
        # After a crash Textual prints local variables, which here are private prompts.
        self.error_console = Console(quiet=True)
        self.animation_level = "none"
        for theme in (look.DARK_THEME, look.LIGHT_THEME):
            self.register_theme(theme)
        wanted = look.starting_theme()
        self.theme = wanted if wanted in self.available_themes else look.DARK_THEME.name
        # Textual read TEXTUAL_THEME before these themes existed, and so took other colours.
        self.stylesheet.set_variables(self.get_css_variables())

    @on(SessionsWanted)
    def show_sessions(self, wanted: SessionsWanted) -> None:
        """Goes back to them if they are open beneath, so that screens never pile up."""
        from ctxdu_tui.ui.screens.sessions.screen import SessionsScreen

        if not any(isinstance(screen, SessionsScreen) for screen in self.screen_stack):
            self.push_screen(SessionsScreen(wanted.here, wanted.others, SessionQuery()))
        while not isinstance(self.screen, SessionsScreen):
            self.pop_screen()

    def action_toggle_dark(self) -> None:
        self.theme = (look.LIGHT_THEME if self.current_theme.dark else look.DARK_THEME).name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if not isinstance(screen, KeyedScreen):
            return
        for key, shortcut in screen.shortcuts.items():
            run = partial(screen.action_shortcut, key)
            yield SystemCommand(shortcut.description, f"Key: {spelled(key)}", run)

    async def action_quit(self) -> None:
        self._is_quitting = True
        await super().action_quit()

    def bell(self) -> None:
        """Textual has no hook for a crash, but it rings or panics while it handles the error."""
        self._note_crash()

    def panic(self, *renderables: RenderableType) -> None:
        self._note_crash()
        super().panic()

    def _note_crash(self) -> None:
        error = sys.exception()
        if self._is_quitting and isinstance(error, NoMatches):
            return  # Quitting has overtaken a screen that was still being built or redrawn.
        self.crash = self.crash or error


class CtxduApp(ThemedApp):
    """Starts on the inspector, or over it on the sessions if the folder has nothing to show."""

    def __init__(
        self,
        inspection: Inspection,
        context: Context,
        examples: Sequence[Destination] = (),
        *,
        was_named: bool = True,
    ) -> None:
        super().__init__()
        self.inspector = Inspector(inspection, context, examples, was_named=was_named)
        self._stand_in: sessions.SessionsScreen | None = None
        if not was_named and has_nothing_to_show(context):
            from ctxdu_tui.ui.screens.sessions.screen import SessionsScreen

            others = partial(destinations_from, inspection, context)
            query = SessionQuery(client=inspection.options.client)
            self._stand_in = SessionsScreen(inspection, others, query)

    def get_default_screen(self) -> Screen[None]:
        return self.inspector

    def on_mount(self) -> None:
        if self._stand_in:
            self.push_screen(self._stand_in)

    @on(NewcomerFound)
    def _make_way_for_the_newcomer(self) -> None:
        """Unless the user has taken an interest in the sessions, where it shows as a row."""
        if self._stand_in and self.screen is self._stand_in and self._stand_in.is_untouched:
            self.pop_screen()


class SessionsApp(ThemedApp):
    def __init__(
        self, query: SessionQuery, examples: Sequence[Destination] = (), *, on_spend: bool = False
    ) -> None:
        from ctxdu_tui.ui.screens.sessions.screen import SessionsScreen

        super().__init__()
        here = Inspection(Source("."))
        others = partial(destinations_from, here, None, examples)
        self.sessions = SessionsScreen(here, others, query)
        self._starts_on_spend = on_spend

    def get_default_screen(self) -> Screen[None]:
        return self.sessions

    def on_mount(self) -> None:
        if self._starts_on_spend:
            self.sessions.show_spend()

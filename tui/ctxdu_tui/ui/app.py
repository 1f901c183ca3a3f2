"""The Textual app: wiring only."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.worker import WorkerFailed

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import Destination
from ctxdu.model import Context
from ctxdu_tui.ui import look
from ctxdu_tui.ui.screens.help import spelled
from ctxdu_tui.ui.screens.inspector import Inspector
from ctxdu_tui.ui.typeahead import PacedApp


class CtxduApp(PacedApp):
    TITLE = "ctxdu"
    CSS_PATH = "app.tcss"
    BINDINGS = [Binding("ctrl+c", "quit", priority=True)]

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
        self.crash: BaseException | None = None
        self.animation_level = "none"
        for theme in (look.DARK_THEME, look.LIGHT_THEME):
            self.register_theme(theme)
        wanted = look.starting_theme()
        self.theme = wanted if wanted in self.available_themes else look.DARK_THEME.name
        # Textual read TEXTUAL_THEME before these themes existed, and so took other colours.
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[None]:
        return self.inspector

    def action_toggle_dark(self) -> None:
        self.theme = (look.LIGHT_THEME if self.current_theme.dark else look.DARK_THEME).name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if not isinstance(screen, Inspector):
            return
        for key, shortcut in screen.shortcuts.items():
            run = partial(screen.action_shortcut, key)
            yield SystemCommand(shortcut.description, f"Key: {spelled(key)}", run)

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print local variables, which here are private prompts.
        cause = error.error if isinstance(error, WorkerFailed) else error
        self.crash = self.crash or cause
        self.exit(return_code=1)

"""The Textual app: wiring only."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.worker import WorkerFailed

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import Place
from ctxdu.model import Context
from ctxdu_tui.ui import look
from ctxdu_tui.ui.screens.help import keys_of
from ctxdu_tui.ui.screens.inspector import Inspector
from ctxdu_tui.ui.typeahead import PacedApp


class CtxduApp(PacedApp):
    TITLE = "ctxdu"
    CSS_PATH = "app.tcss"
    BINDINGS = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(
        self, inspection: Inspection, context: Context, examples: Sequence[Place] = ()
    ) -> None:
        super().__init__()
        self.inspector = Inspector(inspection, context, examples)
        self.crash: BaseException | None = None
        self.animation_level = "none"
        for theme in (look.DARK_THEME, look.LIGHT_THEME):
            self.register_theme(theme)
        wanted = look.starting_theme()
        self.theme = wanted if wanted in self.available_themes else look.DARK_THEME.name

    def get_default_screen(self) -> Screen[None]:
        return self.inspector

    def action_toggle_dark(self) -> None:
        self.theme = (look.LIGHT_THEME if self.current_theme.dark else look.DARK_THEME).name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        groups = self.inspector.commands().values() if screen is self.inspector else ()
        for binding in chain.from_iterable(groups):
            run = partial(self.run_action, binding.action, screen)
            yield SystemCommand(binding.description, f"Key: {keys_of(binding)}", run)

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print local variables, which here are private prompts.
        self.crash = self.crash or (error.error if isinstance(error, WorkerFailed) else error)
        self.exit(return_code=1)

"""The main screen: turns keys into changes of the session, and snapshots into a picture."""

from functools import partial

from textual.binding import Binding

from ctxdu_tui.ui.screens.dialog import Reader
from ctxdu_tui.ui.screens.help import described, help_lines
from ctxdu_tui.ui.screens.inspector.choosing import Choosing
from ctxdu_tui.ui.screens.inspector.copying import Copying
from ctxdu_tui.ui.screens.inspector.reviewing import Reviewing
from ctxdu_tui.ui.screens.inspector.travelling import Travelling
from ctxdu_tui.ui.screens.inspector.view import InspectorView
from ctxdu_tui.ui.widgets.lines import CursorList
from ctxdu_tui.ui.widgets.table import AllocationTable


class Inspector(Choosing, Copying, Reviewing, Travelling):
    BINDINGS = [
        Binding("question_mark", "help", "Help"),
        Binding("ctrl+p", "app.command_palette", "Search every command"),
        Binding("q", "app.quit", "Quit"),
    ]

    def commands(self) -> dict[str, list[Binding]]:
        return {
            "Choose": described(Choosing.BINDINGS),
            "Copy": described(Copying.BINDINGS),
            "Look": described(InspectorView.BINDINGS),
            "Review": described(Reviewing.BINDINGS),
            "Go": described([*Travelling.BINDINGS, *Inspector.BINDINGS]),
        }

    def action_help(self) -> None:
        moves = described([*CursorList.BINDINGS[:2], *AllocationTable.BINDINGS])
        self.app.push_screen(Reader("Help", partial(help_lines, {"Move": moves} | self.commands())))

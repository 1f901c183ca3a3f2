"""The top line: what is open, whether it is followed, and how it is counted."""

from pathlib import PurePath

from rich.text import Text
from textual.widget import Widget

from ctxdu.inspection.disk import working_folder
from ctxdu.inspection.live import Snapshot
from ctxdu.model import Context
from ctxdu.outputs import wording
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import Palette, palette_for

_BRAND = "ctxdu "
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_SECONDS_A_FRAME = 0.1
_NARROWEST_WITH_SETTINGS = 60
_SHORTEST_NAME = 8


class TitleBar(Widget):
    """Spins while work is under way."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._source = _last_two_parts(name)
        self._settings = ""
        self._is_followed = False
        self._is_stale = False
        self._is_waiting = False
        self._frame = 0

    def on_mount(self) -> None:
        self._spinner = self.set_interval(_SECONDS_A_FRAME, self._spin)

    def show(self, snapshot: Snapshot) -> None:
        context = snapshot.fit.context
        self._source = context.facts.title or _short_name(context)
        *settings, verbosity = wording.settings(snapshot.fit)
        if snapshot.fit.has_pruning:
            settings.append(verbosity)
        self._settings = " · ".join(settings)
        self._is_followed = snapshot.inspection.source.path is not None
        self._is_stale = bool(snapshot.error)
        self._is_waiting = context.is_awaited
        self.refresh()

    def set_busy(self, busy: bool) -> None:
        if busy:
            self._spinner.resume()
        else:
            self._spinner.pause()
            self._frame = 0
            self.refresh()

    def _spin(self) -> None:
        self._frame += 1
        self.refresh()

    def render(self) -> Text:
        palette = palette_for(self.app.current_theme)
        width = self.size.width
        status = self._status(palette)
        has_settings = width >= _NARROWEST_WITH_SETTINGS and not self._is_waiting
        settings = self._settings if has_settings else ""
        room = width - len(_BRAND) - len(status) - len(settings) - 2
        name = Text(safe_line(self._source))
        name.truncate(max(_SHORTEST_NAME, room), overflow="ellipsis")
        left = Text.assemble((_BRAND, f"bold {palette.accent}"), name, status)
        gap = " " * max(1, width - left.cell_len - len(settings))
        return Text.assemble(left, gap, (settings, palette.muted), no_wrap=True)

    def _status(self, palette: Palette) -> Text:
        if self._frame:
            return Text(f" {_SPINNER[self._frame % len(_SPINNER)]} counting", palette.warning)
        if self._is_stale:
            return Text(" ● stale", palette.bad)
        if self._is_waiting:
            return Text(" ○ waiting", palette.warning)
        if self._is_followed:
            return Text(" ● live", palette.good)
        return Text()


def _short_name(context: Context) -> str:
    """A transcript is named by its working folder, since its own folder's name is encoded."""
    if context.facts.transcript and context.facts.folder:
        return f"{PurePath(context.facts.folder).name}/{PurePath(context.name).name}"
    return _last_two_parts(context.name)


def _last_two_parts(path: str) -> str:
    return "/".join(PurePath(path).parts[-2:]) or (working_folder() or PurePath()).name

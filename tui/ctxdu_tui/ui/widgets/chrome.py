"""The lines around the table: the title, notices, and the keys."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from rich.text import Text
from textual.timer import Timer
from textual.widget import Widget

from ctxdu.inspection.compacting import receipt_of
from ctxdu.inspection.live import Snapshot
from ctxdu.outputs import wording
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import palette_for

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_MESSAGE_SECONDS = 8


def _short(name: str) -> str:
    return "/".join(PurePath(name).parts[-2:]) or Path.cwd().name


class TitleBar(Widget):
    """Says what is open, and spins while work is under way."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._source, self._state = _short(name), ""
        self._settings: list[str] = []
        self._frame = 0

    def on_mount(self) -> None:
        self._spinner = self.set_interval(0.1, self._spin)

    def show(self, snapshot: Snapshot) -> None:
        is_live = snapshot.inspection.source.path is not None
        context, self._settings = snapshot.fit.context, wording.settings(snapshot.fit)
        self._source = context.facts.title or _short(context.name)
        self._state = "stale" if snapshot.error else "live" if is_live else ""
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
        state = Text(f" ● {self._state}" if self._state else "")
        state.stylize(palette.bad if self._state == "stale" else palette.good)
        if self._frame:
            state = Text(f" {_SPINNER[self._frame % len(_SPINNER)]} counting", palette.warning)
        settings = Text(" · ".join(self._settings) if self.size.width >= 60 else "", palette.muted)
        name = Text(safe_line(self._source))
        name.truncate(max(8, self.size.width - len(state) - len(settings) - 8), overflow="ellipsis")
        left = Text.assemble(("ctxdu ", f"bold {palette.accent}"), name, state)
        gap = " " * max(1, self.size.width - left.cell_len - len(settings))
        return Text.assemble(left, gap, settings, no_wrap=True)


class Notices(Widget):
    """An error for as long as it holds; otherwise a passing message, or else the first warning."""

    _error = _message = _receipt = ""
    warnings: Sequence[str] = ()
    _timer: Timer | None = None

    def show(self, snapshot: Snapshot) -> None:
        self._error, self.warnings = snapshot.error, snapshot.warnings
        receipt = receipt_of(snapshot.fit)
        self._receipt = ""
        if receipt and receipt.is_checkable and receipt.missing:
            lost = ", ".join(check.name for check in receipt.missing)
            self._receipt = f"Missing from the last summary (r receipt, m copy): {lost}"
        self.refresh(layout=True)

    def say(self, message: str, seconds: float = _MESSAGE_SECONDS) -> None:
        self._message = message
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(seconds, lambda: self.say("")) if message else None
        self.refresh(layout=True)

    def render(self) -> Text:
        palette, lines = palette_for(self.app.current_theme), []
        if self._error:
            lines.append(
                Text(f"✗ {safe_line(self._error)} (showing the last good view)", palette.bad)
            )
        if self._message:
            lines.append(Text(safe_line(self._message), palette.good))
        if self._receipt and not lines:
            lines.append(Text(clipped(safe_line(self._receipt), self.size.width), palette.warning))
        if self.warnings and not lines:
            more = f" (+{len(self.warnings) - 1}; w lists them)" if len(self.warnings) > 1 else ""
            lines.append(Text(f"! {safe_line(self.warnings[-1])}{more}", palette.warning))
        return Text("\n").join(lines)


class KeyHints(Widget):
    """As many keys as there is room for. The last two, help and the way out, always show."""

    def __init__(self, *hints: str) -> None:
        super().__init__()
        self.hints = hints

    def show(self, *hints: str) -> None:
        self.hints = hints
        self.refresh()

    def render(self) -> Text:
        palette, hints = palette_for(self.app.current_theme), list(self.hints)
        while len(hints) > 2 and len("  ".join(hints)) > self.size.width:
            del hints[-3]
        pairs = (hint.partition(" ") for hint in hints)
        return Text("  ", no_wrap=True).join(
            Text.assemble((key, f"bold {palette.accent}"), (f" {action}", palette.muted))
            for key, _, action in pairs
        )

"""The bottom of the screen: notices of what happened, and the line of keys."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text
from textual.timer import Timer
from textual.widget import Widget

from ctxdu.inspection.snapshots import Snapshot
from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import palette_for

_MESSAGE_SECONDS = 8
_NOUNS = {"pin": "pin", "request": "message", "decision": "message", "todo": "step", "file": "file"}
LAST_HINTS = ("? help", "q quit")
_GAP = "  "
_ALWAYS_SHOWN = 2


class Notices(Widget):
    """An error and a passing message. With neither: what a compaction lost, else a warning."""

    def __init__(self, *, can_list_warnings: bool) -> None:
        super().__init__()
        self._how_to_list = "; w lists them" if can_list_warnings else " more"
        self.warnings: Sequence[str] = ()
        self._error = ""
        self.message = ""
        self._offer = ""
        self._losses = ""
        self._expiry: Timer | None = None

    def show(self, snapshot: Snapshot) -> None:
        self.warnings = snapshot.warnings
        self._error = snapshot.error
        self._losses = _losses(snapshot.fit)
        self._redraw()

    def announce_receipt(self, result: Fit) -> None:
        """Losses have a notice of their own, which a message would hide."""
        self.say("" if _losses(result) else "Compacted. r shows the receipt.")

    def warn(self, warnings: Sequence[str]) -> None:
        """For a screen that has no snapshot."""
        self.warnings = warnings
        self._redraw()

    def offer(self, offer: str) -> None:
        """Stands until it is withdrawn, since the user is busy in the agent's window."""
        if offer != self._offer:
            self._offer = offer
            self._redraw()

    def say(self, message: str) -> None:
        """An empty message clears the last one."""
        self.message = message
        if self._expiry:
            self._expiry.stop()
        self._expiry = self.set_timer(_MESSAGE_SECONDS, lambda: self.say("")) if message else None
        self._redraw()

    def _redraw(self) -> None:
        self.display = any((self._error, self.message, self._offer, self._losses, self.warnings))
        self.refresh(layout=True)

    def render(self) -> Text:
        palette = palette_for(self.app.current_theme)
        lines = []
        if self._error:
            error = f"✗ {safe_line(self._error)} (showing the last good view)"
            lines.append(Text(error, palette.bad))
        if self.message:
            lines.append(Text(safe_line(self.message), palette.good))
        if self._offer:
            lines.append(Text(f"● {safe_line(self._offer)}", f"bold {palette.accent}"))
        if self._losses and not lines:
            lines.append(Text(self._losses, palette.warning))
        if self.warnings and not lines:
            others = len(self.warnings) - 1
            more = f" (+{others}{self._how_to_list})" if others else ""
            lines.append(Text(f"! {safe_line(self.warnings[-1])}{more}", palette.warning))
        return Text("\n").join(lines)


def _losses(result: Fit) -> str:
    if result.context.facts.work.compacted is None:
        return ""
    from ctxdu.compaction.receipt import receipt_of

    receipt = receipt_of(result)
    if not (receipt and receipt.is_checkable and receipt.missing):
        return ""
    tally = Counter(_NOUNS[check.kind] for check in receipt.missing)
    counts = ", ".join(counted(number, noun) for noun, number in tally.items())
    return f"Not quoted in the last summary: {counts} (r receipt, m copy)"


class KeyHints(Widget):
    """As many keys as there is room for. The last two, help and the way out, always show."""

    def __init__(self, *hints: str) -> None:
        """Each hint is a key, a space, and what the key does."""
        super().__init__()
        self._hints = hints

    def show(self, *hints: str) -> None:
        self._hints = hints
        self.refresh()

    def render(self) -> Text:
        optional = list(self._hints[:-_ALWAYS_SHOWN])
        last = list(self._hints[-_ALWAYS_SHOWN:])
        while optional and len(_GAP.join(optional + last)) > self.size.width:
            optional.pop()
        return Text(_GAP, no_wrap=True).join(self._styled(hint) for hint in optional + last)

    def _styled(self, hint: str) -> Text:
        palette = palette_for(self.app.current_theme)
        key, _, action = hint.partition(" ")
        return Text.assemble((key, f"bold {palette.accent}"), (f" {action}", palette.muted))

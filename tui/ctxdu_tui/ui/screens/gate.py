"""The gate: the `/compact` command, its two lists, and the choice to take it or not."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button

from ctxdu.inspection.compacting import (
    ALWAYS_KEPT,
    LONGEST_COMMAND,
    Phrase,
    Preset,
    Wishes,
    gate_for,
    write_command,
)
from ctxdu.io.secrets import masked
from ctxdu.model.fitted import Fit
from ctxdu.outputs.command import remarks
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.screens.dialog import Dialog, Prompt, label
from ctxdu_tui.ui.widgets.chrome import KeyHints
from ctxdu_tui.ui.widgets.lines import CursorList


@dataclass(frozen=True)
class Verdict:
    """A command to copy, or with none, a wish for the handoff bundle."""

    line: str = ""
    reminder: str = ""


@dataclass
class _Entry:
    side: str
    phrase: Phrase
    is_ticked: bool = True
    is_users: bool = False
    replaces: Phrase | None = None


class _Checklist(CursorList):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[_Entry] = []
        self.left_out: tuple[Phrase, ...] = ()

    def draw(self, index: int) -> Text:
        entry, palette = self.entries[index], self.palette
        starts_side = index == 0 or self.entries[index - 1].side != entry.side
        side = entry.side if starts_side or index == self.cursor else ""
        is_left_out = entry.is_ticked and entry.phrase in self.left_out
        note = " (no room)" if is_left_out else ""
        line = Text.assemble(
            (side.ljust(9), palette.good if entry.side == "Preserve" else palette.bad),
            "[x] " if entry.is_ticked else "[ ] ",
            (
                clipped(safe_line(str(entry.phrase)), self.line_width - 14 - len(note)),
                "" if entry.is_ticked and not is_left_out else palette.muted,
            ),
            (note, palette.warning),
        )
        return self.marked(index, line)


class Gate(Dialog[Verdict]):
    AUTO_FOCUS = "_Checklist"
    BINDINGS = [
        Binding("enter", "compact", "Compact"),
        Binding("space", "tick", "Tick"),
        Binding("e", "edit", "Edit"),
        Binding("a", "add('Preserve')", "Add to Preserve"),
        Binding("d", "add('Discard')", "Add to Discard"),
        Binding("p", "preset", "Next preset"),
        Binding("b", "handoff", "Copy the bundle instead"),
    ]

    def __init__(self, result: Fit, presets: Mapping[str, Preset], *, redact: bool) -> None:
        super().__init__(classes="tall")
        self._fit, self._presets, self._preset = result, presets, ""
        self._wishes = Wishes(redact=redact)
        self._gate = gate_for(result, self._wishes)
        self._list = _Checklist()
        self._line = ""

    def compose(self) -> ComposeResult:
        with self.frame("Compact"):
            with VerticalScroll(id="gate-text"):
                yield label("", "opening")
                yield label("", "caveat", "warning")
                yield label("", "command")
                yield label("", "remarks", "warning")
                yield label("", "forecast", "muted")
            yield self._list
            with Horizontal(id="buttons"):
                yield Button("Compact (enter)", "primary", action="screen.compact", compact=True)
                yield Button("Skip (esc)", action="screen.dismiss", compact=True)
                yield label("", "length", "muted")
            yield KeyHints(
                "space tick",
                "e edit",
                "a preserve…",
                "d discard…",
                "p preset",
                "b handoff" if self._fit.context.facts.transcript else "b bundle",
            )

    def on_mount(self) -> None:
        self._start_lists()

    def _start_lists(self) -> None:
        """What the user ticked off or wrote stays when the preset changes."""
        old = self._list.entries
        unticked = {entry.phrase for entry in old if not entry.is_ticked}
        edited = {entry.replaces for entry in old}
        self._list.entries = []
        for side, phrases in (("Preserve", self._gate.preserve), ("Discard", self._gate.discard)):
            self._list.entries += (
                _Entry(side, p, p not in unticked) for p in phrases if p not in edited
            )
        for entry in old:
            if entry.is_users:
                self._insert(entry)
        self._rewrite()

    def _insert(self, entry: _Entry) -> None:
        """Ahead of all but the step in progress and the last edited file."""
        entries = self._list.entries
        is_ahead = (
            e.side == "Preserve" and (entry.side == "Discard" or e.phrase.kind in ALWAYS_KEPT)
            for e in entries
        )
        entries.insert(sum(is_ahead), entry)

    def _rewrite(self) -> None:
        ticked = [entry for entry in self._list.entries if entry.is_ticked]
        command = write_command(
            *([e.phrase for e in ticked if e.side == side] for side in ("Preserve", "Discard"))
        )
        gate, self._line, self._list.left_out = self._gate, command.line, command.left_out
        self.set_label("opening", "\n".join(gate.opening))
        self.set_label("caveat", gate.caveat and f"{gate.caveat} Press b to copy one.")
        self.set_label("command", command.line)
        self.set_label("remarks", "\n".join(remarks(command)))
        self.set_label("forecast", " ".join(gate.forecast))
        self.set_label(
            "length", f"{len(command.line)}/{LONGEST_COMMAND} · preset: {self._preset or 'none'}"
        )
        self._list.redraw(len(self._list.entries))

    def action_compact(self) -> None:
        self.dismiss(Verdict(self._line, f"{self._gate.caveat} {self._gate.reminder}".strip()))

    def action_handoff(self) -> None:
        self.dismiss(Verdict())

    def action_tick(self) -> None:
        for entry in self._list.entries[self._list.cursor :][:1]:
            entry.is_ticked = not entry.is_ticked
            self._rewrite()

    def action_edit(self) -> None:
        for entry in self._list.entries[self._list.cursor :][:1]:
            self._ask(entry.side, entry)

    def action_add(self, side: str) -> None:
        self._ask(side, None)

    def _ask(self, side: str, entry: _Entry | None) -> None:
        def apply(text: str | None) -> None:
            if text and text.strip():
                text = masked(text) if self._wishes.redact else text
                if entry:
                    entry.replaces = entry.replaces or entry.phrase
                    entry.phrase, entry.is_users = Phrase(text, entry.phrase.kind), True
                else:
                    self._insert(_Entry(side, Phrase(text), is_users=True))
                self._rewrite()

        title = f"{side}: name a thing, do not give an order"
        self.app.push_screen(Prompt(title, entry.phrase.text if entry else ""), apply)

    def action_preset(self) -> None:
        names = ["", *self._presets]
        self._preset = names[(names.index(self._preset) + 1) % len(names)]
        self._wishes = replace(self._wishes, preset=self._presets.get(self._preset))
        self._gate = gate_for(self._fit, self._wishes)
        self._start_lists()
        self._list.move_to(0)

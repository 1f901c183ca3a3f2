"""The gate: the `/compact` command, its two lists, and the choice to take it or not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button

from ctxdu.inspection.compacting import (
    LONGEST_COMMAND,
    Command,
    Gate,
    Phrase,
    Preset,
    Wishes,
    gate_for,
    write_command,
)
from ctxdu.inspection.live import Snapshot
from ctxdu.outputs.command import remarks
from ctxdu_tui.ui.cycling import following
from ctxdu_tui.ui.screens.dialog import Dialog, PromptDialog, label
from ctxdu_tui.ui.widgets.checklist import DISCARD, PRESERVE, Checklist, ListedPhrase
from ctxdu_tui.ui.widgets.key_hints import KeyHints


@dataclass(frozen=True)
class CommandWanted:
    line: str
    reminder: str


class GateDialog(Dialog[CommandWanted | Literal["bundle"]]):
    """Answers with the command to copy, or a wish for the bundle instead. Skip answers None."""

    AUTO_FOCUS = "Checklist"
    BINDINGS = [
        Binding("enter", "compact", "Compact"),
        Binding("space", "tick", "Tick"),
        Binding("e", "edit", "Edit"),
        Binding("a", f"add({PRESERVE!r})", "Add to Preserve"),
        Binding("d", f"add({DISCARD!r})", "Add to Discard"),
        Binding("p", "preset", "Next preset"),
        Binding("b", "dismiss('bundle')", "Copy the bundle instead"),
    ]

    def __init__(self, snapshot: Snapshot, presets: Mapping[str, Preset]) -> None:
        super().__init__(classes="tall")
        self._fit = snapshot.fit
        self._inspection = snapshot.inspection
        self._presets = presets
        self._preset_name = ""
        self._list = Checklist()
        self._gate = self._gate_for_preset()

    def compose(self) -> ComposeResult:
        with self.frame("Compact"):
            with VerticalScroll(id="gate-text"):
                yield label(id="opening")
                yield label(id="caveat", classes="warning")
                yield label(id="command")
                yield label(id="remarks", classes="warning")
                yield label(id="forecast", classes="muted")
            yield self._list
            with Horizontal(id="buttons"):
                yield Button("Compact (enter)", "primary", action="screen.compact", compact=True)
                yield Button("Skip (esc)", action="screen.dismiss", compact=True)
                yield label(id="length", classes="muted")
            yield KeyHints(
                "space tick",
                "e edit",
                "a preserve…",
                "d discard…",
                "p preset",
                f"b {self._fit.context.bundle_name}",
            )

    def on_mount(self) -> None:
        self._show_gate()

    def action_compact(self) -> None:
        reminder = f"{self._gate.caveat} {self._gate.reminder}".strip()
        self.dismiss(CommandWanted(line=self._command().line, reminder=reminder))

    def action_tick(self) -> None:
        if entry := self._list.selected:
            entry.is_ticked = not entry.is_ticked
            self._show_command()

    def action_edit(self) -> None:
        if entry := self._list.selected:
            self._ask(entry.side, entry.phrase.text, then=entry.reword)

    def action_add(self, side: str) -> None:
        def add(text: str) -> None:
            self._list.add(ListedPhrase(side=side, phrase=Phrase(text), is_by_user=True))

        self._ask(side, "", then=add)

    def action_preset(self) -> None:
        self._preset_name = following(self._preset_name, ["", *self._presets])
        self._gate = self._gate_for_preset()
        self._show_gate()
        self._list.move_to(0)

    def _ask(self, side: str, text: str, then: Callable[[str], None]) -> None:
        def apply(answer: str | None) -> None:
            if answer and answer.strip():
                then(self._inspection.masked(answer))
                self._show_command()

        title = f"{side}: name a thing, do not give an order"
        self.app.push_screen(PromptDialog(title, text), apply)

    def _gate_for_preset(self) -> Gate:
        preset = self._presets.get(self._preset_name)
        return gate_for(self._fit, Wishes(preset=preset, redact=self._inspection.options.redact))

    def _command(self) -> Command:
        return write_command(self._list.ticked(PRESERVE), self._list.ticked(DISCARD))

    def _show_gate(self) -> None:
        gate = self._gate
        self.set_label("opening", "\n".join(gate.opening))
        self.set_label("caveat", f"{gate.caveat} Press b to copy one." if gate.caveat else "")
        self.set_label("forecast", " ".join(gate.forecast))
        self._list.suggest(preserve=gate.preserve, discard=gate.discard)
        self._show_command()

    def _show_command(self) -> None:
        command = self._command()
        preset = self._preset_name or "none"
        self.set_label("command", command.line)
        self.set_label("remarks", "\n".join(remarks(command)))
        self.set_label("length", f"{len(command.line)}/{LONGEST_COMMAND} · preset: {preset}")
        self._list.show(command.left_out)

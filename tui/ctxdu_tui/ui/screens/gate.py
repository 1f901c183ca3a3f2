"""The gate: the `/compact` command, its two lists, and the choice to take it or not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button

from ctxdu.compaction.command import LONGEST_COMMAND, Command, Phrase, write_command
from ctxdu.compaction.gate import Gate, Paste, PasteSteps, Wishes, delivery_for, gate_for
from ctxdu.inspection.live import Snapshot
from ctxdu.model.options import Preset
from ctxdu.outputs.command import follow_up_remarks, remarks
from ctxdu_tui.ui.cycling import following
from ctxdu_tui.ui.gate_draft import DISCARD, PRESERVE, GateDraft, ListedPhrase
from ctxdu_tui.ui.screens.dialog import Dialog, PromptDialog, label
from ctxdu_tui.ui.widgets.checklist import Checklist
from ctxdu_tui.ui.widgets.key_hints import KeyHints


@dataclass(frozen=True)
class CommandWanted:
    delivery: PasteSteps
    reminder: str


@dataclass(frozen=True)
class OriginWanted:
    phrase: Phrase


class GateDialog(Dialog[CommandWanted | OriginWanted | Literal["bundle"]]):
    """Answers with what to copy or where to go. Skip answers None."""

    AUTO_FOCUS = "Checklist"
    BINDINGS = [
        Binding("enter", "compact", "Compact"),
        Binding("space", "tick", "Tick"),
        Binding("g", "go_to_origin", "Go to where it came from"),
        Binding("e", "edit", "Edit"),
        Binding("a", f"add({PRESERVE!r})", "Add to Preserve"),
        Binding("d", f"add({DISCARD!r})", "Add to Discard"),
        Binding("p", "preset", "Next preset"),
        Binding("b", "dismiss('bundle')", "Copy the bundle instead"),
    ]

    def __init__(self, snapshot: Snapshot, presets: Mapping[str, Preset], draft: GateDraft) -> None:
        super().__init__(classes="tall")
        self._fit = snapshot.fit
        self._inspection = snapshot.inspection
        self._presets = presets
        self._draft = draft
        self._list = Checklist(draft)
        self._gate = self._gate_for_preset()

    def compose(self) -> ComposeResult:
        with self.frame("Compact"):
            yield label(id="opening")
            yield self._list
            with VerticalScroll(id="gate-text"):
                yield label(id="caveat", classes="warning")
                yield label(id="pastes")
                yield label(id="remarks", classes="warning")
                yield label(id="forecast", classes="muted")
            with Horizontal(id="buttons"):
                yield Button("Compact (enter)", "primary", action="screen.compact", compact=True)
                yield Button("Skip (esc)", action="screen.dismiss", compact=True)
                yield label(id="length", classes="muted")
            yield KeyHints(
                "space tick",
                "g source",
                "e edit",
                "a preserve…",
                "d discard…",
                "p preset",
                f"b {self._fit.context.bundle_name}",
            )

    def on_mount(self) -> None:
        self._show_gate()
        self._list.move_to(self._draft.cursor)

    def action_compact(self) -> None:
        delivery = delivery_for(self._gate, self._command())
        self.dismiss(CommandWanted(delivery=delivery, reminder=self._gate.reminder))

    def action_go_to_origin(self) -> None:
        entry = self._list.selected
        if entry and (entry.phrase.item or entry.phrase.call):
            self._draft.cursor = self._list.cursor
            self.dismiss(OriginWanted(entry.phrase))
        else:
            self.set_label("length", "This entry has no one source.")

    def action_tick(self) -> None:
        if entry := self._list.selected:
            entry.is_ticked = not entry.is_ticked
            self._show_command()

    def action_edit(self) -> None:
        if entry := self._list.selected:
            self._ask(entry.side, entry.phrase.text, then=entry.reword)

    def action_add(self, side: str) -> None:
        def add(text: str) -> None:
            self._draft.add(ListedPhrase(side=side, phrase=Phrase(text), is_by_user=True))

        self._ask(side, "", then=add)

    def action_preset(self) -> None:
        self._draft.preset_name = following(self._draft.preset_name, ["", *self._presets])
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
        preset = self._presets.get(self._draft.preset_name)
        return gate_for(self._fit, Wishes(preset=preset, redact=self._inspection.options.redact))

    def _command(self) -> Command:
        return write_command(self._draft.ticked(PRESERVE), self._draft.ticked(DISCARD))

    def _show_gate(self) -> None:
        gate = self._gate
        self.set_label("opening", "\n".join(gate.opening))
        self.set_label("forecast", " ".join(gate.forecast))
        self._draft.suggest(preserve=gate.preserve, discard=gate.discard)
        self._show_command()

    def _show_command(self) -> None:
        command = self._command()
        preset = self._draft.preset_name or "none"
        delivery = delivery_for(self._gate, command)
        has_steps = len(delivery.pastes) > 1
        title = " Enter copies these, one at a time " if has_steps else " Enter copies "
        self.query_one("#gate-text").border_title = title
        self.set_label("caveat", delivery.explanation)
        self.set_label("pastes", _listed(delivery.pastes))
        notes = follow_up_remarks(command) if has_steps else remarks(command)
        self.set_label("remarks", "\n".join(notes))
        length = "" if self._gate.bare_command else f"{len(command.line)}/{LONGEST_COMMAND} · "
        self.set_label("length", f"{length}preset: {preset}")
        self._list.show(delivery.left_out)


def _listed(pastes: Sequence[Paste]) -> str:
    if len(pastes) == 1:
        return pastes[0].text
    return "\n".join(f"{step}. {paste.text}" for step, paste in enumerate(pastes, start=1))

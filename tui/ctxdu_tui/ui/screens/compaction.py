"""The gate, which writes the `/compact` command from its checklist, and the receipt after it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button

from ctxdu.compaction.command import LONGEST_COMMAND, Claim, Command, Phrase, write_command
from ctxdu.compaction.gate import Gate, PasteSteps, Wishes, delivery_for, gate_for
from ctxdu.compaction.receipt import Receipt
from ctxdu.compaction.ways import outcomes
from ctxdu.inspection.snapshots import Snapshot
from ctxdu.model.fitted import Fit
from ctxdu.model.options import Preset
from ctxdu.outputs.command import follow_up_remarks, remarks
from ctxdu.outputs.receipt import headline, receipt_lines
from ctxdu_tui.cells import clipped_label
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.keyboard import following
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.screens.dialogs import Dialog, PromptDialog, label
from ctxdu_tui.ui.widgets.footer import KeyHints
from ctxdu_tui.ui.widgets.lists import RowList
from ctxdu_tui.ui.widgets.pane import Pane, PaneLine
from ctxdu_tui.ui.widgets.ways import WaysTable

PRESERVE = "Preserve"
DISCARD = "Discard"
EARLIER = "Earlier"
"""The user's earlier messages. There may be hundreds, so they stand last."""
_SIDES = (PRESERVE, DISCARD, EARLIER)
_SIDE_WIDTH = 9
_GATE_HINTS = ("space tick", "g source", "e edit", "a preserve…", "d discard…", "p preset")


@dataclass(kw_only=True)
class ListedPhrase:
    side: str
    phrase: Phrase
    is_ticked: bool = True
    is_by_user: bool = False
    replaces: Phrase | None = None
    """The suggestion that the user edited into this one."""

    def reword(self, text: str) -> None:
        self.replaces = self.replaces or self.phrase
        self.phrase = replace(self.phrase, text=text, fallback="", fair_length=None)
        self.is_by_user = True
        self.is_ticked = True


@dataclass
class GateDraft:
    """What the user has made of the lists. It outlives the dialog."""

    entries: list[ListedPhrase] = field(default_factory=list)
    preset_name: str = ""
    cursor: int = 0

    def ticked(self, *sides: str) -> list[Phrase]:
        ticked = (entry for entry in self.entries if entry.side in sides and entry.is_ticked)
        return [replace(entry.phrase, is_ticked=True) for entry in ticked]

    def suggest(self, *, preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> None:
        """Replaces the suggestions. What the user ticked, unticked or wrote stays as it is.

        Phrases are compared by their words, since where they came from moves as a log grows.
        """
        old = self.entries
        ticks = {str(entry.phrase): entry.is_ticked for entry in old}
        edited = {str(entry.replaces): entry for entry in old if entry.replaces}
        lists = {
            PRESERVE: [phrase for phrase in preserve if phrase.is_ticked],
            DISCARD: discard,
            EARLIER: [phrase for phrase in preserve if not phrase.is_ticked],
        }
        self.entries = []
        for side, phrases in lists.items():
            for phrase in phrases:
                is_ticked = ticks.get(str(phrase), phrase.is_ticked)
                suggested = ListedPhrase(side=side, phrase=phrase, is_ticked=is_ticked)
                self.entries.append(edited.get(str(phrase), suggested))
        for entry in reversed(old):
            if entry.is_by_user and entry not in self.entries:
                self.add(entry)

    def add(self, entry: ListedPhrase) -> int:
        """First on its side, but behind the latest request. Returns its position."""
        ahead = [one for one in self.entries if one.side in _SIDES[: _SIDES.index(entry.side)]]
        if entry.side == PRESERVE:
            ahead = list(takewhile(_quotes_the_request, self.entries))
        self.entries.insert(len(ahead), entry)
        return len(ahead)


def _quotes_the_request(entry: ListedPhrase) -> bool:
    """Or what it followed. The other quotes under Preserve, steps and pins, belong to a class."""
    phrase = entry.replaces or entry.phrase
    return entry.side == PRESERVE and bool(phrase.fair_length) and not phrase.class_name


class Checklist(RowList):
    BINDINGS = [Binding("n", "next_side", "Next list")]

    def __init__(self, draft: GateDraft) -> None:
        super().__init__()
        self._draft = draft
        self._left_out: set[str] = set()

    @property
    def selected(self) -> ListedPhrase | None:
        entries = self._draft.entries
        return entries[self.cursor] if self.cursor < len(entries) else None

    def show(self, left_out: Sequence[Phrase], cursor: int) -> None:
        """`left_out` are the ticked phrases that the command has no room for."""
        self._left_out = set(map(str, left_out))
        self.redraw(len(self._draft.entries), cursor)
        self.border_title = f" {' · '.join(self._tallies())} "

    def _tallies(self) -> Iterator[str]:
        sizes = Counter(entry.side for entry in self._draft.entries)
        for side, size in sizes.items():
            ticked = len(self._draft.ticked(side))
            yield f"{side} {size}" if ticked == size else f"{side} {ticked} of {size}"
        if len(sizes) > 1:
            yield "n next list"

    def action_next_side(self) -> None:
        sides = [entry.side for entry in self._draft.entries]
        if sides:
            self.highlighted = sides.index(following(sides[self.cursor], [*dict.fromkeys(sides)]))
            self.scroll_to_highlight(top=True)

    def draw(self, index: int, width: int) -> Text:
        entries = self._draft.entries
        entry = entries[index]
        palette = self.palette
        starts_side = index == 0 or entries[index - 1].side != entry.side
        side = entry.side if starts_side or index == self.cursor else ""
        colours = {PRESERVE: palette.good, DISCARD: palette.bad, EARLIER: palette.accent}
        box = "[x] " if entry.is_ticked else "[ ] "
        is_left_out = entry.is_ticked and str(entry.phrase) in self._left_out
        note = " (no room)" if is_left_out else ""
        origin = f" {_origin(entry)} "
        room = width - _SIDE_WIDTH - len(box) - len(note) - len(origin)
        has_kind = entry.phrase.kind and entry.side != EARLIER
        kind = f"{safe_line(entry.phrase.kind).rstrip(',')}: " if has_kind else ""
        style = "" if entry.is_ticked and not is_left_out else palette.muted
        words = Text(clipped_label(kind + safe_line(entry.phrase.text), room), style)
        words.stylize(palette.muted, 0, len(kind))
        return Text.assemble(
            (side.ljust(_SIDE_WIDTH), colours[entry.side]),
            box,
            words,
            (note, palette.warning),
            (origin, palette.muted),
        )


def _origin(entry: ListedPhrase) -> str:
    if entry.is_by_user:
        return "yours"
    if entry.phrase.call:
        return f"call {entry.phrase.call}"
    return "in context" if entry.phrase.item else ""


class GateDialog(Dialog[PasteSteps | Phrase | Literal["bundle", "trim"]]):
    """Answers with what to copy, or the phrase whose source to go to. Skip answers None."""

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
        Binding("t", "trim", "Trim instead"),
    ]

    def __init__(
        self, snapshot: Snapshot, presets: Mapping[str, Preset], draft: GateDraft, trim: Fit | None
    ) -> None:
        """`trim` is None unless the source is a transcript."""
        super().__init__(classes="tall")
        self._trim = trim
        self._verdict = snapshot.verdict
        self._fit = snapshot.fit
        self._inspection = snapshot.inspection
        self._presets = presets
        self._draft = draft
        self._list = Checklist(draft)
        self._gate = self._gate_for_preset()

    def compose(self) -> ComposeResult:
        with self.frame("Compact"):
            yield label(id="opening")
            if self._trim and self._verdict:
                self.add_class("-ways")
                yield WaysTable(outcomes(self._trim, self._verdict), self._verdict)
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
            yield KeyHints(*_GATE_HINTS, f"b {self._fit.context.bundle_name}")

    def on_mount(self) -> None:
        self._show_gate(self._draft.cursor)

    def action_compact(self) -> None:
        self.dismiss(delivery_for(self._gate, self._command()))

    def action_trim(self) -> None:
        if self._trim:
            self.dismiss("trim")

    def action_go_to_origin(self) -> None:
        entry = self._list.selected
        if entry and (entry.phrase.item or entry.phrase.call):
            self._draft.cursor = self._list.cursor
            self.dismiss(entry.phrase)
        else:
            self.set_label("length", "This entry has no one source.")

    def action_tick(self) -> None:
        if entry := self._list.selected:
            entry.is_ticked = not entry.is_ticked
            self._show_command(self._list.cursor)

    def action_edit(self) -> None:
        if entry := self._list.selected:
            self._ask(entry.side, entry.phrase.text, then=entry.reword)

    def action_add(self, side: str) -> None:
        def add(text: str) -> int:
            # What the user takes the trouble to type gets its room before any suggestion.
            phrase = Phrase(text, claim=Claim.VITAL)
            return self._draft.add(ListedPhrase(side=side, phrase=phrase, is_by_user=True))

        self._ask(side, "", then=add)

    def action_preset(self) -> None:
        self._draft.preset_name = following(self._draft.preset_name, ["", *self._presets])
        self._gate = self._gate_for_preset()
        self._show_gate(cursor=0)

    def _ask(self, side: str, text: str, then: Callable[[str], int | None]) -> None:
        """`then` may name a new place for the cursor."""

        def apply(answer: str | None) -> None:
            if answer and answer.strip():
                cursor = then(self._inspection.masked(answer))
                self._show_command(self._list.cursor if cursor is None else cursor)

        title = f"{side}: name a thing, do not give an order"
        self.app.push_screen(PromptDialog(title, text), apply)

    def _gate_for_preset(self) -> Gate:
        preset = self._presets.get(self._draft.preset_name)
        return gate_for(self._fit, Wishes(preset=preset, redact=self._inspection.options.redact))

    def _command(self) -> Command:
        return write_command(self._draft.ticked(PRESERVE, EARLIER), self._draft.ticked(DISCARD))

    def _show_gate(self, cursor: int) -> None:
        gate = self._gate
        self.set_label("opening", "\n".join(gate.opening))
        self.set_label("forecast", " ".join(gate.forecast))
        self._draft.suggest(preserve=gate.preserve, discard=gate.discard)
        self._show_command(cursor)

    def _show_command(self, cursor: int) -> None:
        command = self._command()
        preset = self._draft.preset_name or "none"
        delivery = delivery_for(self._gate, command)
        has_steps = len(delivery.pastes) > 1
        title = " Enter copies these, one at a time " if has_steps else " Enter copies "
        self.query_one("#gate-text").border_title = title
        self.set_label("caveat", self._gate.caveat if has_steps else "")
        self.set_label("pastes", _listed(delivery.pastes))
        notes = follow_up_remarks(command) if has_steps else remarks(command)
        self.set_label("remarks", "\n".join(notes))
        length = "" if self._gate.bare_command else f"{len(command.line)}/{LONGEST_COMMAND} · "
        self.set_label("length", f"{length}preset: {preset}")
        self._list.show(delivery.left_out, cursor)


def _listed(pastes: Sequence[str]) -> str:
    if len(pastes) == 1:
        return pastes[0]
    return "\n".join(f"{step}. {paste}" for step, paste in enumerate(pastes, start=1))


class ReceiptDialog(Dialog[Literal["copy", "unpin"]]):
    BINDINGS = [
        Binding("y,m,enter", "dismiss('copy')", "Copy what is missing"),
        Binding("u", "dismiss('unpin')", "Unpin these"),
        Binding("q,r", "dismiss", "Close"),
    ]

    def __init__(self, receipt: Receipt) -> None:
        super().__init__(classes="tall")
        self._receipt = receipt

    def compose(self) -> ComposeResult:
        with self.frame("Receipt for the last compaction"):
            yield label(headline(self._receipt), id="message")
            yield Pane(self._lines)
            has_pins = any(check.pin for check in self._receipt.checks)
            unpin = ["u unpin these"] if has_pins else []
            yield KeyHints(*unpin, "m copy what is missing", "esc close")

    def _lines(self, palette: Palette, width: int) -> Iterator[PaneLine]:
        colours = {"kept": palette.good, "missing": palette.bad}
        for fate, line in receipt_lines(self._receipt):
            yield PaneLine(line, colours.get(fate, palette.warning))

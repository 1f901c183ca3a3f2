"""The frame that dialogs share, and the small ones: help, prompt, budget, picker, copy by hand."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from ctxdu.inspection.places import Destination
from ctxdu.model.amounts import parse_amount
from ctxdu.model.context import Choices
from ctxdu.model.errors import CtxduError
from ctxdu.model.fitted import Fit, FittedComponent
from ctxdu.model.text import title_of
from ctxdu_tui import clipboard, terminal
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe, safe_line
from ctxdu_tui.ui.keyboard import Shortcut, spelled
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.widgets.footer import KeyHints
from ctxdu_tui.ui.widgets.lists import DOWN_AND_UP, MOVES, RowList
from ctxdu_tui.ui.widgets.pane import Pane, PaneLine, Writer, plain_lines
from ctxdu_tui.ui.widgets.table import AllocationTable

Answer = TypeVar("Answer")
_LEGEND = (
    ("Used", "The size of everything, at its fullest."),
    ("Standard", "The size at the chosen verbosity; the column bears its name."),
    ("Budget", "The component's share, or the total. │ marks it in a bar."),
    ("After", "The size after pruning: what b copies, or t trims to."),
    ("Carried", "Its tokens, times the calls that sent them."),
    ("dead weight", "Output that is stale, repeated, or large and old. t cuts it."),
    ("↓  $", "On the timeline, a compaction; a cache break and its extra cost."),
    ("%", "In the table, of the whole; in the pane, of the row."),
    ("~  ●  ×", "An estimate; pinned; dropped."),
)
_KIND_WIDTH = 14
_LONGEST_WITHOUT_SCROLLING = 800  # Characters: a whole /compact command.


def label(text: str = "", *, id: str | None = None, classes: str | None = None) -> Static:
    return Static(Content(safe(text)), id=id, classes=classes)


class Dialog(ModalScreen[Answer | None]):
    BINDINGS = [Binding("escape", "dismiss", "Close")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-tall")]

    def frame(self, title: str) -> Vertical:
        frame = Vertical(classes="frame")
        frame.border_title = Content(safe_line(title))
        return frame

    def set_label(self, id: str, text: str) -> None:
        widget = self.query_one(f"#{id}", Static)
        widget.update(Content(safe(text)))
        widget.display = bool(text)


class TextDialog(Dialog[None]):
    """Shows text, such as the help."""

    BINDINGS = [Binding("q,question_mark,enter", "dismiss", "Close")]

    def __init__(self, title: str, writer: Writer) -> None:
        super().__init__(classes="tall")
        self._heading = title
        self._writer = writer

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield Pane(self._writer)
            yield KeyHints("j/k scroll", "esc close")


class PromptDialog(Dialog[str]):
    """Asks for one line. `problem` says what is wrong with an answer, if anything."""

    def __init__(
        self, title: str, value: str = "", problem: Callable[[str], str] = lambda answer: ""
    ) -> None:
        super().__init__(classes="small")
        self._heading = title
        self._value = value
        self._problem = problem

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield Input(safe_line(self._value), compact=True)
            yield label(id="problem", classes="problem")
            yield KeyHints("enter accept", "esc cancel")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if problem := self._problem(event.value):
            self.set_label("problem", problem)
        else:
            self.dismiss(event.value)


def help_lines(
    groups: dict[str, list[Shortcut]],
    palette: Palette,
    width: int,
    *,
    table: type[Widget] = AllocationTable,
    legend: Sequence[tuple[str, str]] = _LEGEND,
) -> Iterator[PaneLine | Text]:
    own = [one for one in table.BINDINGS if isinstance(one, Binding) and one not in MOVES]
    moves = [*DOWN_AND_UP, *own]
    sections = {"Move": [(spelled(move.key), move.description) for move in moves]}
    for title, shortcuts in groups.items():
        sections[title] = [(spelled(one.key), one.description) for one in shortcuts]
    sections["Reading the table"] = list(legend)
    for title, rows in sections.items():
        yield PaneLine(title, "bold")
        for keys, meaning in rows:
            yield Text.assemble((f"{keys:>15}  ", f"bold {palette.accent}"), meaning)
        yield PaneLine("")


class BudgetEditor(Dialog[Choices]):
    def __init__(self, result: Fit, choices: Choices, component: FittedComponent | None) -> None:
        super().__init__(classes="small")
        self._choices = choices
        self._limits: dict[str, int | None] = {"total": result.budget}
        if component and len(result.components) > 1:
            self._limits = {component.name: component.budget, **self._limits}

    def compose(self) -> ComposeResult:
        with self.frame("Edit budget"):
            for name in self._limits:
                with Horizontal(classes="field"):
                    yield label(title_of(name))
                    yield Input(self._shown(name), placeholder="no limit", name=name, compact=True)
            yield label("Tokens, as 2000 or 8k. Empty restores the default.", classes="muted")
            yield label(id="problem", classes="problem")
            yield KeyHints("tab next", "enter apply", "esc cancel")

    def _shown(self, name: str) -> str:
        return "" if self._limits[name] is None else str(self._limits[name])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        limits = {**self._choices.shares, "total": self._choices.budget}
        try:
            for field in self.query(Input):
                if field.name and field.value != self._shown(field.name):
                    limits[field.name] = parse_amount(field.value) if field.value.strip() else None
        except ValueError as error:
            self.set_label("problem", str(error))
            return
        budget = limits.pop("total")
        shares = {name: tokens for name, tokens in limits.items() if tokens is not None}
        self.dismiss(replace(self._choices, budget=budget, shares=shares))


class DestinationList(RowList):
    def __init__(self, destinations: Sequence[Destination]) -> None:
        super().__init__()
        self.destinations = destinations

    def on_mount(self) -> None:
        self.redraw(len(self.destinations), cursor=0)

    def draw(self, index: int, width: int) -> Text:
        destination = self.destinations[index]
        title = clipped(safe_line(destination.title), width - _KIND_WIDTH)
        return Text.assemble(title, (f" {destination.kind}", self.palette.muted))


class Picker(Dialog[Destination | Literal["sessions"]]):
    BINDINGS = [
        Binding("enter,l", "pick", "Open"),
        Binding("o", "dismiss('sessions')", "Every agent's sessions"),
        Binding("q", "dismiss", "Close"),
    ]

    def __init__(self, destinations: Sequence[Destination]) -> None:
        super().__init__(classes="tall")
        self._list = DestinationList(destinations)

    def compose(self) -> ComposeResult:
        with self.frame("Open"):
            if not self._list.destinations:
                yield label("No task or context file was found in this folder.")
            yield self._list
            yield KeyHints("j/k move", "o sessions", "enter open", "esc close")

    def action_pick(self) -> None:
        offered = self._list.destinations
        self.dismiss(offered[self._list.cursor] if offered else None)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self._list:
            self.action_pick()


async def deliver(app: App[Any], text: str) -> clipboard.Delivery:
    def through_terminal(sequence: str) -> bool:
        app.call_from_thread(app.copy_to_clipboard, clipboard.fit_to_paste(text))
        return True

    return await asyncio.to_thread(clipboard.copy, text, through_terminal)


def where_it_went(sent: clipboard.Delivery, otherwise: str) -> str:
    """A title for `CopyByHand`."""
    if sent.confirmed:
        return f"Clipboard in use: {sent.route}"
    return f"Sent to {sent.route}, unconfirmed" if sent.route else otherwise


class CopyByHand(Dialog[bool]):
    """Answers True to Enter, which goes on to the next step if there is one."""

    BINDINGS = [
        Binding("s", "save", "Save"),
        Binding("enter", "dismiss(True)", "Go on"),
        Binding("q", "dismiss", "Close"),
    ]

    def __init__(
        self, title: str, *, message: str, text: str, reminder: str = "", next_step: str = ""
    ) -> None:
        needs_scrolling = len(text) > _LONGEST_WITHOUT_SCROLLING or "\n" in text
        super().__init__(classes="tall" if needs_scrolling else None)
        self._heading = title
        self._message = message
        self._text = clipboard.fit_to_paste(text)
        self._reminder = reminder
        self._next_step = next_step
        self.ends_with_compaction = False

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield label(self._message, id="message")
            if self.has_class("tall"):
                yield Pane(lambda palette, width: plain_lines(self._text))
            else:
                yield label(self._text, id="command")
            yield label(self._reminder, classes="warning")
            onward = f"enter {self._next_step}" if self._next_step else "shift+drag select"
            yield KeyHints(onward, "s save to a file", "esc close")

    def action_save(self) -> None:
        self.app.push_screen(PromptDialog("Save as", "ctxdu-copy.txt", problem=self._save))

    def _save(self, name: str) -> str:
        """Returns what went wrong, if anything did."""
        path = Path(name.strip())
        try:
            path = path.expanduser()
            terminal.save(path, self._text, overwrite=False)
        except (CtxduError, RuntimeError) as error:
            return str(error)
        self.set_label("message", f"Saved to {path.absolute()}")
        return ""

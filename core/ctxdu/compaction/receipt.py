"""After a compaction: what came through it word for word, and the rest as text to give back."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ctxdu.compaction.quoting import Cuts, Quoter, document
from ctxdu.fit import fit
from ctxdu.io.secrets import masked
from ctxdu.model.context import Item, Tokenizer
from ctxdu.model.fitted import Fit
from ctxdu.model.text import one_line
from ctxdu.model.work import Compacted, Quote

CheckKind = Literal["request", "decision", "pin", "todo", "file"]
Fate = Literal["kept", "named only", "missing", "unchecked"]
"""`kept` is word for word. `unchecked` is not found, where the summary cannot be read."""

_LONGEST_TO_PASTE = 32_000  # Characters: about a handoff's budget.
_LEAD = (
    "This is from before the context was compacted, oldest first. It is for reference: much of "
    "it is done by now, and none of it is a new order."
)
_CHARACTERS_PER_TOKEN = 4
# In scripts that are written without spaces, each character counts as a word.
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")
# Long texts are cut first, and then the oldest messages go.
_MESSAGE: Cuts = ((1, 500), (3, None))
_PIN: Cuts = ((0, 2000), (2, 400), (4, 20), (5, None))
_LIST: Cuts = ((2, 400), (5, None))
_LISTS = {"todo": "Open steps, from a list that may lag", "file": "Files edited"}


@dataclass(frozen=True)
class Check:
    kind: CheckKind
    name: str
    fate: Fate
    pin: Item | None = None
    message: Quote | None = None
    note: str = ""


@dataclass(frozen=True)
class Receipt:
    checks: tuple[Check, ...]
    is_checkable: bool

    @property
    def missing(self) -> list[Check]:
        """What there is more to give back of. Of an edited file, there is only its name."""
        lost = (check for check in self.checks if check.fate != "kept")
        return [check for check in lost if (check.kind, check.fate) != ("file", "named only")]


def receipt_of(result: Fit) -> Receipt | None:
    """None if the window does not follow a compaction."""
    compacted = result.context.facts.work.compacted
    if compacted is None:
        return None
    in_window = {item.id for item in result.context.items()}
    pins = [pin for pin in result.pinned if pin.id not in in_window]
    return Receipt(tuple(_checks(compacted, pins)), is_checkable=compacted.has_summary)


def after_compaction(
    result: Fit, longest: int, length: Callable[[str], int] = len, *, is_logged: bool = False
) -> str:
    """What a hook gives back to the agent. With `is_logged`, the log's last compaction is meant."""
    work = result.context.facts.work
    receipt = receipt_of(result)
    if receipt and work.compacted and (is_logged or work.compacted.is_fresh):
        checks = receipt.missing
    else:
        # A hook can run before the summary reaches the log. Anything may then be lost.
        everything = Compacted(
            messages=tuple(work.quotes("request", "answer")),
            open_todos=tuple(todo for todo in work.todos if todo.is_open),
            edited=(),
            surviving="",
            has_summary=False,
            is_fresh=True,
        )
        checks = list(_checks(everything, result.pinned))
    quotable = [check for check in checks if check.kind != "file"]
    return restoration(result, quotable, longest, length=length)


def restoration(
    result: Fit,
    checks: Sequence[Check],
    longest: int = _LONGEST_TO_PASTE,
    *,
    redact: bool = True,
    length: Callable[[str], int] = len,
) -> str:
    """The checks as text to give back, with a `length` of at most `longest`."""
    if not checks:
        return ""
    quoter = Quoter(masked if redact else str, scale=_CHARACTERS_PER_TOKEN)
    lead = quoter.item("lead", _LEAD, "", ((6, None),))
    messages = [check.message for check in checks if check.message]
    said = [(one, quoter.quote(n, one, _MESSAGE, n)) for n, one in enumerate(messages)]
    pins = [check.pin for check in checks if check.pin]
    ending = list(quoter.pins(pins, result.context.facts.work, _PIN))
    for kind, title in _LISTS.items():
        if names := [check.name + check.note for check in checks if check.kind == kind]:
            ending.append(quoter.item(kind, f"**{title}:**", "\n".join(names), _LIST))
    measure = Tokenizer("characters", length, exact=True)
    return fit(document(result.context.name, [lead], said, ending, measure, longest)).text


def _checks(compacted: Compacted, pins: Sequence[Item]) -> Iterator[Check]:
    surviving = _words(compacted.surviving)
    otherwise: Fate = "missing" if compacted.has_summary else "unchecked"

    def fate(text: str, path: str = "") -> Fate:
        if text.strip() and _words(text) in surviving:
            return "kept"
        return "named only" if path and _names_file(compacted.surviving, path) else otherwise

    for pin in pins:
        yield Check("pin", pin.label, fate(pin.text, pin.facets.get("file", "")), pin=pin)
    pinned = {pin.id for pin in pins}
    for message in compacted.messages:
        if message.item not in pinned:
            name = one_line(masked(message.with_question), 200)
            kind: CheckKind = "decision" if message.kind == "answer" else "request"
            yield Check(kind, name, fate(message.text), message=message)
    for todo in compacted.open_todos:
        note = " (in progress)" if todo.status == "active" else ""
        yield Check("todo", todo.title, fate(todo.title), note=note)
    for path in compacted.edited:
        yield Check("file", path, fate("", path))


def _words(text: str) -> str:
    """Without case, punctuation and layout, which a summary changes even as it quotes."""
    return f" {' '.join(_WORD.findall(text.lower()))} "


def _names_file(summary: str, path: str) -> bool:
    """Its name appears bare, or under its own folder: another index.ts does not count."""
    *folders, name = path.replace("\\", "/").split("/")
    folder = rf"(?:(?<![\w./-])(?:\./)?|{re.escape(folders[-1])}/)" if folders else r"(?<![\w.-])"
    return re.search(rf"{folder}{re.escape(name)}(?![\w-])", summary.replace("\\", "/")) is not None

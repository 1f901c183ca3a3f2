"""The handoff: a transcript's conversation, quoted in order, for a fresh agent to carry on from.

It is a second context, which `fit` cuts to its budget like any other.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ctxdu.compaction.quoting import Cuts, Mask, Quoted, Quoter, document
from ctxdu.io.secrets import masked
from ctxdu.model.context import Context, Count
from ctxdu.model.fitted import Fit
from ctxdu.model.options import Options
from ctxdu.model.work import Quote, Work
from ctxdu.pruning.prose import GAP, largest
from ctxdu.text.names import names_in
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

HANDOFF_BUDGET = 8000

# The agent's text goes first, the oldest and the easiest to find again before the rest. Until all
# of it has gone, only what is long is cut from the user's messages. The sizes are chosen.
_EARLIER_STEP: Cuts = ((0, None),)
_FILES_READ: Cuts = ((1, None),)
_STEP: Cuts = ((3, None),)
_NARRATION: Cuts = ((2, 150), (6, None))
_EARLIER_REPORT: Cuts = ((2, 100), (3, None))
_REPORT: Cuts = ((2, 700), (5, 150), (8, None))
_CLOSING: Cuts = ((2, 400), (5, 100), (7, None))
_NAMES: Cuts = ((7, 200), (8, None))
_DOCUMENT: Cuts = ((2, 2000), (6, 700), (9, 200), (13, None))
_LATEST_STEP: Cuts = ((9, 150), (11, None))
_LATEST_CLOSING: Cuts = ((12, 60), (14, None))
_FILES_EDITED: Cuts = ((6, 300), (13, 30), (14, None))
_TODOS: Cuts = ((13, 80), (14, None))
_INTRODUCTION: Cuts = ((14, None),)
_PIN: Cuts = ((4, 1500), (10, 400), (15, 30), (18, None))
_MESSAGE: Cuts = ((4, 2000), (10, 600), (16, 60), (17, None))
_PINNED_MESSAGE: Cuts = ((10, 1500), (18, 60), (19, None))
_STATE: Cuts = ((20, None),)
_LATEST_MESSAGE: Cuts = ((4, 4000), (10, 1500), (16, 300), (21, 8))

_LATEST_STEPS = 12
_SHARE_FOR_NAMES = 6
_NAMES_TITLE = "Paths and identifiers from the latest steps"
_AROUND_A_LIST = 5  # Tokens.
# Chosen: a name that the agent wrote is likelier to be needed than one that it was shown.
_WEIGHT_OF_A_USE = 3
_HALVING_AGE = 3
_HALVING_PLACE = 20
# Fewer tokens than a step or a closing message takes, so that older ones could never stay.
_SMALLEST = {"step": 12, "narration": 20, "closing": 40, "report": 60}
_LEAD = (
    "Another agent session began this work. Below is its conversation, quoted from its log, "
    f"oldest first. Later entries override earlier ones. {GAP} marks what is left out. "
    "Read a file again before you change it."
)
_LAST_TURN = {
    "ended": "The agent had ended its last turn, with its last message below.",
    "interrupted": "The user interrupted the last turn.",
    "replied": "The log stops at the agent's last message. Its turn may or may not have ended.",
    "under way": "The last turn had not ended: the log stops at the last entry below.",
}


def handoff(window: Fit, options: Options) -> Context:
    budget = HANDOFF_BUDGET if window.choices.budget is None else window.choices.budget
    tokenizer = options.tokenizer or tokenizer_named(DEFAULT_TOKENIZER)
    facts = window.context.facts
    work = facts.work
    quoter = Quoter(masked if options.redact else str)
    state = {
        "Folder": facts.folder,
        "Branch": work.branch,
        "State": _LAST_TURN.get(work.last_turn),
    }
    lines = "\n".join(f"- {name}: {value}" for name, value in state.items() if value)
    opening = [
        quoter.item("lead", f"# Handoff\n\n{_LEAD}", "", _INTRODUCTION),
        quoter.item("state", f"{lines}\n", "", _STATE),
    ]
    quotes = [quote for quote in work.conversation if quote.item not in window.choices.drops]
    pinned = {pin.id for pin in window.pinned}
    said = {quote.item for quote in quotes if quote.kind in ("request", "closing", "narration")}
    conversation = list(_conversation(quotes, pinned & said, quoter, budget))
    edited = map(_edited_file, work.edited)
    lists = (
        ("Files edited, newest first", "\n".join(edited), _FILES_EDITED),
        ("Files read, newest first", "\n".join(work.read), _FILES_READ),
        (
            _NAMES_TITLE,
            _recent_names(work, quoter.mask, budget // _SHARE_FOR_NAMES, tokenizer.count),
            _NAMES,
        ),
    )
    ending = [
        *quoter.pins([pin for pin in window.pinned if pin.id not in said], work, _PIN),
        *(quoter.item(title, f"## {title}", text, cuts) for title, text, cuts in lists if text),
    ]
    return document(window.context.name, opening, conversation, ending, tokenizer, budget)


def _edited_file(edit: Quote) -> str:
    note = edit.outcome or edit.about
    return f"{edit.text} ({note})" if note else edit.text


def _conversation(
    quotes: Sequence[Quote], pinned: set[str], quoter: Quoter, budget: int
) -> Iterator[Quoted]:
    ages = _ages(quotes)
    steps = [number for number, quote in enumerate(quotes) if quote.kind == "step"]
    closings = [number for number, quote in enumerate(quotes) if quote.kind == "closing"]
    messages = [number for number, quote in enumerate(quotes) if quote.is_the_users]
    requests = [number for number in messages if quotes[number].kind == "request"]
    # The stretch of work in hand began after the last report that further steps followed.
    stretch = max((number for number in closings if steps and number < steps[-1]), default=0)
    latest = max([stretch, *steps[-_LATEST_STEPS:][:1]])

    def cuts_for(number: int, quote: Quote) -> Cuts:
        if number in requests[-1:]:
            return _LATEST_MESSAGE
        if quote.item in pinned:
            return _PINNED_MESSAGE
        if quote.is_the_users:
            return _MESSAGE
        if quote.kind == "closing":
            return _CLOSING if ages[number] else _LATEST_CLOSING
        if quote.kind == "todos":
            return _TODOS
        if quote.kind in ("summary", "plan") and not ages[number]:
            return _DOCUMENT
        if quote.kind in ("report", "skill", "plan"):
            return _REPORT if number > stretch else _EARLIER_REPORT
        if number >= latest:
            return _LATEST_STEP
        if number < stretch:
            return _EARLIER_STEP
        return _STEP if quote.kind == "step" else _NARRATION

    for number, quote in enumerate(quotes):
        is_too_old = ages[number] * _SMALLEST.get(quote.kind, 0) > budget
        is_too_old |= quote.kind == "summary" and ages[number] > 0  # The next one took it in.
        # The opening request outlasts the user's other old messages: it says what the work is.
        order = len(quotes) if number in messages[:1] else number
        if is_too_old and quote.item not in pinned:
            yield quote, None
        else:
            yield quote, quoter.quote(number, quote, cuts_for(number, quote), order)


def _ages(quotes: Sequence[Quote]) -> list[int]:
    """How many of its own kind follow each."""
    following = Counter(quote.kind for quote in quotes)
    ages = []
    for quote in quotes:
        following[quote.kind] -= 1
        ages.append(following[quote.kind])
    return ages


def _recent_names(work: Work, mask: Mask, room: int, count: Count) -> str:
    """A name counts for less with each later step, and the further down a result it stands."""
    points: dict[str, float] = defaultdict(float)
    for age, (arguments, result) in enumerate(work.handled):
        for weight, text in ((_WEIGHT_OF_A_USE, arguments), (1, result)):
            for place, name in enumerate(names_in(mask(text))):
                points[name] += weight / (age + _HALVING_AGE) / (place + _HALVING_PLACE)
    names = sorted(points, key=points.__getitem__, reverse=True)
    room -= count(_NAMES_TITLE) + _AROUND_A_LIST
    most = largest(len(names), lambda n: count(" ".join(names[:n])) <= room, guess=room // 8)
    return " ".join(names[:most])

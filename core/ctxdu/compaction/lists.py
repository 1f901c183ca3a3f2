"""What the work in hand puts on the Preserve list, and what may go on the Discard list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ctxdu.compaction.command import Claim, Phrase
from ctxdu.model.context import Waste
from ctxdu.model.fitted import Fit
from ctxdu.model.text import ELLIPSIS, title_of
from ctxdu.model.work import Quote, QuoteKind, Work

# In characters. Chosen so that the latest request and the step leave room for the rest.
_FAIR_REQUEST = 300
_FAIR_STEP = 200
_FAIR_ENTRY = 130
_SHORT_REPLY = 60  # Chosen: a message this short seldom says what it is about.
_SHORT_PATH = 40
_FILES_THAT_MATTER_MOST = 3
_PINS_THAT_MATTER_MOST = 5
_MOST_CUT_FOR_BUDGET = 6
_LAST_TURN = {
    "": "",
    "ended": " (already answered)",
    "interrupted": " (interrupted by the user)",
    "under way": " (in progress)",
    "replied": "",
}


def task_in_hand(result: Fit) -> Iterator[Phrase]:
    """The latest request, the step in progress and the pins."""
    work = result.context.facts.work
    yield from _latest_request(work)
    if work.last_turn == "replied":
        last_words = _quoting(work.quotes("closing", "narration")[-1], "the agent's last words")
        yield replace(last_words, keeps="end")
    for plan in work.quotes("plan")[-1:]:
        is_current = not _predates_the_request("plan", work)
        name = f"in full, the plan that is {plan.about}"
        yield Phrase(name, claim=Claim.USUAL, is_ticked=is_current, item=plan.item, call=plan.call)
    kind = "step in progress"
    if _predates_the_request("todos", work):
        kind = "step that was marked in progress before that request, and may be done by now,"
    elif result.context.facts.transcript:
        kind = "step marked in progress, in a list that may lag,"
    for todo in work.todos:
        if todo.status == "active" and todo.item not in result.choices.drops:
            step = Phrase(todo.title, kind, Claim.VITAL, _FAIR_STEP, item=todo.item, call=todo.call)
            yield replace(step, class_name="all steps in progress")
    yield from _pins(result)


def places(result: Fit, branch: str) -> Iterator[Phrase]:
    """The branch and the edited files, and with room to spare the open steps."""
    work = result.context.facts.work
    if branch:
        yield Phrase(branch, "branch", Claim.VITAL)
    paths = [edit.text for edit in work.edited]
    for number, edit in enumerate(work.edited):
        claim = Claim.USUAL if number < _FILES_THAT_MATTER_MOST else Claim.SPARE
        yield Phrase(
            text=_short_path(edit.text, paths),
            kind=_kind_of_edit(edit),
            claim=claim if number else Claim.VITAL,
            class_name="all edited files",
            item=edit.item,
            call=edit.call,
        )
    is_current = not _predates_the_request("todos", work)
    for todo in work.todos:
        if todo.status == "open" and todo.item not in result.choices.drops:
            step = Phrase(todo.title, "open steps", Claim.SPARE, item=todo.item, call=todo.call)
            yield replace(step, class_name="all open steps", is_ticked=is_current)


def earlier_messages(result: Fit) -> Iterator[Phrase]:
    """Offered, newest first, for the user to tick."""
    work = result.context.facts.work
    latest = work.quotes("request")[-1:]
    pinned = {pin.id for pin in result.pinned}
    for message in reversed(work.quotes("request", "answer")):
        if message not in latest and message.item not in pinned:
            yield replace(_quoting(message, "the user's earlier words"), is_ticked=False)


def discardable(result: Fit) -> Iterator[Phrase]:
    """What the user dropped, then the dead weight, then what a budget would cut."""
    components = {row.item.id: title_of(one.name) for one in result.components for row in one.items}
    dropped = result.choices.drops
    for row in result.cuts:
        if row.item.id in dropped and row.action == "drop":
            yield Phrase(row.item.label, components[row.item.id], item=row.item.id)
    open_steps = {todo.item for todo in result.context.facts.work.todos if todo.is_open}
    cuts = [row for row in result.cuts if row.item.id not in open_steps | dropped]
    for item in (row.item for row in cuts if row.item.waste):
        # Only its text is named: an old result may be the specification that is being followed.
        kind = "the full text of" if item.waste is Waste.LARGE_AND_OLD else "older copies of"
        yield Phrase(item.label, kind, Claim.USUAL, class_name="stale tool output", item=item.id)
    if result.context.is_window:
        return  # That a budget would cut something says nothing of whether the agent needs it.
    for row in [row for row in cuts if not row.item.waste][:_MOST_CUT_FOR_BUDGET]:
        component = components[row.item.id]
        kind = component if row.action == "drop" else f"detail of {component}"
        yield Phrase(row.item.label, kind, Claim.SPARE, item=row.item.id)


def _latest_request(work: Work) -> Iterator[Phrase]:
    said = work.quotes("request", "closing")
    requests = [number for number, quote in enumerate(said) if quote.kind == "request"]
    if not requests:
        return
    latest = said[requests[-1]]
    phrase = _quoting(latest, f"the latest request{_LAST_TURN[work.last_turn]}")
    yield replace(phrase, claim=Claim.VITAL, fair_length=_FAIR_REQUEST)
    if requests[-1] and (latest.about or len(latest.text.strip()) <= _SHORT_REPLY):
        before = said[requests[-1] - 1]
        if before.kind == "closing":
            yield replace(_quoting(before, "which followed the agent's words"), keeps="end")
        else:
            yield _quoting(before, "which followed the request")


def _predates_the_request(kind: QuoteKind, work: Work) -> bool:
    """A message that was typed mid-turn does not end the work that is under way."""
    quotes = work.quotes(kind, "request")
    kinds = [quote.kind for quote in quotes if quote.kind == kind or not quote.about]
    return kind in kinds and kinds[-1] == "request"


def _kind_of_edit(edit: Quote) -> str:
    if edit.outcome:
        return "edit sent, with no result yet, to"
    return "files edited for earlier requests" if edit.about else "edited files"


def _quoting(message: Quote, kind: str) -> Phrase:
    return Phrase(
        message.with_question, kind, fair_length=_FAIR_ENTRY, item=message.item, call=message.call
    )


def _pins(result: Fit) -> Iterator[Phrase]:
    """Of many, the largest that are not dead weight are named first."""
    work = result.context.facts.work
    quoted = [request.item for request in work.quotes("request")[-1:]]
    pins = [pin for pin in result.pinned if not pin.is_placeholder and pin.id not in quoted]
    if len(pins) > _PINS_THAT_MATTER_MOST:
        pins.sort(key=lambda pin: (pin.waste is not None, -(pin.size or len(pin.text))))
    messages = {one.item: one for one in work.quotes("request", "answer")}
    for number, pin in enumerate(pins):
        phrase = Phrase(pin.label, "pinned", item=pin.id)
        if pin.id in messages:
            phrase = _quoting(messages[pin.id], "the user's pinned words")
        claim = Claim.USUAL if number < _PINS_THAT_MATTER_MOST else Claim.SPARE
        yield replace(phrase, claim=claim, class_name="all items that the user pinned")


def _short_path(path: str, among: Sequence[str]) -> str:
    """A long path by its last two parts, if they tell it from the others."""
    ending = "/".join(path.replace("\\", "/").split("/")[-2:])
    if len(path) <= max(_SHORT_PATH, len(ending)):
        return path
    is_shared = sum(other.replace("\\", "/").endswith(f"/{ending}") for other in among) > 1
    return path if is_shared else f"{ELLIPSIS}/{ending}"

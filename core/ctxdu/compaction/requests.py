"""Which of the user's other requests a fresh agent should see."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from ctxdu.compaction.pastes import without_pastes
from ctxdu.model import Context
from ctxdu.model.work import Request, Statement, Work
from ctxdu.sources.transcript.work.intent import intent_of, takes_up_findings
from ctxdu.sources.transcript.work.prose import key_words, length_in_words
from ctxdu.sources.transcript.work.replies import closing_question
from ctxdu.sources.transcript.work.turns import announces_more

# Chosen: more than these is a log, and no longer a help.
_MOST_REQUESTS = 12
_FEWEST_WORDS = 3
_FEWEST_WORDS_OF_AN_ORDER = 5  # Chosen: a shorter one, such as "commit and push it", names nothing.
_OPENING_WORDS = 5  # Chosen: a later "it" tends to mean something in the request itself.
_SPELLED_OUT = 30  # In words. Chosen: a task as long as this says what it is about.
_SHORTEST_LIST = 500  # Characters.
_NAMES_A_LIST = re.compile(
    r"\b(?:the|your|these|those) (?:\w+ )?(option|finding|recommendation|suggestion|alternative"
    r"|proposal|idea)s\b",
    re.I,
)
_REFERS_BACK = re.compile(
    r"\b(?:it|them|this|that|these|those|above|your?|same|both|all|first|second|last|option"
    r"|plan|\d)\b",
    re.I,
)


def requests_around_goal(work: Work, dropped: Collection[str]) -> tuple[list[str], list[str]]:
    """Those before the goal, which are background, and those since, which may refine it."""
    shown = [one for one in (work.goal, work.latest_request, work.approved) if one]
    shown += (*work.decisions, *work.constraints)

    def worth_showing(requests: Sequence[Request]) -> list[str]:
        texts = [
            _as_history(without_pastes(request.text))
            for request in requests
            if request.id not in dropped
            and _stands_alone(request.text)
            and not any(request.text.strip() in said.text for said in shown)
        ]
        return list(dict.fromkeys(texts))[-_MOST_REQUESTS:]

    ids = [request.id for request in work.requests]
    start = ids.index(work.goal.item) if work.goal and work.goal.item in ids else len(ids)
    return worth_showing(work.requests[:start]), worth_showing(work.requests[start:])


def reply_before(request: Statement | None, window: Context) -> str:
    """What the agent had just said. "Fix them all" means nothing without it."""
    if request is None:
        return ""
    reply = ""
    for item in window.items():
        if item.id == request.item:
            return reply if item.role == "request" else ""
        if item.role == "reply":
            reply = item.text.strip()
        elif item.role == "request":
            reply = ""
    return ""


def reply_taken_up(request: Statement | None, window: Context) -> str:
    """The reply before, unless it only announced a step or the request starts afresh."""
    reply = reply_before(request, window)
    if request is None or announces_more(reply):
        return ""
    said = request.text
    intent = intent_of(_typed(said))
    if said.startswith("/") or intent == "chore":
        return ""
    if intent in ("go_ahead", "choice", "correction") or takes_up_findings(said):
        return reply
    is_answer = intent != "task" and bool(closing_question(reply))
    if is_answer or _REFERS_BACK.search(said[:200].replace("so that", "")):
        return reply
    words = key_words(said)
    is_on_its_subject = 2 * len(words & key_words(reply)) > len(words)
    return reply if is_on_its_subject and length_in_words(said) < _SPELLED_OUT else ""


def reply_named(request: Statement | None, window: Context) -> str:
    """The last long message on "the options" or the like, however far back it is."""
    named = _NAMES_A_LIST.search(request.text[:300]) if request else None
    if request is None or named is None:
        return ""
    said = (item for item in window.items() if item.role in ("request", "reply"))
    before = takewhile(lambda item: item.id != request.item, said)
    long = [one.text for one in before if one.role == "reply" and len(one.text) > _SHORTEST_LIST]
    on_it = (text for text in reversed(long) if text.lower().count(named[1].lower()) > 1)
    return next(on_it, "").strip()


def leans_on_reply(request: Statement | None) -> bool:
    """It cannot be understood without what the agent had just said."""
    if request is None:
        return False
    opening = " ".join(request.text.split()[:_OPENING_WORDS])
    is_brief_order = intent_of(_typed(request.text)) in ("go_ahead", "choice")
    return is_brief_order or takes_up_findings(request.text) or bool(_REFERS_BACK.search(opening))


def is_bare_order(request: str) -> bool:
    """A go-ahead, a choice or a chore, which sets no task of its own."""
    return intent_of(_typed(request)) in ("choice", "chore", "go_ahead")


def _typed(request: str) -> str:
    return request.partition(" (")[0]  # What a short reply accepted follows it in brackets.


def _stands_alone(request: str) -> bool:
    """An old "yes" or "commit it" is spent, and would only invite doing it again."""
    fewest = _FEWEST_WORDS_OF_AN_ORDER if is_bare_order(request) else _FEWEST_WORDS
    return length_in_words(_typed(request)) >= fewest


def _as_history(request: str) -> str:
    return f"{request} (said at the time)" if is_bare_order(request) else request

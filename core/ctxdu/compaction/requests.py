"""Which of the user's other requests a fresh agent should see."""

from collections.abc import Collection, Sequence

from ctxdu.model import Context
from ctxdu.model.work import Request, Statement, Work
from ctxdu.sources.transcript.work.intent import intent_of
from ctxdu.sources.transcript.work.prose import length_in_words

# Chosen: more than these is a log, and no longer a help.
_MOST_REQUESTS = 12
_FEWEST_WORDS = 3


def requests_around_goal(work: Work, dropped: Collection[str]) -> tuple[list[str], list[str]]:
    """Those before the goal, which are background, and those since, which may refine it."""
    shown = [one for one in (work.goal, work.latest_request, work.approved) if one]
    shown += work.decisions

    def worth_showing(requests: Sequence[Request]) -> list[str]:
        texts = [
            request.text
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


def _stands_alone(request: str) -> bool:
    """An old "yes" or "commit it" is spent, and would only invite doing it again."""
    typed = request.partition(" (")[0]  # What a short reply accepted follows it in brackets.
    if length_in_words(typed) < _FEWEST_WORDS:
        return False
    is_short = length_in_words(typed) <= 2 * _FEWEST_WORDS
    intent = intent_of(typed)
    return intent not in ("choice", "chore") and not (intent == "go_ahead" and is_short)

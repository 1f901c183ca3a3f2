"""What the user decided when the agent asked."""

import re
from collections.abc import Iterator, Sequence

from ctxdu.model.text import one_line
from ctxdu.model.work import Statement
from ctxdu.sources.transcript.work.prose import length_in_words
from ctxdu.sources.transcript.work.replies import chosen_option, closing_question
from ctxdu.sources.transcript.work.turns import Turn, TurnStep

_RECOMMENDED = re.compile(r"(?<!\s)\s*+\(recommended\)", re.I)
_REJECTS = re.compile(r"(?:no|nope|neither|none)\b", re.I)
_NARROWS = re.compile(r"only\b", re.I)
_OFFERS_A_CHOICE = re.compile(r"\b(?:which|what|how|or|any|options?)\b", re.I)
_LONGEST_ANSWER = 40  # In words. Chosen: a longer message is a request of its own.


def decisions_in(turns: Sequence[Turn]) -> tuple[Statement, ...]:
    """A question that was answered twice keeps its last answer."""
    found: dict[str, Statement] = {}
    proposed: list[str] = []
    for turn in turns:
        if _REJECTS.match(turn.words) and closing_question(turn.prompt):
            # Turning down a design undoes the choices that led to it, unless they were built.
            for question in proposed:
                found.pop(question, None)
            proposed = []
        for step, question, answer in _answers(turn):
            found.pop(question, None)
            found[question] = step.stating(f"{question} → {_RECOMMENDED.sub('', answer)}")
            if step is turn.request:
                proposed.append(question)
        if turn.edited:
            proposed = []
    return tuple(found.values())


def _answers(turn: Turn) -> Iterator[tuple[TurnStep, str, str]]:
    if turn.request and (answer := _typed_answer(turn)):
        yield turn.request, closing_question(turn.prompt) or "Which option?", answer
    for step in turn.steps:
        for question, answer in step.entry.answers:
            yield step, one_line(question, 400), one_line(answer, 600)


def _typed_answer(turn: Turn) -> str:
    """A plain "yes" lets the agent go on, and is no decision to remember."""
    if length_in_words(turn.words[:1000]) > _LONGEST_ANSWER:
        return ""
    if option := chosen_option(turn):
        return "" if _accepts_a_list(turn) else option
    if (_REJECTS.match(turn.words) or _NARROWS.match(turn.words)) and closing_question(turn.prompt):
        return one_line(turn.words, 300)
    return ""


def _accepts_a_list(turn: Turn) -> bool:
    """Naming several points of a yes-or-no offer is a go-ahead, and the words are the agent's."""
    question = closing_question(turn.prompt)
    is_yes_or_no = bool(question) and not _OFFERS_A_CHOICE.search(question)
    return is_yes_or_no and len(re.findall(r"\b(?:[a-e]|\d)\b", turn.words, re.I)) > 1

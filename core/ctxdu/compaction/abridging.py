"""Shorter wordings of what someone said, none of which changes its meaning."""

import re

from ctxdu.model.text import ELLIPSIS, ends_in_colon
from ctxdu.shorten.text import SENTENCE_END, has_negation, shorten_text
from ctxdu.sources.transcript.work.intent import asks_for_work

ANSWER_MARK = " → "
# Nothing longer can stand in a command or a follow-up message.
_LONGEST_WORDING = 700
# Chosen: fewer characters seldom say what a request is about.
_SHORTEST_WORDING = 40
_WORDING_OF_ANY_TEXT = 300
_LONGEST_PREAMBLE = 120  # Chosen: after a longer one, the line has no room for what is asked.
_FIRST_WORDS = (260, 160, 80)

_DECORATION = re.compile(r"^[ \t]*(?:#{1,6} |```.*|[-=_*]{3,}[ \t]*$)|\*\*", re.M)
_LEANS_ON_PREAMBLE = re.compile(r"\b(?:it|them|this|that|these|those|above|one|same)\b", re.I)
_RULING = re.compile(r"[\u2500-\u259f]+")
_LINK = re.compile(r"\[([^\[\]\n]+)\]\((?!http)[^()\s]+\)")
_CLAUSE_END = re.compile(r"(?=[,;] | [-–—] | \(| (?:and|so|because|which) )|(?=[，；、])")
_CONDITION = re.compile(
    r"\b(?:if|when|whenever|only|until|after|before|once|but|instead|rather|provided|however"
    r"|or|otherwise|though|although|actually|as long as)\b",
    re.I,
)
_RETRACTION = re.compile(
    r"\W*(?:but|however|actually|wait|no|instead|only|unless|except|or|not|just kidding"
    r"|never ?mind|scratch that|on second thoughts?)\b",
    re.I,
)


def flattened(text: str) -> str:
    """On one line, without Markdown's headings and emphasis."""
    return " ".join(_sentences(text))


def abridgements(text: str) -> tuple[str, ...]:
    """Openings of the text that end with a sentence or a clause, the longest first."""
    sentences = _sentences(text[: _LONGEST_WORDING * 4])
    openings = []
    said = ""
    for number, sentence in enumerate(sentences):
        following = "".join(sentences[number + 1 : number + 2])
        if not _RETRACTION.match(following):
            openings += [said + clause for clause in _opening_clauses(sentence)]
            is_open = ends_in_colon(sentence) or _is_inside_brackets(said + sentence)
            if following and not is_open:
                openings.append(said + sentence)
        said += f"{sentence} "
    usable = [one for one in openings if _SHORTEST_WORDING <= len(one) <= _LONGEST_WORDING]
    return tuple(f"{opening} {ELLIPSIS}" for opening in reversed(usable))


def abridged(text: str, length: int) -> str:
    """Its longest wording within `length`, or its shortest if none is."""
    wordings = (flattened(text), *abridgements(text))
    return next((wording for wording in wordings if len(wording) <= length), wordings[-1])


def abridgements_of_request(text: str) -> tuple[str, ...]:
    """A request must be named even if it has no clause to cut at, as a pasted log has none."""
    wordings = _keeping_the_order(text)
    shortest = wordings[-1] if wordings else flattened(text)
    if len(shortest) <= _WORDING_OF_ANY_TEXT:
        return wordings
    starts = [
        shorten_text(shortest, length, len) for length in _FIRST_WORDS if length < len(shortest)
    ]
    return (*wordings, *(f"(only its first words) {start}" for start in starts))


def _keeping_the_order(text: str) -> tuple[str, ...]:
    """Where a long preamble comes first, it is cut before what is asked for is."""
    openings = abridgements(text)
    sentences = _sentences(text[: _LONGEST_WORDING * 4])
    first = next((number for number, one in enumerate(sentences) if asks_for_work(one)), 0)
    preamble = " ".join(sentences[:first])
    # A command is the order itself, and an order in a list under a lead-in may only be quoted.
    if text.startswith("/") or any(map(ends_in_colon, sentences[:first])):
        return openings
    if len(preamble) <= _LONGEST_PREAMBLE or not _stands_alone(sentences[first], preamble):
        return openings
    rest = " ".join(sentences[first:])
    from_order = [
        f"{ELLIPSIS} {one}" for one in (rest, *abridgements("\n".join(sentences[first:])))
    ]
    from_order = [one for one in from_order if len(one) <= _LONGEST_WORDING]
    if not from_order:
        return openings
    with_order = [one for one in openings if sentences[first] in one]
    return tuple(sorted([*with_order, *from_order], key=len, reverse=True))


def _stands_alone(order: str, preamble: str) -> bool:
    opening = " ".join(order.split()[:8])
    is_introduced = ends_in_colon(preamble) or _RETRACTION.match(order)
    if is_introduced or _LEANS_ON_PREAMBLE.search(opening):
        return False
    return len(order) >= _SHORTEST_WORDING


def abridgements_of_decision(text: str) -> tuple[str, ...]:
    """The answer stays whole. Of the question, the sentence that asks is kept."""
    question, mark, answer = text.partition(ANSWER_MARK)
    sentences = _sentences(question)
    asking = [sentence for sentence in sentences if sentence.endswith("?")]
    if not mark or len(asking) != 1 or len(sentences) == 1:
        return ()
    if len(asking[0]) < _SHORTEST_WORDING:
        return ()  # "Which one?" means nothing alone.
    return (f"{asking[0]}{mark}{flattened(answer)}",)


def _sentences(text: str) -> list[str]:
    plain = _DECORATION.sub("", text)
    plain = _RULING.sub("", plain)
    plain = _LINK.sub(r"\1", plain)
    sentences = []
    # A line that goes on in lower case was wrapped, not ended.
    for line in re.split(r"\n(?![ \t]*[a-z])", plain):
        start = 0
        for end in SENTENCE_END.finditer(line):
            sentences.append(line[start : end.end()])
            start = end.end()
        sentences.append(line[start:])
    return [" ".join(sentence.split()) for sentence in sentences if sentence.strip()]


def _is_inside_brackets(opening: str) -> bool:
    return opening.count("(") > opening.count(")")


def _opening_clauses(sentence: str) -> list[str]:
    """The starts of a sentence that stay true without the rest."""
    clauses = []
    for end in _CLAUSE_END.finditer(sentence, 0, _LONGEST_WORDING):
        opening = sentence[: end.start()].rstrip(",;")
        rest = sentence[end.start() :]
        is_qualified = has_negation(rest) or _CONDITION.search(sentence) or rest.endswith("?")
        if not is_qualified and not _is_inside_brackets(opening):
            clauses.append(opening)
    return list(dict.fromkeys(clauses))

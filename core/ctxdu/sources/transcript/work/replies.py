"""What the agent asked, offered and concluded, and what a short answer to it means."""

import re
from collections.abc import Sequence

from ctxdu.model.text import ends_in_colon, one_line
from ctxdu.model.work import Statement
from ctxdu.sources.transcript.work.prose import is_question, key_words, length_in_words, sentences
from ctxdu.sources.transcript.work.turns import NARRATION, Turn

_OPTION = re.compile(
    r"^ {0,3}(?:[-*#]+ +)?\**(?:Option )?\(?([A-Ea-e]|\d)(?:[.):]|\**\s+[—(-])\**\s*(.+)", re.M
)
_PICKS = re.compile(
    r"(?:(?:implement|do|apply|fix|go with|let'?s do|let'?s go with|option)\s+)*"
    r"((?:#?\b(?:[a-e]|\d)\b(?:\W|and)*)+)(?:please)?\W*",
    re.I,
)
_OFFER = re.compile(r"\bif you(?:'d)? (?:want|like)\b|\bsay (?:go|the word)\b|\bI can\b", re.I)
_STAGE = re.compile(r"\b(?:phase|step|stage|part|milestone|task) \d+\b", re.I)
_INTENDS = re.compile(
    r"(?:\w+,? )?(?:i|we) (?:also |still |now |just )?(?:want|need|plan|intend|am going)\b"
    r"|(?:the |my )?next (?:step|i)\b",
    re.I,
)
_GOES_ON_TO_INTEND = re.compile(
    r"(?:[,;]| [—-]) (?:(?:so|and|but|then|next|now) ){0,3}"
    r"(?:I['\u2019]ll|I will|I need to|let me(?! know)|I['\u2019]m (?:now )?\w+ing)\b"
)
_DEPENDENT = re.compile(
    r"(?:since|because|as|if|when|once|while|given|before|after|with|to)\b", re.I
)
_WIDTH = 240
_SHORT_ANSWER = 3  # In words.
# Chosen: a shorter remark between tools says too little, and an older one may be overtaken.
_SHORTEST_FINDING = 80
_CALLS_A_FINDING_LASTS = 8


def closing_question(reply: str) -> str:
    """The question that a reply ends on. A bare "Which one?" comes with what it is about."""
    said = sentences(reply[-4000:])
    asked = [index for index, sentence in enumerate(said) if is_question(sentence)]
    if not asked:
        return ""
    last = asked[-1]
    after = reply.rpartition(said[last][-20:])[2]
    if len(said) - last > 3 and not _OPTION.search(after[:200]):
        return ""
    first = last
    while first - 1 in asked:
        first -= 1
    question = one_line(" ".join(said[first : last + 1]), 2 * _WIDTH)
    if length_in_words(question) > 4 or first == 0:
        return question
    if earlier := [index for index in asked if index < first]:
        return f"{one_line(said[earlier[-1]], _WIDTH)} {question}"
    if any(said[first - 1][-20:] in words for _, words in _OPTION.findall(reply)):
        # The sentence before is only the last of the options. What led up to them says more.
        lead = [one for one in sentences(_OPTION.split(reply)[0]) if length_in_words(one) > 4]
        return f"{one_line(lead[-1], _WIDTH)} {question}" if lead else question
    return f"{one_line(said[first - 1], _WIDTH)} {question}"


def chosen_option(turn: Turn) -> str:
    """The options that the request picks, by their number, their letter or a word of theirs."""
    options = {
        label.lower(): one_line(words.replace("**", "").partition(". ")[0].rstrip(":"), _WIDTH // 2)
        for label, words in _OPTION.findall(turn.prompt)
    }
    if picks := _PICKS.fullmatch(turn.words[:80]):
        labels = re.findall(r"\b(?:[a-e]|\d)\b", picks[1].lower())
        if all(label in options for label in labels):
            return "; ".join(options[label] for label in labels)
    elif turn.intent == "remark" and length_in_words(turn.words) <= _SHORT_ANSWER:
        wanted = key_words(turn.words)
        named = [words for words in options.values() if wanted and wanted <= key_words(words)]
        if len(named) == 1 and closing_question(turn.prompt):
            return named[0]
    return ""


def stage_named(request: str) -> str:
    found = _STAGE.search(request)
    return found[0].lower() if found else ""


def resolved(turn: Turn) -> str:
    """The request, with the option or proposal that it accepts."""
    if option := chosen_option(turn):
        return f"{turn.words} ({option})"
    is_short = length_in_words(turn.words) <= _SHORT_ANSWER
    if turn.intent == "go_ahead" and (proposal := _proposal(turn)):
        return f'{turn.words} (in reply to "{proposal}")'
    if is_short and turn.intent in ("choice", "remark", "correction"):
        question = closing_question(turn.prompt)
        if question and not turn.words.startswith("/"):
            return f'{turn.words} (in reply to "{question}")'
    return turn.words


def _proposal(turn: Turn) -> str:
    said = sentences(turn.prompt[-2000:])
    if stage := stage_named(turn.words):
        matching = [sentence for sentence in said if stage in sentence.lower()]
    elif question := closing_question(turn.prompt):
        return question
    elif re.search(r"\bnext\b", turn.words):
        matching = [sentence for sentence in said[-4:] if _STAGE.search(sentence)]
    else:
        matching = [sentence for sentence in said[-2:] if _OFFER.search(sentence)]
    return one_line(matching[-1], _WIDTH) if matching else ""


def awaiting(turn: Turn) -> Statement | None:
    if turn.ending:
        question = closing_question(turn.ending.entry.text)
        return turn.ending.stating(question) if question else None
    last = turn.steps[-1] if turn.steps else None
    if last is None or last.entry.kind != "call" or last.entry.tool is None:
        return None
    if last.entry.tool.proposes_plan:
        return last.stating("Is the proposed plan approved?")
    return last.stating(" ".join(last.entry.tool.questions)) if last.entry.tool.questions else None


def conclusion(turns: Sequence[Turn]) -> Statement | None:
    """The last report or finding, unless the agent has done enough since to overtake it."""
    calls_since = 0
    for turn in reversed(turns):
        if turn.ending:
            return turn.ending.stating(turn.ending.entry.text.strip())
        for step in reversed(turn.steps):
            tool = step.entry.tool
            if step.entry.kind == "reply" and (finding := finding_in(step.entry.text)):
                return step.stating(finding)
            calls_since += step.entry.kind == "call"
            if calls_since > _CALLS_A_FINDING_LASTS:
                return None
            if tool and tool.action in ("edit", "write") and not step.entry.failed:
                return None
        if turn.intent == "correction" or (turn.intent in ("chore", "remark") and turn.calls):
            return None
    return None


def finding_in(reply: str, shortest: int = _SHORTEST_FINDING) -> str:
    """What a reply reports, without what it announces. Empty if that is too little."""
    reported = (_without_intent(one) for one in sentences(reply) if not _states_intent(one))
    finding = " ".join(filter(None, reported))
    return finding if len(finding) >= shortest else ""


def _without_intent(sentence: str) -> str:
    """Of "The key is missing, so I'll add it", the first half."""
    intent = _GOES_ON_TO_INTEND.search(sentence)
    if intent is None:
        return sentence
    return "" if _DEPENDENT.match(sentence) else f"{sentence[: intent.start()]}."


def _states_intent(sentence: str) -> bool:
    return bool(NARRATION.match(sentence) or _INTENDS.match(sentence)) or ends_in_colon(sentence)

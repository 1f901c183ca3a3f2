"""The user's answers to a tool's questions, in the wording that several clients share."""

import re

_OPENING = re.compile(r"(?:User has|The user|Your questions have been) answered")
_AFTER_AN_ANSWER = r'(?=, "|\.(?: [A-Z]|\s*$)|\s*$)'
# What is never closed matches to the end, so that it is searched only once.
_PAIR = re.compile(rf'"(.+?)(?:"="(.*?)(?:("){_AFTER_AN_ANSWER}|\Z)|\Z)', re.S)


def quoted_answers(result: str) -> list[tuple[str, str]]:
    pairs = _PAIR.findall(result) if _OPENING.match(result) else []
    return [(question, answer) for question, answer, is_closed in pairs if is_closed]

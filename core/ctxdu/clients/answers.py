"""The user's answers to a tool's questions, in the wording that several clients share."""

import re

_OPENING = re.compile(r"(?:User has|The user|Your questions have been) answered")
_PAIR = re.compile(r'"(.+?)"="(.*?)"(?=, "|\.(?: [A-Z]|\s*$)|\s*$)', re.S)


def quoted_answers(result: str) -> list[tuple[str, str]]:
    return _PAIR.findall(result) if _OPENING.match(result) else []

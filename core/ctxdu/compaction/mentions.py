"""Whether a summary mentions something. It compares words, not meaning."""

import re
from functools import lru_cache

from ctxdu.shorten.text import has_negation

_COMMON_WORDS = re.compile("and|the|for|with|that|this|from|into|are|not|you|all|its|has|was|don")
# In scripts that are written without spaces, each character counts as a word.
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|s|e)$")
_STEM_LENGTH = 5
_LONGEST_FOLDER_NAME = 80


def names_file(summary: str, path: str) -> bool:
    """Its name appears bare, or under its own folder: another index.ts does not count."""
    *folders, name = re.split(r"[/\\]", path)
    for match in re.finditer(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", summary, re.I):
        before = summary[max(0, match.start() - _LONGEST_FOLDER_NAME) : match.start()]
        folder = re.search(r"(?<![\w.-])([\w.-]*+)[/\\]++\Z", before)
        if not folders or folder is None or folder[1].strip(".") in ("", folders[-1]):
            return True
    return False


def says(summary: str, text: str, share: float) -> bool:
    """A long summary holds most words somewhere, so this share of them must stand together."""
    return bool(_passages_saying(summary, text, share))


def says_rule(summary: str, rule: str, share: float) -> bool:
    """To mention pushing is not to mention "don't push"."""
    passages = _passages_saying(summary, rule, share)
    if has_negation(rule):
        return any(map(has_negation, passages))
    return bool(passages)


def _passages_saying(summary: str, text: str, share: float) -> list[str]:
    wanted = _stems(text)
    enough = share * len(wanted)
    return [passage for passage, stems in _passages(summary) if len(wanted & stems) >= enough]


@lru_cache(4)
def _passages(summary: str) -> list[tuple[str, set[str]]]:
    """Every two neighbouring lines, with their stems."""
    lines = [line for line in summary.split("\n") if line.strip()]
    pairs = ["\n".join(lines[start : start + 2]) for start in range(len(lines))]
    return [(pair, _stems(pair)) for pair in pairs]


def _stems(text: str) -> set[str]:
    words = _WORD.findall(text.lower())
    telling = [word for word in words if _is_telling(word)]
    return {_stem(word) for word in telling or words}


def _is_telling(word: str) -> bool:
    is_short_english = len(word) <= 2 and word.isalpha() and word.isascii()
    return not is_short_english and not _COMMON_WORDS.fullmatch(word)


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_LENGTH] if word.isalpha() else word

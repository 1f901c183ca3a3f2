"""After a compaction: which pins, open steps and edited files its summary mentions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ctxdu.model import Item
from ctxdu.model.fitted import Fit

_COMMON_WORDS = frozenset(
    [
        "and",
        "the",
        "for",
        "with",
        "that",
        "this",
        "from",
        "into",
        "are",
        "not",
        "you",
        "all",
        "its",
        "has",
        "was",
    ]
)
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|s|e)$")
_STEM_LENGTH, _ENOUGH_WORDS, _ENOUGH_OF_A_PIN = 5, 0.7, 0.9


@dataclass(frozen=True)
class Check:
    kind: str
    name: str
    mentioned: bool | None
    """None where the summary cannot be read."""
    pin: Item | None = None


@dataclass(frozen=True)
class Receipt:
    checks: tuple[Check, ...]
    is_checkable: bool

    @property
    def missing(self) -> list[Check]:
        return [check for check in self.checks if not check.mentioned]


def receipt_of(result: Fit) -> Receipt | None:
    """None if the window does not follow a compaction."""
    if (compacted := result.context.facts.work.compacted) is None:
        return None
    summary = compacted.summary
    present = {row.item.id for row in result.items()}
    passages = _passages(summary)

    def check(kind: str, name: str, file: str = "", pin: Item | None = None) -> Check:
        words = re.sub(r"^\w+: ", "", name)
        found = (
            _names_file(summary, file)
            if file
            else _says(passages, words, _ENOUGH_OF_A_PIN if pin else _ENOUGH_WORDS)
        )
        return Check(kind, name, found if summary else None, pin)

    checks = (
        *(
            check("pin", p.label, p.facets.get("file", ""), p)
            for p in result.pinned
            if p.id not in present
        ),
        *(check("todo", todo.title) for todo in compacted.open_todos),
        *(check("file", path, path) for path in compacted.edited),
    )
    return Receipt(checks, bool(summary))


def _names_file(summary: str, path: str) -> bool:
    """Its name appears bare, or under its own folder: another index.ts does not count."""
    *folders, name = re.split(r"[/\\]", path)
    for match in re.finditer(rf"{re.escape(name)}(?![\w-])", summary, re.I):
        before = summary[max(0, match.start() - 80) : match.start()]
        if not re.fullmatch(r"[\w.-]", before[-1:]):
            folder = (
                re.split(r"[^\w.-]", before.rstrip("/\\"))[-1]
                if before.endswith(("/", "\\"))
                else ""
            )
            if not folders or folder.strip(".") in ("", folders[-1]):
                return True
    return False


def _stems(text: str) -> set[str]:
    """Words cut to their start; characters, for scripts that are written without spaces."""
    words = re.findall(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+", text.lower())
    telling = [
        w
        for w in words
        if w not in _COMMON_WORDS and (len(w) > 2 or not w.isalpha() or not w.isascii())
    ]
    return {
        _ENDING.sub("", word)[:_STEM_LENGTH] if word.isalpha() else word
        for word in telling or words
    }


@lru_cache(4)
def _passages(summary: str) -> list[set[str]]:
    lines = [_stems(line) for line in summary.split("\n") if line.strip()]
    return [set().union(*lines[start : start + 2]) for start in range(len(lines))]


def _says(passages: Sequence[set[str]], text: str, enough: float) -> bool:
    """A long summary holds most words somewhere, so they must stand together."""
    wanted = _stems(text)
    return any(len(wanted & passage) >= enough * len(wanted) for passage in passages)

"""Which sections of a spec are most like a task that refers to none."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from ctxdu.sources.task.documents import SpecPart
from ctxdu.sources.task.model import Task

# Both are chosen so that a guess adds a few close sections, and no weak ones.
_MOST_RELEVANT = 3
_LEAST_SHARE_OF_BEST = 0.5
_SATURATION = 1.2  # BM25's k1, at its usual value.
_LENGTH_WEIGHT = 0.75  # BM25's b, at its usual value.
_STEM_LENGTH = 7  # Chosen so that "validate" and "validation" are one term.
_COMMON_WORDS = frozenset(
    [
        "the",
        "and",
        "for",
        "with",
        "that",
        "this",
        "from",
        "are",
        "add",
        "create",
        "implement",
        "use",
        "when",
        "all",
        "should",
        "must",
        "shall",
    ]
)


def most_relevant(task: Task, parts: Sequence[SpecPart], cited: set[str]) -> list[SpecPart]:
    """Ranked by BM25 over each section's own text."""
    sections: dict[SpecPart, Counter[str]] = {}
    for part in parts:
        text = part.text_citing(cited)
        if _has_substance(text):
            title = part.section.title  # Repeated, so that it weighs more than the body.
            sections[part] = Counter(_terms(f"{title} {title} {text}"))
    if not sections:
        return []
    query = set(_terms(" ".join([task.title, task.description, *task.files, *task.criteria])))
    scores = dict(zip(sections, _bm25(query, list(sections.values())), strict=True))
    best = sorted(scores, key=lambda part: -scores[part])[:_MOST_RELEVANT]
    least = scores[best[0]] * _LEAST_SHARE_OF_BEST
    return [part for part in best if scores[part] > 0 and scores[part] >= least]


def _bm25(query: set[str], documents: list[Counter[str]]) -> list[float]:
    documents_with = Counter(term for terms in documents for term in query & terms.keys())
    average_length = max(1, sum(terms.total() for terms in documents)) / len(documents)

    def rarity(term: str) -> float:
        without = len(documents) - documents_with[term]
        return math.log(1 + (without + 0.5) / (documents_with[term] + 0.5))

    def score(terms: Counter[str]) -> float:
        length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * terms.total() / average_length
        damping = _SATURATION * length
        shared = sorted(query & terms.keys())  # A fixed order gives the same sum on every run.
        return sum(rarity(term) * terms[term] / (terms[term] + damping) for term in shared)

    return [score(terms) for terms in documents]


def _terms(text: str) -> list[str]:
    """Words and the parts of identifiers; pairs of characters for scripts without spaces."""
    words = map(str.lower, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{2,}(?![a-z])|[À-ӿ]{3,}", text))
    stems = [word.removesuffix("s")[:_STEM_LENGTH] for word in words if word not in _COMMON_WORDS]
    return stems + re.findall(r"(?=([\u3040-\ud7ff]{2}))", text)


def _has_substance(text: str) -> bool:
    """More than a heading, labels and a count of criteria."""
    return any(
        not re.fullmatch(r"\W*|\*\*[^*]*\*\*:?|\(.*\)", line) for line in text.split("\n")[1:]
    )

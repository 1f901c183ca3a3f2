"""Which few sections are most like a task, by their words alone."""

from collections import Counter
from collections.abc import Sequence

from ctxdu.sources.task.background.terms import bm25, words_in
from ctxdu.sources.task.documents import SpecPart, has_substance
from ctxdu.sources.task.model import Task

# Both are chosen so that a guess adds a few close sections, and no weak ones.
_MOST_RELEVANT = 3
_LEAST_SHARE_OF_BEST = 0.5


def most_relevant(task: Task, parts: Sequence[SpecPart], cited: set[str]) -> list[SpecPart]:
    """Ranked by BM25 over each section's own text."""
    sections: dict[SpecPart, Counter[str]] = {}
    for part in parts:
        text = part.text_citing(cited)
        if has_substance(text.partition("\n")[2]):
            title = part.section.title  # Repeated, so that it weighs more than the body.
            sections[part] = Counter(words_in(f"{title} {title} {text}"))
    if not sections:
        return []
    words = words_in(" ".join([task.title, task.description, *task.files, *task.criteria]))
    shares = bm25(dict.fromkeys(words, 1.0), list(sections.values()))
    scores = {part: sum(shared.values()) for part, shared in zip(sections, shares, strict=True)}
    best = sorted(scores, key=lambda part: -scores[part])[:_MOST_RELEVANT]
    least = scores[best[0]] * _LEAST_SHARE_OF_BEST
    return [part for part in best if scores[part] > 0 and scores[part] >= least]

"""Which few sections are most like a task, by their words alone."""

from collections import Counter
from collections.abc import Sequence

from ctxdu.shorten.markdown import Section
from ctxdu.sources.task.background.terms import bm25, words_in
from ctxdu.sources.task.documents import has_substance
from ctxdu.sources.task.model import Task

# Both are chosen so that a guess adds a few close sections, and no weak ones.
_MOST_RELEVANT = 3
_LEAST_SHARE_OF_BEST = 0.5


def most_relevant(task: Task, sections: Sequence[Section]) -> list[int]:
    """Their positions, the best first, by BM25."""
    terms: dict[int, Counter[str]] = {}
    for position, section in enumerate(sections):
        if has_substance(section.text.partition("\n")[2]):
            title = section.title  # Repeated, so that it weighs more than the body.
            terms[position] = Counter(words_in(f"{title} {title} {section.text}"))
    if not terms:
        return []
    # A task is often a few words, which make sense only under its heading.
    about = [task.title, task.phase, task.description, *task.files, *task.criteria]
    shares = bm25(dict.fromkeys(words_in(" ".join(about)), 1.0), list(terms.values()))
    scores = {at: sum(shared.values()) for at, shared in zip(terms, shares, strict=True)}
    best = sorted(scores, key=lambda at: -scores[at])[:_MOST_RELEVANT]
    least = scores[best[0]] * _LEAST_SHARE_OF_BEST
    return [at for at in best if scores[at] > 0 and scores[at] >= least]

"""How like a task each passage is, by the terms that they share.

The weights are chosen, by reading the bundles of real Kiro, spec-kit and ticket folders.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ctxdu.sources.task.background import terms
from ctxdu.sources.task.background.passages import Passage
from ctxdu.sources.task.model import Task

# What a term of the task weighs, beside a word of its own text.
_NAME_WEIGHT = 2.0
_ID_WEIGHT = 1.0
_SURROUNDINGS_WEIGHT = 0.3  # A word of its criteria, parent, phase or folders.
_TITLE_REPEATS = 3
# Worth is a share of the best passage's score.
_LEAST_WORTH = 0.25
MOST_USES_OF_A_RARE_NAME = 4
_MOST_NAMES_SHOWN = 3
_PASSAGES_REMEMBERED = 2048  # Each is compared with a task several times.
_MARK = "`"  # Sets names and ids apart from the stems of words.


@dataclass(frozen=True, kw_only=True)
class Choice:
    passage: Passage
    worth: float
    why: str
    excerpt: str = ""
    """What to print, if not the whole passage."""


def headings_of(passage: Passage) -> str:
    return "\n".join([*passage.above, passage.title])


def query_for(task: Task, cited: Collection[str], surroundings: str) -> dict[str, float]:
    file_names = [path.rstrip("/").rpartition("/")[2] for path in task.files]
    text = "\n".join([task.title, task.description, *task.criteria, *file_names])
    without_folders = re.sub(r"(?<![\w/.-])(?:[\w.-]+/){2,}", "", text)
    query = dict.fromkeys(terms.words_in(f"{surroundings}\n{text}"), _SURROUNDINGS_WEIGHT)
    query |= dict.fromkeys(terms.words_in(without_folders), 1.0)
    query |= {_MARK + name: 2 * _SURROUNDINGS_WEIGHT for name in terms.names_in(surroundings)}
    query |= {_MARK + id: _ID_WEIGHT for id in (*cited, *task.cites)}
    query |= {_MARK + name: _NAME_WEIGHT for name in terms.names_in(without_folders)}
    return query


def _terms_of(passage: Passage) -> Counter[str]:
    text = "\n".join([*passage.above, *[passage.title] * _TITLE_REPEATS, passage.body])
    return _terms_in(text)


@lru_cache(_PASSAGES_REMEMBERED)
def _terms_in(text: str) -> Counter[str]:
    marked = [*terms.tokens_in(text), *terms.requirement_ids_in(text)]
    return Counter([*terms.words_in(text), *(_MARK + name for name in marked)])


def alike_to(
    query: dict[str, float],
    passages: Sequence[Passage],
    least_weight: float = 1,
    least_worth: float = _LEAST_WORTH,
) -> Iterator[Choice]:
    """A passage must share a term of `least_weight`: by default, one of the task's own."""
    shares = terms.bm25(query, [_terms_of(passage) for passage in passages])
    scores = [sum(shared.values()) for shared in shares]
    best = max(scores, default=0)
    passages_with = Counter(term for shared in shares for term in shared)
    rare_names = {
        term
        for term, number in passages_with.items()
        if _is_own_name(term, query) and number <= MOST_USES_OF_A_RARE_NAME
    }
    for passage, shared, score in zip(passages, shares, scores, strict=True):
        is_telling = any(query[term] >= least_weight for term in shared)
        if (is_telling and score >= best * least_worth) or not rare_names.isdisjoint(shared):
            yield Choice(passage=passage, worth=score / best, why=_what_is_shared(passage, shared))


def _is_own_name(term: str, query: dict[str, float]) -> bool:
    """An identifier or requirement id of the task itself, and not of its surroundings."""
    return term.startswith(_MARK) and query[term] >= _ID_WEIGHT


def _what_is_shared(passage: Passage, shared: dict[str, float]) -> str:
    """The weightiest terms, as the passage spells them."""
    spellings = _spellings_in(f"{passage.body} {headings_of(passage)}")
    weightiest = sorted(shared, key=lambda term: -shared[term])
    spelled = (spellings.get(term, term.removeprefix(_MARK)) for term in weightiest)
    named = (f"requirement {word}" if word[0].isdigit() else word for word in spelled)
    distinct = {word.lower(): word for word in named}
    return f"shares {', '.join(list(distinct.values())[:_MOST_NAMES_SHOWN])}"


@lru_cache(_PASSAGES_REMEMBERED)
def _spellings_in(text: str) -> dict[str, str]:
    """A word of the text for each of its stems."""
    words = re.findall(r"[A-Za-zÀ-ӿ]+|[\u30a0-\ud7ff]+", text)
    return {stem: word for word in words for stem in terms.words_in(word)}

"""The words of a text, as stems, and the ranking of texts by the words that they share."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

_SATURATION = 1.2  # BM25's k1, at its usual value.
_LENGTH_WEIGHT = 0.5  # BM25's b. Below the usual 0.75, since schemas are long and matter.
_LEAST_SHARE_OF_BEST = 0.5  # Chosen so that a few close texts come without the weak ones.
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[À-ӿ]{3,}")
_PAIR_OF_CHARACTERS = re.compile(r"(?=([\u30a0-\ud7ff]{2}))")
# Among only a few texts, these would pass for rare.
_COMMON_WORDS = re.compile(
    r"the|and|for|with|that|this|from|are|add|create|implement\w*|use|when|all|should|must|shall"
    r"|then|given|requirements?|not|has|have|its|into|via|each|any|can|will|new|validates"
    r"|but|like|using|both|also|only|than|was|been|which|their|they|there|such|between|ensure"
)


@lru_cache(20_000)
def stem(word: str) -> str:
    """The same for "validate" and "Validation"."""
    import snowballstemmer  # type: ignore[import-untyped]  # Late: it loads every language.

    # A stemmer holds the word in hand, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word.lower()))


def spelled_words(text: str) -> list[str]:
    """Words and the parts of identifiers; pairs of characters for scripts without spaces."""
    words = (word for word in _WORD.findall(text) if len(word) > 2)
    telling = [word for word in words if not _COMMON_WORDS.fullmatch(word.lower())]
    return telling + _PAIR_OF_CHARACTERS.findall(text)


def stems_in(text: str) -> list[str]:
    return [stem(word) for word in spelled_words(text)]


def bm25(query: Mapping[str, float], documents: Sequence[Counter[str]]) -> list[dict[str, float]]:
    """For each document, what each term that it shares adds to its score. Rare terms add most."""
    documents_with = Counter(term for terms in documents for term in query.keys() & terms.keys())
    average_length = max(1, sum(terms.total() for terms in documents)) / max(1, len(documents))

    def rarity(term: str) -> float:
        without = len(documents) - documents_with[term]
        return math.log(1 + (without + 0.5) / (documents_with[term] + 0.5))

    def scores(terms: Counter[str]) -> dict[str, float]:
        length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * terms.total() / average_length
        damping = _SATURATION * length
        shared = sorted(query.keys() & terms.keys())  # A fixed order gives the same sum every run.
        return {
            term: query[term] * rarity(term) * terms[term] / (terms[term] + damping)
            for term in shared
        }

    return [scores(terms) for terms in documents]


def closest(query: str, texts: Sequence[str], most: int) -> list[int]:
    """The positions of the few texts that are most like the query, the best first."""
    shares = bm25(dict.fromkeys(stems_in(query), 1.0), [Counter(stems_in(one)) for one in texts])
    scores = [sum(shared.values()) for shared in shares]
    least = max(scores, default=0) * _LEAST_SHARE_OF_BEST
    close = [position for position, score in enumerate(scores) if score > 0 and score >= least]
    return sorted(close, key=lambda position: -scores[position])[:most]

"""The words, names and requirement ids of a text, and how alike they make two texts."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ctxdu.shorten.markdown import lines_outside_fences
from ctxdu.sources.task.documents import CRITERION_ID

_SATURATION = 1.2  # BM25's k1, at its usual value.
_LENGTH_WEIGHT = 0.5  # BM25's b. Below the usual 0.75, since the long passages are the schemas.
_STEM_LENGTH = 6  # Chosen so that "validate" and "validation" are one term.
_COMMON_WORDS = re.compile(
    r"the|and|for|with|that|this|from|are|add|create|implement\w*|use|when|all|should|must|shall"
    r"|then|given|requirements?|not|has|have|its|into|via|each|any|can|will|new|validates"
    r"|but|like|using|both|also|only|than|was|been|which|their|they|there|such|between|ensure"
)
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[À-ӿ]{3,}")
_TOKEN = re.compile(r"[A-Za-z_][\w-]*(?:\.[A-Za-z][\w-]*)*", re.A)
_LOOKS_LIKE_A_NAME = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w_\w|\w\w\.[a-z]{2}")
_QUOTED = re.compile(r"`([^`\n]+)`")
_ROUTE = re.compile(r"(?<![\w./])/[a-z][\w/{}:-]*[\w}]")
_DEFINITION = re.compile(
    r"\b(?:interface|type|class|struct|enum|message|model|input|trait|def|func|function|fn"
    r"|TABLE(?: IF NOT EXISTS)?) +([A-Za-z_]\w{3,})\s*(?:[({<=:]|extends|struct|interface|int|str)"
)
_CITATION = re.compile(
    r"(?:Requirements?|Req\.?|要件|需求)[*:：\s|]*(\d[\d.,\s–-]*)|^\| *(\d[\d.,\s–-]*)", re.M
)
_MOST_WORDS_BESIDE_A_NAME = 2  # As in "Updated main.ts Template". More, and it is a sentence.


def words_in(text: str) -> list[str]:
    """Stems of words and of the parts of names; pairs of characters for scripts without spaces."""
    words = [word for word in map(str.lower, _WORD.findall(text)) if len(word) > 2]
    stems = [_stem(word) for word in words if not _COMMON_WORDS.fullmatch(word)]
    return stems + re.findall(r"(?=([\u30a0-\ud7ff]{2}))", text)


def phrases_in(text: str) -> set[str]:
    """Each two words in a row, such as "correlation ID", if neither is a common one."""
    pairs = re.findall(r"\b(?=([a-z]{3,})[ _-]([a-z]{3,}|id|ui)\b)", text.lower())
    telling = (pair for pair in pairs if not any(map(_COMMON_WORDS.fullmatch, pair)))
    return {f"{_stem(first)} {_stem(second)}" for first, second in telling}


@lru_cache(20_000)
def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:_STEM_LENGTH]


def tokens_in(text: str) -> list[str]:
    """Whatever could be a name. Both `Store.load` and `load` are in "Store.load"."""
    whole = _TOKEN.findall(text)
    pieces = [piece for token in whole if "." in token for piece in token.split(".")]
    return [*whole, *pieces, *_ROUTE.findall(text)]


def names_in(text: str) -> list[str]:
    """Identifiers, file names and routes: what is spelled as code, or quoted as code."""
    quoted = [token for span in _QUOTED.findall(text) for token in _TOKEN.findall(span)]
    spelled = [token for token in tokens_in(text) if _LOOKS_LIKE_A_NAME.search(token)]
    names = dict.fromkeys([*spelled, *quoted, *_ROUTE.findall(text)])
    return [name for name in names if len(name) > 3 and not name.startswith("_Req")]


def defined_in(title: str, body: str) -> set[str]:
    """The names that a passage declares in code, or that its heading is about."""
    subject = re.sub(r"\(.*|`|^[\d.]+ ", "", title).strip()
    names = names_in(subject)
    if re.fullmatch(r"[A-Z]\w+", subject) and "```" in body:
        names.append(subject)
    if len(subject.split()) > len(names) + _MOST_WORDS_BESIDE_A_NAME:
        names = []
    return {*_DEFINITION.findall(body), *names}


def used_in(body: str) -> list[str]:
    """The names in its prose, and every word of its code."""
    code = [line for line, is_prose in lines_outside_fences(body) if not is_prose]
    return [*names_in(body), *tokens_in("\n".join(code))]


def requirement_ids_in(text: str) -> set[str]:
    """Such as FR-001, and the numbers after "Requirements" or at the start of a table's row."""
    ids = set(CRITERION_ID.findall(text))
    ids.update(f"US{number}" for number in re.findall(r"(?:User Story |\bUS-?)(\d+)", text))
    for after_label, in_row in _CITATION.findall(text):
        listed = after_label or in_row
        ids.update(re.findall(r"\d+(?:\.\d+)*" if after_label else r"\d+\.\d+", listed))
        for group, first, last in re.findall(r"(?<!\d)(\d++)\.(\d\d?) ?[–-] ?\1\.(\d\d?)", listed):
            ids.update(f"{group}.{number}" for number in range(int(first), int(last)))
    return ids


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

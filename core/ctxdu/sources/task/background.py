"""The passages that bear on a task, though it does not refer to them: which, how much, and why.

The weights are chosen, by reading the bundles of real Kiro, spec-kit and ticket folders.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxdu.sources.task.documents import CRITERION_ID, Criterion
from ctxdu.sources.task.model import Task
from ctxdu.sources.task.passages import Passage, Shelf
from ctxdu.text import words
from ctxdu.text.markdown import lines_outside_fences

# What a term weighs, beside a word of the task's own text.
_NAME_WEIGHT = 2.0
_ID_WEIGHT = 1.0
_CRITERIA_WEIGHT = 0.3
_TITLE_REPEATS = 3
_MARK = "`"  # Sets names and ids apart from the stems of words.

# Worth is a share of the best passage's score.
_CLOSE = 0.4
_WORTH_AFTER_A_HOP = 0.7
_WORTH_OF_LINKED = 0.65
_WORTH_OF_BASICS = 0.6
_WORTH_OF_A_HEADING = 0.5
_WORTH_OF_ENTRIES = 0.4

# A term that more passages hold is common: this many, or in long documents this share of them.
_FEW = 4
_FEW_SHARE = 0.2
_MOST_ENTRIES = 6
_MOST_TERMS_SHOWN = 3
_MOST_OF_A_BASIC = 2  # Later documents mostly repeat the first.

# The headings under which the tools' templates put what every task needs.
_BASICS = {
    "the purpose": r"^(?:summary|overview|why|what changes|概要|概述)$",
    "the stack": r"\bstack\b|technical context|technolog|技術|技术",
    "the layout": r"(?:project|directory|file) (?:structure|layout)|^source code|ディレクトリ|目录",
    "conventions": r"(?<!message )conventions|code style|coding standards",
    "how to test": r"test(?:ing)? (?:framework|organi|tool|command)|running tests|テストフレーム",
}
_TOKEN = re.compile(r"[A-Za-z_][\w-]*(?:\.[A-Za-z][\w-]*)*|(?<![\w./])/[a-z][\w/{}:-]*[\w}]", re.A)
_LOOKS_LIKE_A_NAME = re.compile(r"^/|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w_\w|\w\w\.[a-z]{2}")
_DEFINITION = re.compile(
    r"\b(?:interface|type|class|struct|enum|message|model|input|trait|def|func|function|fn"
    r"|TABLE(?: IF NOT EXISTS)?) +([A-Za-z_]\w{3,})\s*(?:[({<=:]|extends|struct|interface|int|str)"
)
_NUMBERED = re.compile(r"\b(?:Property|Decision|ADR)[ -]\d+\b")
_CITATION = re.compile(
    r"(?:Requirements?|Req\.?|要件|需求)[*:：\s|]*(\d[\d.,\s–-]*)|^\| *(\d[\d.,\s–-]*)", re.M
)


@dataclass(frozen=True)
class Choice:
    passage: Passage
    worth: float
    why: str
    excerpt: str = ""
    """What to print, if not the whole passage."""


def background_of(task: Task, criteria: Sequence[Criterion], shelf: Shelf) -> list[Choice]:
    """The most relevant first."""
    # A task that cites its requirements has no use for the stories of the others.
    passages = [
        one
        for one in shelf.passages
        if one.path in shelf.linked or not (criteria and one.part and one.part.group)
    ]
    alike = list(_alike(_query(task, criteria), passages))
    found = [*alike, *_definitions(alike, passages), *_basics(task, passages)]
    found += _headed_by_its_words(task, passages)
    for passage in passages:
        if passage.path in shelf.linked:
            found.append(Choice(passage, _WORTH_OF_LINKED, "in a document that the task names"))
    best: dict[Passage, Choice] = {}
    for choice in [*sorted(found, key=lambda one: -one.worth), *_closest_entries(task, passages)]:
        best.setdefault(choice.passage, choice)
    return sorted(best.values(), key=lambda one: -one.worth)


def _query(task: Task, criteria: Sequence[Criterion]) -> dict[str, float]:
    file_names = [path.rstrip("/").rpartition("/")[2] for path in task.files]
    text = "\n".join([task.title, task.description, *task.criteria, *file_names])
    own = re.sub(r"(?<![\w/.-])(?:[\w.-]+/){2,}", "", text)  # Folders say little of a task.
    around = "\n".join([task.phase, *(one.text for one in criteria)])
    query = dict.fromkeys(words.stems_in(around), _CRITERIA_WEIGHT)
    query |= dict.fromkeys(words.stems_in(own), 1.0)
    query |= {_MARK + id: _ID_WEIGHT for id in (*task.cites, *(one.id for one in criteria))}
    return query | {_MARK + name: _NAME_WEIGHT for name in _names_in(own)}


def _alike(query: dict[str, float], passages: Sequence[Passage]) -> Iterator[Choice]:
    """Those with a rare name or id of the task's, and the close ones with a rare word of its."""
    texts = ["\n".join([*one.above, *[one.title] * _TITLE_REPEATS, one.body]) for one in passages]
    shares = words.bm25(query, [_terms_in(text) for text in texts])
    best = max((sum(shared.values()) for shared in shares), default=0)
    uses = Counter(term for shared in shares for term in shared)
    few = max(_FEW, len(passages) * _FEW_SHARE)
    for passage, text, shared in zip(passages, texts, shares, strict=True):
        rare = [term for term in shared if query[term] > _CRITERIA_WEIGHT and uses[term] <= few]
        if not rare:
            continue
        worth = sum(shared.values()) / best
        # One word in common is chance, unless the passage is headed by it.
        is_close = worth >= _CLOSE and (len(shared) > 1 or rare[0] in words.stems_in(passage.title))
        if is_close or any(term.startswith(_MARK) for term in rare):
            yield Choice(passage, worth, _what_is_shared(text, shared))


def _what_is_shared(text: str, shared: dict[str, float]) -> str:
    """The weightiest terms, as the text spells them."""
    spellings = {words.stem(word): word for word in words.spelled_words(text)}
    weightiest = sorted(shared, key=lambda term: -shared[term])
    spelled = (spellings.get(term, term.removeprefix(_MARK)) for term in weightiest)
    named = (f"requirement {word}" if word[0].isdigit() else word for word in spelled)
    distinct = {word.lower(): word for word in named}
    return f"shares {', '.join(list(distinct.values())[:_MOST_TERMS_SHOWN])}"


def _headed_by_its_words(task: Task, passages: Sequence[Passage]) -> Iterator[Choice]:
    """A phrase such as "correlation ID" is rare even where each of its words is common."""
    headings = {one: _phrases_in(one.title) for one in passages}
    for phrase in sorted(_phrases_in(task.title)):
        about = [one for one in passages if phrase in headings[one]]
        if len(about) <= _FEW:
            why = "its heading repeats the task's words"
            yield from (Choice(one, _WORTH_OF_A_HEADING, why) for one in about)


def _phrases_in(text: str) -> set[tuple[str, str]]:
    """The stems of each two words in a row, unless one is a word such as "the"."""
    pairs = re.findall(r"\b(?=([^\W_]+)[ _-]([^\W_]+))", text)
    return {
        (words.stem(first), words.stem(second))
        for first, second in pairs
        if words.spelled_words(first) and (words.spelled_words(second) or second.isupper())
    }


def _definitions(alike: Sequence[Choice], passages: Sequence[Passage]) -> Iterator[Choice]:
    """The passages that define what the close ones use."""
    homes: dict[str, list[Passage]] = {}
    for passage in passages:
        headed = [*_names_in(passage.title), *_NUMBERED.findall(passage.title)]
        for name in {*headed, *_DEFINITION.findall(passage.body)}:
            homes.setdefault(name, []).append(passage)
    for choice in alike:
        if choice.worth < _CLOSE:
            continue
        body = choice.passage.body
        code = "\n".join(line for line, is_prose in lines_outside_fences(body) if not is_prose)
        for name in dict.fromkeys([*_names_in(body), *_tokens_in(code), *_NUMBERED.findall(body)]):
            defining = homes.get(name, [])
            if len(defining) < _FEW and choice.passage not in defining:
                why = f"defines {name}, used at {choice.passage.place}"
                yield from (Choice(one, choice.worth * _WORTH_AFTER_A_HOP, why) for one in defining)


def _basics(task: Task, passages: Sequence[Passage]) -> Iterator[Choice]:
    # The overview of a contract or a component is not the work's.
    outermost = [one for one in passages if not one.above and "/" not in one.path]
    for what, pattern in _BASICS.items():
        candidates = outermost if what == "the purpose" else passages
        matching = [one for one in candidates if re.search(pattern, one.title, re.I)]
        for passage in matching[:_MOST_OF_A_BASIC]:
            yield Choice(passage, _WORTH_OF_BASICS, f"gives {what}")
    for passage in passages:
        if passage.title == task.phase:
            yield Choice(passage, _WORTH_OF_BASICS, "gives its phase")
        elif passage.above == (passage.title,):
            yield Choice(passage, _WORTH_OF_BASICS, "gives its parent")


def _closest_entries(task: Task, passages: Sequence[Passage]) -> Iterator[Choice]:
    """From a list such as FR-001 to FR-030, which is about everything, the few about the task."""
    entries = [
        (passage, entry.text.rstrip())
        for passage in passages
        for entry in (passage.part.criteria if passage.part else ())
        if entry.is_statement and entry.text.rstrip() in passage.body
    ]
    close = sorted(words.closest(task.summary, [text for _, text in entries], _MOST_ENTRIES))
    for passage in dict.fromkeys(entries[at][0] for at in close):
        texts = [entries[at][1] for at in close if entries[at][0] is passage]
        why = "only the entries most like the task"
        yield Choice(passage, _WORTH_OF_ENTRIES, why, excerpt="\n".join(texts))


def _terms_in(text: str) -> Counter[str]:
    marked = [*_tokens_in(text), *_requirement_ids_in(text)]
    return Counter([*words.stems_in(text), *(_MARK + name for name in marked)])


def _tokens_in(text: str) -> list[str]:
    """Whatever could be a name. Both `Store.load` and `load` are in "Store.load"."""
    whole = _TOKEN.findall(text)
    return [*whole, *(piece for token in whole if "." in token for piece in token.split("."))]


def _names_in(text: str) -> list[str]:
    """Identifiers, file names and routes: what is spelled as code, or quoted as code."""
    quoted = _TOKEN.findall(" ".join(re.findall(r"`([^`\n]+)`", text)))
    spelled = filter(_LOOKS_LIKE_A_NAME.search, _tokens_in(text))
    return [name for name in (*spelled, *quoted) if len(name) > 3 and not name.startswith("_Req")]


def _requirement_ids_in(text: str) -> set[str]:
    """Such as FR-001, and the numbers after "Requirements" or at the start of a table's row."""
    ids = set(CRITERION_ID.findall(text))
    ids.update(f"US{number}" for number in re.findall(r"(?:User Story |\bUS-?)(\d+)", text))
    for after_label, in_row in _CITATION.findall(text):
        listed = after_label or in_row
        ids.update(re.findall(r"\d+(?:\.\d+)*" if after_label else r"\d+\.\d+", listed))
        for group, first, last in re.findall(r"(?<!\d)(\d++)\.(\d\d?) ?[–-] ?\1\.(\d\d?)", listed):
            ids.update(f"{group}.{number}" for number in range(int(first), int(last)))
    return ids

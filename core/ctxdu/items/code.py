"""A file's ladder: whole, then without bodies, then its outline."""

from collections.abc import Callable, Collection

from ctxdu.model import Count, Ladder, Level, Rank, Step, SummaryVerbosity
from ctxdu.shorten.code import Code, Detail
from ctxdu.shorten.data import json_in, shorten_json
from ctxdu.shorten.languages import language_of
from ctxdu.shorten.markdown import shorten_markdown
from ctxdu.shorten.text import shorten_text

_OUTLINE_OF_OTHER_TEXT = 120


def parsed_code(text: str, path: str) -> Code | None:
    """None for a language without a grammar, or a file too broken to outline."""
    language = language_of(path)
    code = Code(text, language) if language else None
    return code if code and code.is_understood else None


def file_ladder(
    text: str,
    path: str,
    code: Code | None,
    frame: Callable[[str], str],
    rank: Rank,
    named: Collection[str],
    level: Level,
    count: Count,
) -> Ladder:
    """`frame` puts a heading and a fence around a rendition. `named` functions are cut last."""

    def framed(shorten: Callable[[int], str]) -> Callable[[int], str]:
        return lambda room: frame(shorten(room - count(frame(""))))

    if code is None:
        by_structure = framed(
            lambda room: _by_structure(text, path, max(room, _OUTLINE_OF_OTHER_TEXT), count)
        )
        is_capped = level in (SummaryVerbosity.MINIMAL, SummaryVerbosity.STANDARD)
        top = by_structure(level.token_target) if level and is_capped else frame(text)
        return Ladder(top, (Step((*rank, 0, -len(text)), "outline only", by_structure),))
    steps = (
        Step(
            (*rank, 0, -len(text)),
            "bodies left out",
            framed(lambda room: code.within(room, count, named, Detail.BODIES)),
        ),
        Step(
            (*rank, 1, -len(text)),
            "signatures only",
            framed(lambda room: code.within(room, count, named)),
        ),
        Step(
            (*rank, 2, -len(text)),
            "signatures only",
            framed(lambda room: code.sparing_less(room, count, named)),
        ),
    )
    if level in (None, SummaryVerbosity.DETAILED):
        return Ladder(frame(text), steps)
    detail = Detail.DOCS if level is SummaryVerbosity.MINIMAL else Detail.BODIES
    # Verbosity has taken every body, so no step may bring a named one back.
    rest = Step(
        (*rank, 1, -len(text)), "signatures only", framed(lambda room: code.within(room, count))
    )
    return Ladder(frame(code.outline(detail)), (rest,))


def _by_structure(text: str, path: str, room: int, count: Count) -> str:
    if count(text) <= room:
        return text
    if (data := json_in(text)) is not None:
        return shorten_json(data, room, count)
    if path.lower().endswith((".md", ".mdx", ".markdown", ".txt", ".rst")):
        return shorten_markdown(text, room, count)
    # In most other formats, indentation is the structure.
    for depth in (8, 4, 2, 0):
        lines = [
            line
            for line in text.split("\n")
            if len(line) - len(line.lstrip()) <= depth and line.strip()
        ]
        if count(outer := "\n".join([*lines, "… (indented lines left out)"])) <= room:
            return outer
    return shorten_text(outer, room, count)

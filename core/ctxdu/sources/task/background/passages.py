"""A planning document of any format, cut into passages that make sense alone."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ctxdu.shorten.markdown import lines_outside_fences
from ctxdu.shorten.text import fenced
from ctxdu.sources.task.documents import SpecPart, has_substance

# In characters. Chosen so that most schemas stay whole, and none takes a fifth of a bundle.
_LONGEST_PROSE = 2400
_LONGEST_SCHEMA = 4000
_LABEL = re.compile(r"\*\*[^*]+\*\*:?\s*$|[^-*|].*[:：]\s*$")
_FIELDS = re.compile(r"(?:(?:\*\*[^\n]*|---)?\n)*")  # Such as the branch and the date.
# Front matter, and a template's comments and placeholders.
_UNFILLED = re.compile(r"\A---\n.*?\n---$|<!--.*?(?:-->|\Z)|^[-* ]*\[[^\]\n]*\] *$", re.S | re.M)
_CLOSES_A_BLOCK = re.compile(r"\s*(?:[\])}]|</|end\b)")
_COMMENT = re.compile(r"\s*(?:#|//|/\*|--|@|\"\"\")")
_DEEPEST_SPLIT = 4  # Chosen: deep enough for one schema or one operation of an OpenAPI file.


@dataclass(frozen=True, eq=False, kw_only=True)
class Passage:
    path: str
    line: int
    title: str
    above: tuple[str, ...] = ()
    """The headings that it is under, outermost first, without the document's title."""
    body: str
    part: SpecPart | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


def prose_passages(
    parts: Sequence[SpecPart], path: str, cited: Collection[str], *, with_criteria: bool = False
) -> Iterator[Passage]:
    """One for each section, or several for a long one. A requirement keeps its scenarios.

    Criteria that are not `cited` are only counted, unless they are asked for `with_criteria`.
    """
    merged: set[SpecPart] = set()
    for part in parts:
        if part in merged:
            continue
        text = part.text_citing(cited)
        if with_criteria and not any(one.id in cited for one in part.criteria):
            text = part.section.text
        if part.section.title.startswith("Requirement:"):
            merged.update(part.with_descendants())
            text = "".join(one.text_citing(cited) for one in part.with_descendants())
        heading_lines = 1 if part.section.level else 0
        body = text.partition("\n")[2] if heading_lines else text
        runs = [(0, body)] if part in merged else _runs_of_blocks(body)
        for offset, run in runs:
            is_title_block = part.section.level == 1 and part.children and _FIELDS.fullmatch(run)
            if has_substance(_UNFILLED.sub("", run)) and not is_title_block:
                yield Passage(
                    path=path,
                    line=part.section.line + (offset + heading_lines if offset else 0),
                    title=part.section.title or path,
                    above=_headings_above(part),
                    body=run.strip("\n"),
                    part=part,
                )


def _headings_above(part: SpecPart) -> tuple[str, ...]:
    if part.parent is None or part.parent.section.level < 2:
        return ()
    return (*_headings_above(part.parent), part.parent.section.title)


def _runs_of_blocks(body: str) -> list[tuple[int, str]]:
    """Cuts only at blank lines between blocks, and never after a label such as "Example:"."""
    blocks = [(0, "")]
    last_words = ""
    follows_blank_line = False
    for offset, (line, is_prose) in enumerate(lines_outside_fences(body)):
        starts_block = follows_blank_line and line[:1].strip()
        if starts_block and last_words and not _LABEL.match(last_words):
            blocks.append((offset, ""))
        start, text = blocks[-1]
        blocks[-1] = (start, f"{text}{line}\n")
        follows_blank_line = is_prose and not line.strip()
        last_words = line.strip() or last_words
    return _packed(blocks, _LONGEST_PROSE)


def _packed(blocks: Sequence[tuple[int, str]], longest: int) -> list[tuple[int, str]]:
    """Joins neighbours while they are short enough together. A short one never stands alone."""
    runs = list(blocks[:1])
    for offset, text in blocks[1:]:
        start, run = runs[-1]
        is_scrap = min(len(run), len(text)) < longest // 10
        if is_scrap or len(run) + len(text) <= longest:
            runs[-1] = (start, run + text)
        else:
            runs.append((offset, text))
    return runs


def schema_passages(text: str, path: str) -> Iterator[Passage]:
    """YAML, JSON, GraphQL, SQL and the like. A long file is cut where its indentation allows."""
    name = path.rpartition("/")[2]
    for line, keys, lines in _by_indentation(text.rstrip().split("\n"), 1, ()):
        body = "\n".join(lines).strip("\n")
        if any(map(str.isalnum, body)):
            yield Passage(
                path=path,
                line=line,
                title=keys[-1] if keys else name,
                above=keys[:-1],
                body=fenced(body, name.rpartition(".")[2]),
            )


def _by_indentation(
    lines: list[str], first_line: int, keys: tuple[str, ...]
) -> Iterator[tuple[int, tuple[str, ...], list[str]]]:
    is_short = sum(map(len, lines)) <= _LONGEST_SCHEMA
    starts = [] if is_short or len(keys) >= _DEEPEST_SPLIT else _block_starts(lines)
    if not starts:
        yield first_line, keys, lines
        return
    for start, end in zip([0, *starts[1:]], [*starts[1:], len(lines)], strict=True):
        opening = next(line for line in lines[max(start, starts[0]) :] if _opens_a_block(line))
        key = re.sub(r"""["']|(?<![\s:{(\[,])[\s:{(\[,]++$""", "", opening).strip()
        yield from _by_indentation(lines[start:end], first_line + start, (*keys, key[:80]))


def _opens_a_block(line: str) -> bool:
    return bool(line.strip()) and not _CLOSES_A_BLOCK.match(line) and not _COMMENT.match(line)


def _block_starts(lines: list[str]) -> list[int]:
    """The lines at the outermost indentation that has several, each with the comments above it."""
    by_indent: dict[int, list[int]] = {}
    for index, line in enumerate(lines):
        if _opens_a_block(line):
            start = index
            while start and _COMMENT.match(lines[start - 1]):
                start -= 1
            by_indent.setdefault(len(line) - len(line.lstrip()), []).append(start)
    return next((starts for _, starts in sorted(by_indent.items()) if len(starts) > 1), [])

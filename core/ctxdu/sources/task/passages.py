"""The planning documents that a task could draw on, cut into passages that make sense alone."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from ctxdu.io import files, globs
from ctxdu.io.gitignore import ignored_below
from ctxdu.model.errors import InputError
from ctxdu.sources.task.documents import SpecPart, has_substance, parts_of
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.repository import is_environment_file
from ctxdu.text.markdown import fenced, lines_outside_fences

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


_PLANS = re.compile(
    r"design|plan|data[-_]?model|research|quick[-_]?start|proposal|approach|architecture"
    r"|analysis|^tasks\.md$|^fix\.md$|^report\.md$",
    re.I,
)
_SUBFOLDERS = ("contracts", "specs", "design")
_PROJECT_WIDE = (".kiro/steering", "openspec/project.md", ".opencode/memory/project.md")
_PROSE = (".md", ".markdown", ".mdx", ".txt", ".rst")
_LINK = re.compile(r"\]\(<?([^)#>\s]+)|#\[\[file:([^\]]+)|(?<![\w./-])([\w./-]+\.md)\b")
_CHECKBOX = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)])[ \u00a0]\[.\]", re.M)
_MOST_FILES = 60  # From one subfolder. Chosen: several times what a real one holds.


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


@dataclass
class Shelf:
    passages: list[Passage] = field(default_factory=list)
    linked: set[str] = field(default_factory=set)
    """The paths of the documents that the task names."""
    unread: list[str] = field(default_factory=list)
    """Each path that could not be read, with the cause."""


def shelf_of(
    folder: TaskFolder, task: Task, specs: Mapping[Path, Sequence[SpecPart]], cited: Collection[str]
) -> Shelf:
    linked = list(_linked(folder, task))
    shelf = Shelf(linked={path_in(folder, path) for path in linked})
    for path in dict.fromkeys([*specs, *_beside_the_tasks(folder), *linked]):
        shown = path_in(folder, path)
        if _is_named_in_words(path, task):
            shelf.linked.add(shown)
        try:
            if path in specs:
                shelf.passages += prose_passages(
                    specs[path], shown, cited, with_criteria=shown in shelf.linked
                )
            else:
                shelf.passages += _read(path, shown, folder, task, cited)
        except InputError as error:
            shelf.unread.append(f"{shown} ({error.cause})")
    shelf.passages += _of_parent(folder, task, cited)
    return shelf


def path_in(folder: TaskFolder, path: Path) -> str:
    """From the work folder if it is inside, and otherwise from the project's root."""
    return files.shown(path, folder.path if path.is_relative_to(folder.path) else folder.root)


def _beside_the_tasks(folder: TaskFolder) -> Iterator[Path]:
    if not folder.specs:  # A bare store of tickets, whose neighbours are about other work.
        return
    homes = [home for home in (folder.path, folder.path / "spec") if files.is_folder(home)]
    for home in homes:
        is_ignored = ignored_below(home, folder.root)
        for path in files.children(home):
            if is_ignored(path, False):
                continue
            if path.suffix.lower() == ".md" and _PLANS.search(path.name) and files.is_file(path):
                yield path
    places = [home / name for home in homes for name in _SUBFOLDERS]
    for place in [*places, *(folder.root / name for name in _PROJECT_WIDE)]:
        if files.is_folder(place):
            found = globs.files_below(place, folder.root).paths
            visible = [path for path in found if not path.name.startswith(".")]
            yield from visible[:_MOST_FILES]
        elif files.is_file(place):
            yield place


def _linked(folder: TaskFolder, task: Task) -> Iterator[Path]:
    """Documents that the task names, except those that the bundle has other parts for."""
    own_files = {folder.root / name for name in task.files}
    beside_task = (folder.root / task.origin).parent
    for groups in _LINK.findall(task.text):
        name = unquote("".join(groups)).replace("\0", "")
        for base in (beside_task, folder.path, folder.root):
            path = Path(os.path.normpath(base / name))
            if files.is_file(path):
                is_state = path in (folder.progress, folder.acceptance) or path.match("memory/*")
                if path not in own_files and not is_state:
                    yield path
                break


def _is_named_in_words(path: Path, task: Task) -> bool:
    """As in "openapi.yaml", "the design document" and "all requirements"."""
    stem = "[ _-]".join(map(re.escape, re.split(r"[_-]", path.stem)))
    names = [
        re.escape(path.name),
        rf"{stem} (?:doc|document|guide)",
        rf"(?:against|update) the {stem}(?![ -]\w)",
    ]
    if path.stem.lower() == "requirements":
        names.append(r"all (?:the )?requirements")
    text = task.text
    return re.search(rf"(?<![\w/.-])(?:{'|'.join(names)})\b", text, re.I) is not None


def _read(
    path: Path, shown: str, folder: TaskFolder, task: Task, cited: Collection[str]
) -> list[Passage]:
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(folder.root):
        raise InputError(path, "outside the project")
    if is_environment_file(path) or is_environment_file(real):
        raise InputError(path, "environment file")
    text = files.read_text(path)
    if path.suffix.lower() not in _PROSE:
        return list(schema_passages(text, shown))
    passages = list(prose_passages(parts_of(text, path.name.lower()), shown, cited))
    return list(_around_the_tasks(passages, task)) if path.name.lower() == "tasks.md" else passages


def _around_the_tasks(passages: Sequence[Passage], task: Task) -> Iterator[Passage]:
    """What the list says of the task's phase and of all tasks, without the tasks themselves."""
    for passage in passages:
        is_general = re.search(r"overview|notes|conventions", passage.title, re.I)
        starts_section = passage.part and passage.line == passage.part.section.line
        if starts_section and (is_general or passage.title == task.phase):
            body = _CHECKBOX.split(passage.body)[0].rstrip()
            if has_substance(body):
                yield replace(passage, body=body)


def _of_parent(folder: TaskFolder, task: Task, cited: Collection[str]) -> Iterator[Passage]:
    """An epic often holds the design for its tickets."""
    if (parent := folder.by_id.get(task.parent.lower())) is None:
        return
    path, _, line = parent.origin.partition(":")
    text = _CHECKBOX.split(parent.description)[0] if line else parent.description
    for passage in prose_passages(parts_of(text, ""), path, cited):
        title = passage.title if passage.title != path else f"Parent task {parent.id}"
        yield replace(
            passage, title=title, above=(f"Parent task {parent.id}",), line=int(line or 1)
        )

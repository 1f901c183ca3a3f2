"""A spec or design document: its sections, and the criteria in them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.amounts import counted
from ctxdu.shorten.markdown import Section, lines_outside_fences, sections

CRITERION_ID = re.compile(r"\b(?:AC|FR|NFR|SC|REQ)(?:-[A-Z]{1,4})?-?[A-Z]?\d+(?:\.\d+)*[a-z]?\b")
NAMED_ID = re.compile(r"\b(?:[A-Z]{2,5}(?:-[A-Z]{1,5})*-|R|US|FR|NFR|AC)[A-Z]?\d+(?:\.\d+)*[a-z]?")
THROUGH = ".."
_GROUP = re.compile(
    r"\W*(?:(?P<story>User Story|US|ユーザーストーリー|用户故事)"
    r"|Requirements?|Req\.?|R|要件|要求|需求)[\s-]*0*(?P<number>\d+(?:\.\d+)*)\b",
    re.I | re.A,
)
_NUMBERED_HEADING = re.compile(r"(\d+(?:\.\d+)*)[.)]?\s")
_ABOUT_CRITERIA = re.compile(r"acceptance|criteria|受け?入れ?|验收", re.I)
_BULLET = (
    r"(?P<indent>[ \t]*)(?P<bullet>[-*+]\s+|(?P<number>\d+)[.)]\s+)?"
    r"(?:\[(?P<mark>[ xX])\]\s+)?[*_`]*"
)
_ENTRY = re.compile(
    rf"{_BULLET}(?:(?P<id>{CRITERION_ID.pattern})|(?P<dotted>\d+\.\d+(?:\.\d+)?)(?=[.*:)]*\s))?"
)
_OWNER = re.compile(r"Owner\**:\**(.*)")


def named_ids(text: str, pattern: re.Pattern[str] = NAMED_ID) -> list[str]:
    """The ids in a text, with FR-001 to FR-003 as one range."""
    ranges = rf"({pattern.pattern})(?:\s*(?:[–-]|to|through)\s*({pattern.pattern}))?"
    return [first + (last and THROUGH + last) for first, last in re.findall(ranges, text)]


def document_in(folder: Path, name: str) -> Path | None:
    return next(
        (p for p in files.children(folder) if p.name.lower() == name and files.is_file(p)), None
    )


@dataclass(frozen=True)
class Criterion:
    id: str
    """Empty for one that cannot be cited. In Kiro and spec-kit it is implied by its place."""
    text: str
    is_met: bool
    is_statement: bool
    """A requirement such as FR-001: part of the spec's text, though it can be cited."""

    @property
    def owners(self) -> list[str]:
        return [
            id.lower() for line in _OWNER.findall(self.text) for id in re.findall(r"[\w.-]+", line)
        ]


@dataclass(eq=False)
class Part:
    """One section, as a run of prose and criteria."""

    document: str
    section: Section
    parent: "Part | None"
    group: str = ""
    """The requirement or story that it belongs to, such as 3 or US1."""
    content: list[str | Criterion] = field(default_factory=list)
    children: list["Part"] = field(default_factory=list)

    @property
    def criteria(self) -> list[Criterion]:
        return [piece for piece in self.content if isinstance(piece, Criterion)]

    def with_descendants(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.with_descendants()

    def top_of_group(self) -> "Part":
        return (
            self.parent.top_of_group()
            if self.parent and self.group and self.parent.group == self.group
            else self
        )

    def text_citing(self, cited: Collection[str]) -> str:
        """Its own text, with the criteria that are not cited turned into a count."""
        is_selective = any(criterion.id in cited for criterion in self.criteria)
        hidden = [
            c for c in self.criteria if c.id not in cited and (is_selective or not c.is_statement)
        ]
        parts = []
        for piece in self.content:
            if isinstance(piece, str) or not any(piece is one for one in hidden):
                parts.append(piece if isinstance(piece, str) else piece.text)
            if hidden and piece is self.criteria[-1]:
                number = counted(len(hidden), "other criterion", "other criteria")
                parts.append(f"\n({number}, not cited by this task)\n")
        return re.sub(r"\n{3,}(?=\()", "\n\n", "".join(parts))


def parts_of(text: str, name: str) -> list[Part]:
    found: list[Part] = []
    stack: list[Part] = []
    seen: set[str] = set()
    group_levels = {section.level for section in sections(text) if _GROUP.match(section.title)}
    for section in sections(text):
        while stack and (stack[-1].section.level >= section.level or not stack[-1].section.level):
            stack.pop()
        parent = stack[-1] if stack else None
        part = Part(
            name,
            section,
            parent,
            _group_of(section.title, name, not group_levels or section.level in group_levels)
            or (parent.group if parent else ""),
        )
        if parent:
            parent.children.append(part)
        is_about_criteria = name == "acceptance.md" or any(
            _ABOUT_CRITERIA.search(p.section.title) for p in (*stack[1:], part)
        )
        part.content = list(_content(part, is_about_criteria, seen))
        stack.append(part)
        found.append(part)
    return found


def _group_of(title: str, document: str, may_be_numbered: bool) -> str:
    if document not in ("requirements.md", "spec.md", "bugfix.md"):
        return ""
    if match := _GROUP.match(title):
        return ("US" if match["story"] else "") + match["number"]
    if document == "requirements.md" and (named := NAMED_ID.match(title.lstrip("*`"))):
        return named[0]
    numbered = (
        _NUMBERED_HEADING.match(title)
        if document == "requirements.md" and may_be_numbered
        else None
    )
    return numbered[1] if numbered else ""


def _content(part: Part, is_about_criteria: bool, seen: set[str]) -> Iterator[str | Criterion]:
    lines = list(lines_outside_fences(part.section.text))
    position = 0
    while position < len(lines):
        line, is_prose = lines[position]
        entry = _ENTRY.match(line) if is_prose else None
        is_about_criteria |= bool(
            part.group and line.startswith("**") and _ABOUT_CRITERIA.search(line[:40])
        )
        id = _id_of(entry, part.group, is_about_criteria, seen) if entry else None
        if entry is None or id is None:
            yield line + "\n"
            position += 1
            continue
        end = _end_of_entry(lines, position, len(entry["indent"]))
        seen.add(id)
        is_statement = bool(entry["id"]) and not id.startswith("AC")
        text = "".join(line + "\n" for line, _ in lines[position:end])
        yield Criterion(id, text, (entry["mark"] or " ") != " ", is_statement)
        position = end


def _id_of(entry: re.Match[str], group: str, is_about_criteria: bool, seen: set[str]) -> str | None:
    """None if the line starts no criterion."""
    if (
        entry["id"]
        and (entry["bullet"] or entry[0].lstrip().startswith("*"))
        and not (group and entry["number"])
    ):
        return entry["id"]
    if entry["dotted"] and (group or is_about_criteria or not entry["bullet"]):
        return ("US" if group.startswith("US") else "") + entry["dotted"]
    if not entry["bullet"]:
        return None
    if group and (entry["number"] or is_about_criteria):
        # Lists that restart, or that number every item 1, run on.
        number = int(entry["number"] or 1)
        while f"{group}.{number}" in seen:
            number += 1
        return f"{group}.{number}"
    return "" if is_about_criteria and (entry["mark"] or entry["number"]) else None


def _end_of_entry(lines: list[tuple[str, bool]], start: int, indent: int) -> int:
    """It runs through what is indented below it, and through lines that merely wrap."""
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index][0]
        if not line.strip():
            continue
        starts_anew = re.match(r"\s*(?:[-*+] |\d+[.)]|#|---|\||\*\*(?!When|Then|And))", line)
        if len(line) - len(line.lstrip()) <= indent and (index > end or starts_anew):
            break
        end = index + 1
    return end

"""A spec or design document: its sections, and the criteria in them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.amounts import counted
from ctxdu.pruning.plans import SIGN_BOX, status_of_box
from ctxdu.text.markdown import Section, lines_outside_fences, sections

CRITERION_ID = re.compile(r"\b(?:AC|FR|NFR|SC|REQ)(?:-[A-Z]{1,4})?-?[A-Z]?\d+(?:\.\d+)*[a-z]?\b")
NAMED_ID = re.compile(
    r"\b(?:[A-Z]{2,5}(?:-[A-Z]{1,5}){0,5}-|R|US|FR|NFR|AC)[A-Z]?\d+(?:\.\d+)*[a-z]?"
)
THROUGH = ".."  # Joins the two ends of a range of ids.
# A heading such as "Requirement 3" or "User Story 1", in English, Japanese or Chinese.
_GROUP = re.compile(
    r"\W*(?:(?P<story>User Story|US|ユーザーストーリー|用户故事)"
    r"|Requirements?|Req\.?|R|要件|要求|需求)[\s-]*0*(?P<number>\d+(?:\.\d+)*)\b",
    re.I | re.A,
)
_NUMBERED_HEADING = re.compile(r"(\d+(?:\.\d+)*)[.)]?\s")
_ABOUT_CRITERIA = re.compile(r"acceptance|criteria|受け?入れ?|验收", re.I)
_BULLET = (
    r"(?P<indent>[ \t]*)(?P<bullet>[-*+]\s+|(?P<number>\d+)[.)]\s+)?"
    rf"(?:(?P<box>{SIGN_BOX})\s+)?[*_`]*"
)
# The start of a list item, with its id if it has one: "- [x] **AC-1**" or "2.1".
_ENTRY = re.compile(
    rf"{_BULLET}(?:(?P<id>{CRITERION_ID.pattern})|(?P<dotted>\d+\.\d+(?:\.\d+)?)(?=[.*:)]*\s))?"
)
_OWNER = re.compile(r"Owner\**:\**(.*)")


def named_ids(text: str, pattern: re.Pattern[str] = NAMED_ID) -> list[str]:
    """The ids in a text, with FR-001 to FR-003 as one range."""
    ranges = rf"({pattern.pattern})(?:\s*(?:[–-]|to|through)\s*({pattern.pattern}))?"
    pairs = re.findall(ranges, text)
    return [f"{first}{THROUGH}{last}" if last else first for first, last in pairs]


def document_in(folder: Path, name: str) -> Path | None:
    """The file of this lower-case name, however it is capitalised."""
    for path in files.children(folder):
        if path.name.lower() == name and files.is_file(path):
            return path
    return None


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
class SpecPart:
    """One section, as a run of prose and criteria."""

    document: str
    section: Section
    parent: "SpecPart | None"
    group: str = ""
    """The requirement or story that it belongs to, such as 3 or US1."""
    content: list[str | Criterion] = field(default_factory=list)
    children: list["SpecPart"] = field(default_factory=list)

    @property
    def criteria(self) -> list[Criterion]:
        return [piece for piece in self.content if isinstance(piece, Criterion)]

    def with_descendants(self) -> Iterator["SpecPart"]:
        yield self
        for child in self.children:
            yield from child.with_descendants()

    def top_of_group(self) -> "SpecPart":
        if self.parent and self.group and self.parent.group == self.group:
            return self.parent.top_of_group()
        return self

    def text_citing(self, cited: Collection[str]) -> str:
        """Its own text, less the cited criteria, which are printed apart. Others are counted."""
        criteria = self.criteria
        uncited = [criterion for criterion in criteria if criterion.id not in cited]
        # Statements are part of the prose, and stay unless the task picks among this section's.
        cites_some = len(uncited) < len(criteria)
        hidden = [one for one in uncited if cites_some or not one.is_statement]
        texts = []
        for piece in self.content:
            if isinstance(piece, str):
                texts.append(piece)
            elif piece in uncited and piece not in hidden:
                texts.append(piece.text)
            if (hidden or cites_some) and piece is criteria[-1]:
                texts.append(f"\n({_in_place_of_criteria(len(hidden), cites_some)})\n")
        return re.sub(r"(?<!\n)\n{3,}+(?=\()", "\n\n", "".join(texts))


def _in_place_of_criteria(hidden: int, cites_some: bool) -> str:
    if not hidden:
        return "Listed with this task's criteria"
    others = f"{counted(hidden, 'other criterion', 'other criteria')}, not cited by this task"
    return f"{others}; the rest are listed with its criteria" if cites_some else others


def has_substance(body: str) -> bool:
    """More than labels and a count of criteria."""
    return any(not re.fullmatch(r"\W*|\*\*[^*]*\*\*:?|\(.*\)", line) for line in body.split("\n"))


def parts_of(text: str, name: str) -> list[SpecPart]:
    """Every section of a document, in order, each linked to its parent and its children."""
    found: list[SpecPart] = []
    ancestors: list[SpecPart] = []
    seen_ids: set[str] = set()
    group_levels = {section.level for section in sections(text) if _GROUP.match(section.title)}
    for section in sections(text):
        # Level 0 is the text before the first heading, which is no parent.
        while ancestors and not 0 < ancestors[-1].section.level < section.level:
            ancestors.pop()
        may_be_numbered = not group_levels or section.level in group_levels
        group = _group_of(section.title, name, may_be_numbered)
        parent = ancestors[-1] if ancestors else None
        part = SpecPart(document=name, section=section, parent=parent, group=group)
        if parent:
            parent.children.append(part)
            part.group = group or parent.group
        titles = [one.section.title for one in (*ancestors[1:], part)]
        is_about_criteria = name == "acceptance.md" or any(map(_ABOUT_CRITERIA.search, titles))
        part.content = list(_content(part, is_about_criteria, seen_ids))
        ancestors.append(part)
        found.append(part)
    return found


def _group_of(title: str, document: str, may_be_numbered: bool) -> str:
    """The requirement or story that this heading opens. Empty if it opens none."""
    if document not in ("requirements.md", "spec.md", "bugfix.md"):
        return ""
    if match := _GROUP.match(title):
        return f"US{match['number']}" if match["story"] else match["number"]
    if document != "requirements.md":
        return ""
    if named := NAMED_ID.match(title.lstrip("*`")):
        return named[0]
    if may_be_numbered and (numbered := _NUMBERED_HEADING.match(title)):
        return numbered[1]
    return ""


def _content(part: SpecPart, is_about_criteria: bool, seen: set[str]) -> Iterator[str | Criterion]:
    lines = list(lines_outside_fences(part.section.text))
    position = 0
    while position < len(lines):
        line, is_prose = lines[position]
        entry = _ENTRY.match(line) if is_prose else None
        if part.group and line.startswith("**") and _ABOUT_CRITERIA.search(line[:40]):
            is_about_criteria = True  # A bold label does the job of a heading.
        id = _id_of(entry, part.group, is_about_criteria, seen) if entry else None
        if entry is None or id is None:
            yield line + "\n"
            position += 1
            continue
        end = _end_of_entry(lines, position, len(entry["indent"]))
        seen.add(id)
        is_statement = bool(entry["id"]) and not id.startswith("AC")
        text = "".join(line + "\n" for line, _ in lines[position:end])
        is_met = bool(entry["box"]) and status_of_box(entry["box"]) == "done"
        yield Criterion(id=id, text=text, is_met=is_met, is_statement=is_statement)
        position = end


def _id_of(entry: re.Match[str], group: str, is_about_criteria: bool, seen: set[str]) -> str | None:
    """None if the line starts no criterion."""
    is_set_off = entry["bullet"] or entry[0].lstrip().startswith("*")
    is_numbered_in_group = group and entry["number"]
    if entry["id"] and is_set_off and not is_numbered_in_group:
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
    return "" if is_about_criteria and (entry["box"] or entry["number"]) else None


def _end_of_entry(lines: list[tuple[str, bool]], start: int, indent: int) -> int:
    """It runs through what is indented below it, and through lines that merely wrap."""
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index][0]
        if not line.strip():
            continue
        starts_anew = re.match(r"\s*(?:[-*+] |\d+[.)]|#|---|\||\*\*(?!When|Then|And))", line)
        is_indented = len(line) - len(line.lstrip()) > indent
        follows_blank_line = index > end
        if not is_indented and (follows_blank_line or starts_anew):
            break
        end = index + 1
    return end

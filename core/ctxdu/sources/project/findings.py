"""What is silently lost, and what is paid for on every call without need.

To add a finding, write a function that takes the `Evidence` and yields `Finding`s, and name it in
`findings_of`. A loss that only one client has is a `Loss` in that client's start-up rules instead.
Either way, its code goes in `triage.CODES`.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from ctxdu.clients.startup.rules import Listed, Startup, StartupRules
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.model.amounts import counted
from ctxdu.model.context import Item, Tokenizer
from ctxdu.model.review import FilePassage, Finding, Location
from ctxdu.pruning.ids import Ids
from ctxdu.sources.project.history import History
from ctxdu.sources.project.items import quick_count
from ctxdu.text.markdown import fence_after, split_lines

OVERSIZED_SECTION = 1000  # Tokens. Chosen: a section this long is worth a file of its own.
_SHORTEST_REPEAT = 60  # Characters. Chosen: shorter paragraphs, such as labels, repeat by chance.
_LONGEST_TEXT_TO_COUNT = 100_000  # Characters. Chosen: counting more would delay the review.
# Chosen: with less work than either of these, a skill has had no fair chance to be used.
_FEWEST_TRANSCRIPTS = 3
_FEWEST_CALLS = 20
_FOR_PEOPLE = ("README", "CONTRIBUTING")
_SMALLEST_REPEAT_FOR_PEOPLE = 50  # Tokens. Chosen: such files rightly share a command or two.
_CLIENTS_FOLDER = re.compile(r"/\.[^/]+/(skill|agent|command)s?/")
_CODE_SPAN = re.compile(r"`[^`]*`")
_IMPORT = re.compile(r"(?<!\S)@([\w.~/-]*\w)")
_HEADING = re.compile(r" {0,3}#{1,6} ")


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All that a finder may look at."""

    site: Site
    startup: Startup
    sections: Sequence[Item]
    """The sections of the instruction and memory files, in loading order."""
    listing: Sequence[tuple[Item, Listed]]
    """Each skill, command and agent in the listing."""
    history: History
    all_rules: Collection[StartupRules]
    """Those of every client, not only of the one under review."""
    tokenizer: Tokenizer


def findings_of(evidence: Evidence) -> tuple[Finding, ...]:
    """In the finders' order. They are ranked once their real savings are known."""
    finders = (_lost, _not_expanded, _repeated, _oversized, _never_invoked)
    found = [finding for finder in finders for finding in finder(evidence)]
    ids = {finding.code: Ids(finding.code) for finding in found}
    return tuple(replace(finding, id=ids[finding.code].next(finding.place)) for finding in found)


def _lost(evidence: Evidence) -> Iterator[Finding]:
    """The losses that the client's rules reported, each once."""
    distinct = {(loss.path, loss.line, loss.message): loss for loss in evidence.site.losses}
    loaded = {_for_any_client(file.path) for file in evidence.startup.on_demand}
    for loss in distinct.values():
        if loss.code == "misplaced-skill" and _is_inside_a_skill(evidence.site, loss.path):
            continue
        if loss.code == "shadowed" and _is_a_copy(evidence, loss.path, loaded):
            continue
        yield _finding_for(evidence, loss)


def _finding_for(evidence: Evidence, loss: Loss) -> Finding:
    shown = evidence.site.shown(loss.path)
    if len(loss.text) > _LONGEST_TEXT_TO_COUNT:
        tokens = quick_count(loss.text, evidence.tokenizer)
    else:
        tokens = evidence.tokenizer.count(loss.text)
    return Finding(
        code=loss.code,
        kind="lost",
        message=loss.message,
        place=f"{shown}:{loss.line}" if loss.line else shown,
        location=Location(path=str(loss.path), line=loss.line or 1),
        tokens=tokens,
        remedy=loss.remedy,
        breaks_cap=loss.breaks_cap,
        settings=loss.settings,
    )


def _is_inside_a_skill(site: Site, path: Path) -> bool:
    """Such a file is one of that skill's references or templates."""
    above = takewhile(
        lambda folder: folder != site.root and not folder.name.startswith("."), path.parent.parents
    )
    return any(folder.name != "skills" and site.has(folder / "SKILL.md") for folder in above)


def _for_any_client(path: Path) -> str:
    """The same for .claude/skills/a/SKILL.md and .agents/skills/a/SKILL.md."""
    return _CLIENTS_FOLDER.sub(r"/.client/\1/", path.as_posix())


def _is_a_copy(evidence: Evidence, path: Path, loaded: Collection[str]) -> bool:
    """It lies at the same place in another client's folder, or has the same text in any such."""
    if _for_any_client(path) in loaded:
        return True
    for other in evidence.startup.on_demand:
        # The last parts are the client's folder, "skills", the skill's folder and the file.
        is_namesake = other.path.parts[-2:] == path.parts[-2:]
        is_elsewhere = other.path.parts[-4:-3] != path.parts[-4:-3]
        if (
            is_namesake
            and is_elsewhere
            and evidence.site.read(other.path) == evidence.site.read(path)
        ):
            return True
    return False


def _not_expanded(evidence: Evidence) -> Iterator[Finding]:
    """Files that an @ names, which are not loaded, and of which the client's rules say nothing."""
    site = evidence.site
    paths = [file.path for file in (*evidence.startup.instructions, *evidence.startup.memory)]
    paths += (loss.missed_file for loss in site.losses if loss.missed_file)
    settled = set(map(os.path.realpath, paths))
    explained = {(loss.path, loss.line) for loss in site.losses}
    for section in evidence.sections:
        assert section.location is not None
        importer = Path(section.location.path)
        if not any(file.path == importer for file in evidence.startup.instructions):
            continue
        for line, name in _imports_in(section):
            path = files.joined(importer.parent, name)
            real = os.path.realpath(path)
            if real in settled or (importer, line) in explained or not files.is_file(path):
                continue
            settled.add(real)
            if text := site.read(path, skips_binary=True):
                loss = Loss(
                    code="import-not-expanded",
                    path=importer,
                    line=line,
                    message=f"@{name} is not loaded: this client sends only its name",
                    remedy="Copy its text here, or say in words when to read the file.",
                    text=text,
                )
                yield _finding_for(evidence, loss)


def _imports_in(section: Item) -> Iterator[tuple[int, str]]:
    """The line and the path of each @ outside code."""
    assert section.location is not None
    fence = None
    for line, number in zip(split_lines(section.text), section.location.lines, strict=True):
        if fence is None:
            for name in _IMPORT.findall(_CODE_SPAN.sub("`", line)):
                yield number, name
        fence = fence_after(line.removesuffix("\n"), fence)


def _repeated(evidence: Evidence) -> Iterator[Finding]:
    """Paragraphs that an earlier file has loaded already."""
    first_seen: dict[str, tuple[Item, FilePassage]] = {}
    for section in evidence.sections:
        repeats = []
        originals = []
        for paragraph in _paragraphs(section):
            words = " ".join(paragraph.text.lower().split())
            if len(words) < _SHORTEST_REPEAT:
                continue
            holder, original = first_seen.setdefault(words, (section, paragraph))
            if holder.facets["file"] != section.facets["file"]:
                repeats.append(paragraph)
                originals.append((holder, original))
        if not repeats:
            continue
        holder, original = originals[0]
        place, _ = _place_of(evidence, holder, original.lines[0])
        finding = _waste(
            evidence,
            code="repeated",
            item=section,
            line=repeats[0].lines[0],
            texts=[paragraph.text for paragraph in repeats],
            message=f"{counted(len(repeats), 'paragraph')} already loaded from {place}",
            remedy="Delete this copy.",
        )
        if Path(section.facets["file"]).stem.upper() in _FOR_PEOPLE:
            if finding.tokens < _SMALLEST_REPEAT_FOR_PEOPLE:
                continue
            finding = replace(
                finding,
                remedy="Delete the other copy: people read this file too.",
                obstacle="people read this copy",
            )
        has_private_original = any(holder.facets["scope"] != "project" for holder, _ in originals)
        if has_private_original and section.facets["scope"] == "project":
            finding = replace(finding, obstacle="the other copy is not in every clone")
        if any(_is_read_alone(evidence, section, holder) for holder, _ in originals):
            finding = replace(
                finding,
                remedy="Delete the other copy: some clients read only this file.",
                obstacle="some clients read only this copy",
            )
        yield replace(finding, action="delete", passages=tuple(repeats))


def _is_read_alone(evidence: Evidence, copy: Item, original: Item) -> bool:
    """Some client finds the copy's file by its name, and not the original's."""
    name, other = (Path(item.facets["file"]).name for item in (copy, original))
    return any(name in rules.markers and other not in rules.markers for rules in evidence.all_rules)


def _oversized(evidence: Evidence) -> Iterator[Finding]:
    for section in evidence.sections:
        if evidence.tokenizer.count(section.text) <= OVERSIZED_SECTION:
            continue
        title = section.label.rpartition(" › ")[2]  # Only for the message.
        is_private = section.facets["scope"] == "local"
        yield _waste(
            evidence,
            code="oversized",
            item=section,
            texts=[section.text],
            message=f"the section {title!r} is paid for on every call",
            remedy="Move it into a skill or a file that loads on demand.",
            obstacle="private text would move into a shared file" if is_private else "",
            action="move",
        )


def _never_invoked(evidence: Evidence) -> Iterator[Finding]:
    history = evidence.history
    for item, listed in evidence.listing:
        # A skill may be invoked by its whole name, without its plugin's, or by its folder's.
        names = {listed.name, listed.name.rpartition(":")[2], listed.path.parent.name}
        if listed.kind == "agent" or names & history.invoked:
            continue
        chances = [one for one in history.chances if names & one.offered or not one.offered]
        if len(chances) < _FEWEST_TRANSCRIPTS or sum(one.calls for one in chances) < _FEWEST_CALLS:
            continue
        examined = counted(len(chances), "recent transcript")
        yield _waste(
            evidence,
            code="never-invoked",
            item=item,
            texts=[item.text],
            message=f"{listed.name} was never invoked in {examined}",
            remedy="Hide it from the listing." if listed.hiding else "Disable its plugin here.",
            settings=listed.hiding,
            action="hide",
        )


def _waste(
    evidence: Evidence, item: Item, texts: Sequence[str], line: int | None = None, **details: Any
) -> Finding:
    """A finding whose remedy takes `texts` out of `item`. `details` are its other fields."""
    place, location = _place_of(evidence, item, line)
    return Finding(
        kind="wasted",
        place=place,
        location=location,
        tokens=sum(evidence.tokenizer.count(text) for text in texts),
        cuts=tuple((item.id, text) for text in texts),
        **details,
    )


def _place_of(evidence: Evidence, item: Item, line: int | None) -> tuple[str, Location]:
    """A line of an item's file, by default its first: to read, and for an editor to open."""
    assert item.location is not None
    location = Location(path=item.location.path, line=line or item.location.line)
    return f"{evidence.site.shown(Path(location.path))}:{location.line}", location


def _paragraphs(section: Item) -> Iterator[FilePassage]:
    """A block of code is never split, since half of one cannot be deleted."""
    assert section.location is not None
    lines = split_lines(section.text)
    rows = zip(_are_content(lines), lines, section.location.lines, strict=True)
    for is_content, group in groupby(rows, key=lambda row: row[0]):
        if is_content:
            _, texts, numbers = zip(*group, strict=True)
            yield FilePassage(text="".join(texts).strip(), lines=numbers)


def _are_content(lines: list[str]) -> Iterator[bool]:
    fence = None
    for line in lines:
        is_break = not line.strip() or _HEADING.match(line)
        yield fence is not None or not is_break
        fence = fence_after(line.removesuffix("\n"), fence)

"""What a client loads, as items that know their file, line and scope."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ctxdu.clients.startup.loaded import Listed, Loaded
from ctxdu.clients.startup.site import Site
from ctxdu.items.document import section_item
from ctxdu.items.ids import Ids
from ctxdu.items.skills import Skill, skill_items
from ctxdu.model import Item, Tokenizer
from ctxdu.model.review import Location
from ctxdu.shorten.markdown import blocks, sections, split_lines
from ctxdu.tokens import claude

_COMMENT = re.compile(r"<!--.*?-->[ \t]*\n?", re.S)


def placed(item: Item, site: Site, path: Path, line: int = 1, notes: Sequence[str] = ()) -> Item:
    """The item, marked with where it comes from and whose file that is."""
    scope = site.scope(path)
    return replace(
        item,
        origin=f"{site.shown(path)}:{line}",
        location=Location(path=str(path), line=line),
        note=" · ".join(note for note in (scope, *notes) if note),
        facets={"scope": scope},
    )


def section_items(site: Site, component: str, loaded: Sequence[Loaded]) -> Iterator[Item]:
    """One item for each section of each file."""
    ids = Ids(component)
    all_sections = [(file, section) for file in loaded for section in sections(file.text)]
    for position, (file, section) in enumerate(all_sections):
        text = _without_comments(section.text) if file.strips_comments else section.text
        if not text.strip():
            continue
        shown = site.shown(file.path)
        title = f"{shown} › {section.title}" if section.title else shown
        item = section_item(replace(section, title=title, text=text), ids, "", position)
        line = file.first_line + section.line - 1
        item = placed(item, site, file.path, line, notes=[file.note])
        yield replace(item, facets={**item.facets, "file": shown})


def _without_comments(text: str) -> str:
    """Only comments that are blocks of their own: those in code and within a line stay."""
    if "<!--" not in text:
        return text
    lines = split_lines(text)
    html_blocks = [block for block in blocks(text) if block.kind == "html_block"]
    for block in reversed(html_blocks):  # From the end, so that line numbers stay true.
        html = "".join(lines[block.start : block.end])
        lines[block.start : block.end] = [_COMMENT.sub("", html)]
    return "".join(lines)


def listing_items(site: Site, listing: Sequence[Listed]) -> Iterator[Item]:
    skills = [Skill(listed.name, listed.description + listed.suffix) for listed in listing]
    for item, listed in zip(skill_items(skills), listing, strict=True):
        kind = "" if listed.kind == "skill" else listed.kind
        yield placed(item, site, listed.path, notes=[kind, listed.note])


def on_demand_items(site: Site, loaded: Sequence[Loaded], tokenizer: Tokenizer) -> Iterator[Item]:
    ids = Ids("on_demand")
    for file in loaded:
        shown = site.shown(file.path)
        size = quick_count(file.text, tokenizer)
        item = Item(id=ids.next(shown), label=shown, text=file.text, size=size)
        yield placed(item, site, file.path, notes=[file.note])


def quick_count(text: str, tokenizer: Tokenizer) -> int:
    """For text outside the total, of which there can be megabytes: too much for ctok."""
    if tokenizer.name.startswith("claude"):
        return claude.scaled(text, legacy=tokenizer.name.endswith("legacy"))
    return tokenizer.count(text)

"""What a client loads, as items that know their file, line and scope."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ctxdu.clients.startup.instructions import without_comments
from ctxdu.clients.startup.rules import Listed, Loaded, Startup
from ctxdu.clients.startup.site import Site
from ctxdu.model.context import Item, Tokenizer
from ctxdu.model.review import Location
from ctxdu.pruning.ids import Ids
from ctxdu.pruning.sections import section_item
from ctxdu.pruning.skills import Skill, skill_items
from ctxdu.text.markdown import Section, sections, split_lines
from ctxdu.tokens import claude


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


def sections_by_component(site: Site, startup: Startup) -> dict[str, tuple[Item, ...]]:
    loaded = {"instructions": startup.instructions, "working_memory": startup.memory}
    return {name: tuple(_section_items(site, name, loaded[name])) for name in loaded}


def _section_items(site: Site, component: str, loaded: Sequence[Loaded]) -> Iterator[Item]:
    """One item for each section of each file."""
    ids = Ids(component)
    all_sections = [(file, *numbered) for file in loaded for numbered in _numbered_sections(file)]
    for position, (file, section, lines) in enumerate(all_sections):
        if not section.text.strip():
            continue
        shown = site.shown(file.path)
        title = f"{shown} › {section.title}" if section.title else shown
        item = section_item(replace(section, title=title), ids, "", position)
        texts = split_lines(section.text)
        line = next(number for number, text in zip(lines, texts, strict=True) if text.strip())
        yield replace(
            placed(item, site, file.path, line, notes=[file.note]),
            location=Location(path=str(file.path), line=line, lines=lines),
            facets={"scope": site.scope(file.path), "file": shown},
        )


def _numbered_sections(file: Loaded) -> Iterator[tuple[Section, tuple[int, ...]]]:
    """Each section as the client sends it, and the file's line for each of its lines."""
    start = file.first_line
    for section in sections(file.text):
        length = len(split_lines(section.text))
        text = section.text
        offsets = list(range(length))
        if file.strips_comments:
            text, offsets = without_comments(text)
        yield replace(section, text=text), tuple(start + offset for offset in offsets)
        start += length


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

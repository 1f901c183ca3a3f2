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
from ctxdu.sources.project.history import History
from ctxdu.tokens import claude

_COMMENT = re.compile(r"<!--.*?-->[ \t]*\n?", re.S)


def _placed(
    item: Item, site: Site, path: Path, line: int, *notes: str, grouped: bool = False
) -> Item:
    scope, shown = site.scope(path), site.shown(path)
    return replace(
        item,
        origin=f"{shown}:{line}",
        location=Location(str(path), line),
        note=" · ".join(filter(None, (scope, *notes))),
        facets={"scope": scope} | ({"file": shown} if grouped else {}),
    )


def section_items(site: Site, component: str, loaded: Sequence[Loaded]) -> Iterator[Item]:
    ids = Ids(component)
    for position, (file, section) in enumerate((f, s) for f in loaded for s in sections(f.text)):
        text = _without_comments(section.text) if file.strips_comments else section.text
        if text.strip():
            shown = site.shown(file.path)
            named = replace(
                section, title=f"{shown} › {section.title}" if section.title else shown, text=text
            )
            item = section_item(named, ids, "", position)
            yield _placed(
                item, site, file.path, file.first_line + section.line - 1, file.note, grouped=True
            )


def _without_comments(text: str) -> str:
    """Only comments that are blocks of their own: those in code and within a line stay."""
    if "<!--" not in text:
        return text
    lines = split_lines(text)
    for block in reversed([block for block in blocks(text) if block.kind == "html_block"]):
        lines[block.start : block.end] = [_COMMENT.sub("", "".join(lines[block.start : block.end]))]
    return "".join(lines)


def listing_items(site: Site, listing: Sequence[Listed]) -> Iterator[Item]:
    skills = [Skill(listed.name, listed.description + listed.suffix) for listed in listing]
    for item, listed in zip(skill_items(skills), listing, strict=True):
        yield _placed(
            item, site, listed.path, 1, "" if listed.kind == "skill" else listed.kind, listed.note
        )


def server_items(site: Site, servers: dict[str, Path], history: History) -> Iterator[Item]:
    ids = Ids("tools")
    for name, path in servers.items():
        sent = history.sent_for(name)
        note = (
            "size from the latest transcript"
            if sent
            else "not counted: no transcript shows its size"
        )
        yield _placed(Item(ids.next(name), name, sent, basis="estimated"), site, path, 1, note)


def on_demand_items(site: Site, loaded: Sequence[Loaded], tokenizer: Tokenizer) -> Iterator[Item]:
    ids = Ids("on_demand")
    for file in loaded:
        shown = site.shown(file.path)
        item = Item(ids.next(shown), shown, file.text, size=quick_count(file.text, tokenizer))
        yield _placed(item, site, file.path, 1, file.note)


def quick_count(text: str, tokenizer: Tokenizer) -> int:
    """For text outside the total, of which there can be megabytes: too much for ctok."""
    if tokenizer.name.startswith("claude"):
        return claude.scaled(text, legacy=tokenizer.name.endswith("legacy"))
    return tokenizer.count(text)

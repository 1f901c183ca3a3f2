"""What is silently lost, and what is paid for on every call without need."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ctxdu.clients.startup.loaded import Listed
from ctxdu.clients.startup.site import Site
from ctxdu.items.ids import Ids
from ctxdu.model import Count, Item, Tokenizer
from ctxdu.model.amounts import counted
from ctxdu.model.review import Finding, Location
from ctxdu.sources.project.history import History
from ctxdu.sources.project.items import quick_count

OVERSIZED_SECTION = 1000
_SHORTEST_REPEAT, _LONGEST_TEXT_TO_COUNT = 60, 100_000


def findings_of(
    site: Site,
    documents: Sequence[Item],
    listing: Sequence[tuple[Item, Listed]],
    history: History,
    tokenizer: Tokenizer,
) -> tuple[Finding, ...]:
    """What is lost comes first, and within each kind the largest."""
    count = tokenizer.count
    found = [
        *_lost(site, tokenizer),
        *_repeated(documents, count),
        *_oversized(documents, count),
        *_never_invoked(listing, history, count),
    ]
    ids = {code: Ids(code) for code in {finding.code for finding in found}}
    found = [replace(finding, id=ids[finding.code].next(finding.place)) for finding in found]
    return tuple(sorted(found, key=lambda finding: (finding.kind, -finding.tokens)))


def _lost(site: Site, tokenizer: Tokenizer) -> Iterator[Finding]:
    for loss in {(one.path, one.line, one.message): one for one in site.losses}.values():
        is_long = len(loss.text) > _LONGEST_TEXT_TO_COUNT
        yield Finding(
            loss.code,
            "lost",
            loss.message,
            site.shown(loss.path) + (f":{loss.line}" if loss.line else ""),
            Location(str(loss.path), loss.line or 1),
            quick_count(loss.text, tokenizer) if is_long else tokenizer.count(loss.text),
            loss.remedy,
            loss.breaks_cap,
            settings=loss.settings,
        )


def _place_of(text: str, item: Item) -> tuple[str, Location]:
    assert item.location is not None
    line = item.location.line + item.text.count("\n", 0, max(0, item.text.find(text)))
    return f"{item.origin.rpartition(':')[0]}:{line}", replace(item.location, line=line)


def _wasted(
    code: str, item: Item, message: str, remedy: str, texts: Sequence[str], count: Count
) -> Finding:
    place, location = _place_of(texts[0], item)
    cuts = tuple((item.id, text) for text in texts)
    return Finding(
        code, "wasted", message, place, location, sum(map(count, texts)), remedy, cuts=cuts
    )


def _repeated(documents: Sequence[Item], count: Count) -> Iterator[Finding]:
    first_seen: dict[str, Item] = {}
    for item in documents:
        body = re.sub(r"\A\s*#{1,6} .*", "", item.text)
        repeats: list[tuple[str, Item]] = []
        for paragraph in map(str.strip, re.split(r"\n[ \t]*\n", body)):
            if len(words := " ".join(paragraph.lower().split())) >= _SHORTEST_REPEAT:
                first = first_seen.setdefault(words, item)
                repeats += (
                    [(paragraph, first)] if first.facets["file"] != item.facets["file"] else []
                )
        if repeats:
            place = _place_of(*repeats[0])[0]
            message = f"{counted(len(repeats), 'paragraph')} already loaded from {place}"
            yield _wasted(
                "repeated", item, message, "Delete this copy.", [text for text, _ in repeats], count
            )


def _oversized(documents: Sequence[Item], count: Count) -> Iterator[Finding]:
    for item in documents:
        if count(item.text) > OVERSIZED_SECTION:
            message = f"the section {item.label.rpartition(' › ')[2]!r} is paid for on every call"
            remedy = "Move it into a skill or a file that loads on demand."
            yield _wasted("oversized", item, message, remedy, [item.text], count)


def _never_invoked(
    listing: Sequence[tuple[Item, Listed]], history: History, count: Count
) -> Iterator[Finding]:
    for item, listed in listing if history.examined else ():
        names = {listed.name, listed.name.rpartition(":")[2], listed.path.parent.name}
        if listed.kind != "agent" and not names & history.invoked:
            examined = counted(history.examined, "recent transcript")
            message = f"{listed.name} was never invoked in {examined}"
            remedy = "Hide it from the listing." if listed.hiding else "Disable its plugin here."
            yield replace(
                _wasted("never-invoked", item, message, remedy, [item.text], count),
                settings=listed.hiding,
            )

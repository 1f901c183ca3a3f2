"""Skill files as entries of a listing, and the caps that clients put on those."""

from pathlib import Path
from typing import NamedTuple

from ctxdu.clients.startup.front_matter import Parser
from ctxdu.clients.startup.loaded import Listed, ListedKind, Loaded, Startup
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io.yaml_data import FrontMatter, split_front_matter
from ctxdu.items.skill_files import skill_description, skill_name


class ListedFile(NamedTuple):
    """An entry of the listing, with the front matter that it was made from."""

    listed: Listed
    front: FrontMatter


def read_listed(
    site: Site, path: Path, parser: Parser, kind: ListedKind = "skill"
) -> ListedFile | None:
    """None if the file is missing, cannot be read, or was read before."""
    text = site.read_once(path)
    if text is None:
        return None
    front = parser.read(text, path)
    name = skill_name(path, front)
    if front.problem:
        site.losses.append(
            Loss(
                code="front-matter",
                path=path,
                line=front.problem.line or 1,
                message=f"the front matter of {name} is not valid, and is ignored",
                remedy="Put the value in quotes, or after a > on lines of its own.",
                text=split_front_matter(text, path).text("description"),
            )
        )
    listed = Listed(
        name=name, kind=kind, path=path, description=skill_description(front), body=front.body
    )
    return ListedFile(listed, front)


def has_fields(site: Site, file: ListedFile, *keys: str) -> bool:
    """For a client that lists nothing without these. Their lack is reported."""
    missing = [key for key in keys if not file.front.text(key)]
    if missing and not file.front.problem:  # A problem has been reported already.
        site.losses.append(
            Loss(
                code="unlisted",
                path=file.listed.path,
                message=f"{file.listed.name} is not listed: it has no {' or '.join(missing)}",
                remedy=f"Add a {' and a '.join(missing)} to its front matter.",
                text=file.listed.entry,
            )
        )
    return not missing


def cap_description(site: Site, listed: Listed, most_characters: int) -> None:
    if len(listed.description) <= most_characters:
        return
    end = most_characters - 1  # The ellipsis takes one character.
    site.losses.append(
        Loss(
            code="description-cut",
            path=listed.path,
            message=f"the description of {listed.name} is cut at {most_characters:,} characters",
            remedy="Shorten it, and put when to use it first.",
            text=listed.description[end:],
            breaks_cap=True,
        )
    )
    listed.description = listed.description[:end] + "…"
    listed.note = "description cut"


def without_shadowed(site: Site, found: list[ListedFile]) -> list[ListedFile]:
    """The first entry of each name. Each later one is reported as lost."""
    winners: dict[str, ListedFile] = {}
    for file in found:
        winner = winners.setdefault(file.listed.name, file)
        if winner is not file:
            site.losses.append(_shadowed(file.listed, by=site.shown(winner.listed.path)))
    return list(winners.values())


def _shadowed(listed: Listed, by: str) -> Loss:
    return Loss(
        code="shadowed",
        path=listed.path,
        message=f"the {listed.kind} {listed.name} is shadowed by {by}",
        remedy="Rename or remove one of them.",
        text=listed.entry,
    )


def add_body(startup: Startup, listed: Listed, *, is_hidden: bool = False) -> None:
    """The body loads only on demand, whether or not its entry is in the listing."""
    when = "hidden from the listing" if is_hidden else "when invoked"
    note = f"{listed.kind} {listed.name}, {when}"
    startup.on_demand.append(Loaded(path=listed.path, text=listed.body, note=note))


def listing_size(listing: list[Listed]) -> int:
    """In characters, with one entry a line."""
    return len("\n".join(listed.entry for listed in listing))

"""Skill files as entries of a listing, and the caps that clients put on those."""

from pathlib import Path

from ctxdu.clients.startup.loaded import Listed, Loaded, Startup
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io.yaml_data import FrontMatter, split_front_matter
from ctxdu.items.skill_files import skill_description, skill_name


def read_listed(site: Site, path: Path, kind: str = "skill") -> tuple[Listed, FrontMatter] | None:
    if not site.has(path) or not site.claim(path) or (text := site.read(path)) is None:
        return None
    front = split_front_matter(text, path)
    if front.problem:
        message = f"the front matter of {skill_name(path, front)} is not valid, and may be ignored"
        remedy = "Put the value in quotes, or after a > on lines of its own."
        site.losses.append(
            Loss(
                "front-matter",
                path,
                front.problem.line or 1,
                message,
                remedy,
                front.text("description"),
            )
        )
    return Listed(skill_name(path, front), kind, path, skill_description(front), front.body), front


def is_on(front: FrontMatter, key: str) -> bool:
    return front.text(key).lower() in ("true", "yes", "on", "1")


def cap_description(site: Site, listed: Listed, most: int) -> None:
    if len(listed.description) > most:
        lost, listed.description = (
            listed.description[most - 1 :],
            listed.description[: most - 1] + "…",
        )
        listed.note = "description cut"
        message = f"the description of {listed.name} is cut at {most:,} characters"
        remedy = "Shorten it, and put when to use it first."
        site.losses.append(
            Loss("description-cut", listed.path, 1, message, remedy, lost, breaks_cap=True)
        )


def is_shadowed(site: Site, listed: Listed, winners: dict[str, Listed]) -> bool:
    """The first of a name wins, and is added to `winners`."""
    if (winner := winners.setdefault(listed.name, listed)) is listed:
        return False
    message = f"the {listed.kind} {listed.name} is shadowed by {site.shown(winner.path)}"
    site.losses.append(
        Loss("shadowed", listed.path, 1, message, "Rename or remove one of them.", listed.entry)
    )
    return True


def add_body(startup: Startup, listed: Listed, *, is_hidden: bool = False) -> None:
    note = f"{listed.kind} {listed.name}, " + (
        "hidden from the listing" if is_hidden else "when invoked"
    )
    startup.on_demand.append(Loaded(listed.path, listed.body, note=note))


def listing_size(listing: list[Listed]) -> int:
    return sum(len(listed.entry) + 1 for listed in listing) - bool(listing)

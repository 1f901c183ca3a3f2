"""For clients that look for skills exactly one folder down."""

from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.startup.site import Loss, Site


def skill_files_in(site: Site, place: Path) -> Iterator[Path]:
    for folder in site.children(place):
        if site.has(folder) and folder.is_symlink():
            site.read(folder)  # This reports a link that leads to no folder.
        else:
            yield folder / "SKILL.md"


def report_misplaced_skills(site: Site, place: Path) -> None:
    """Call it when all skills have been read, since a link may lead to one that lies deeper."""
    for path in site.walk(place):
        if path.name == "SKILL.md" and (content := site.read_once(path)):
            site.losses.append(
                Loss(
                    code="misplaced-skill",
                    path=path,
                    message=f"not loaded: a skill's folder must be directly in {site.shown(place)}",
                    remedy=f"Move it to {site.shown(place)}/NAME/SKILL.md, or link to it there.",
                    text=content,
                )
            )

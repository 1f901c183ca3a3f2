"""Skill files as entries of a listing: how clients find, read and cap them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ctxdu.clients.startup.rules import Listed, ListedKind, Startup
from ctxdu.clients.startup.site import Site
from ctxdu.io.yaml_data import FrontMatter, split_front_matter
from ctxdu.pruning.skills import skill_description, skill_name

# How a skill's own files can keep it out of a listing. Each client honours some of these.
FRONT_MATTER_LINE = "disable-model-invocation: true"  # Claude Code.
POLICY_FILE = "agents/openai.yaml"  # Codex. It lies in the skill's folder.
POLICY_LINES = ("policy:", "  allow_implicit_invocation: false")


@dataclass(frozen=True, kw_only=True)
class Parser:
    """What one client does when front matter is not valid YAML: each forgives some."""

    quotes: re.Pattern[str] | None = None
    """The lines whose `value` it puts in quotes before a second try."""
    reads_by_line: bool = False
    """It gives up on YAML, and takes each `key: value` as it stands."""

    def read(self, text: str, path: Path) -> FrontMatter:
        """Front matter that the client cannot read has a problem and no fields."""
        front = split_front_matter(text, path)
        head = text[: len(text) - len(front.body)]
        if not front.problem:
            return front
        if head and self.reads_by_line:
            return replace(front, problem=None)
        if head and self.quotes:
            second_try = split_front_matter(self.quotes.sub(_quoted, head) + front.body, path)
            if not second_try.problem:
                return second_try
        return replace(front, fields={})


def _quoted(line: re.Match[str]) -> str:
    return f"{line['key']}: {json.dumps(line['value'].strip(), ensure_ascii=False)}"


def read_listed(
    site: Site, path: Path, parser: Parser, kind: ListedKind = "skill"
) -> Listed | None:
    """None if the file is missing, cannot be read, or was read before."""
    text = site.read_once(path)
    if text is None:
        return None
    front = parser.read(text, path)
    name = skill_name(path, front)
    if front.problem:
        site.lose(
            "front-matter",
            path,
            line=front.problem.line or 1,
            message=f"the front matter of {name} is not valid, and is ignored",
            remedy="Put the value in quotes, or after a > on lines of its own.",
            text=split_front_matter(text, path).text("description"),
        )
    return Listed(
        name=name, kind=kind, path=path, description=skill_description(front), front=front
    )


def report_unlisted(site: Site, listed: Listed, cause: str, remedy: str) -> None:
    message = f"{listed.name} is not listed: {cause}"
    site.lose("unlisted", listed.path, message=message, remedy=remedy, text=listed.entry)


def starts_with_front_matter(site: Site, skill: Listed) -> bool:
    """For a client that looks for it on the first line alone. A later one is reported."""
    if not skill.front.fields or (site.read(skill.path) or "").startswith("---"):
        return True
    remedy = "Remove what comes before the first ---."
    report_unlisted(site, skill, "its front matter is not on the first line", remedy)
    return False


def has_fields(site: Site, listed: Listed, *keys: str) -> bool:
    """For a client that lists nothing without these. Their lack is reported."""
    missing = [key for key in keys if not listed.front.text(key)]
    if missing and not listed.front.problem:  # A problem has been reported already.
        remedy = f"Add a {' and a '.join(missing)} to its front matter."
        report_unlisted(site, listed, f"it has no {' or '.join(missing)}", remedy)
    return not missing


def cap_description(site: Site, listed: Listed, most_characters: int) -> None:
    if len(listed.description) <= most_characters:
        return
    end = most_characters - 1  # The ellipsis takes one character.
    site.lose(
        "description-cut",
        listed.path,
        message=f"the description of {listed.name} is cut at {most_characters:,} characters",
        remedy="Shorten it, and put when to use it first.",
        text=listed.description[end:],
        breaks_cap=True,
    )
    listed.description = listed.description[:end] + "…"
    listed.note = "description cut"


def without_shadowed(site: Site, found: Iterable[Listed]) -> list[Listed]:
    """The first entry of each name. Each later one is reported as lost."""
    winners: dict[str, Listed] = {}
    for listed in found:
        winner = winners.setdefault(listed.name, listed)
        if winner is not listed:
            message = f"the {listed.kind} {listed.name} is shadowed by {site.shown(winner.path)}"
            remedy = "Rename or remove one of them."
            site.lose("shadowed", listed.path, message=message, remedy=remedy, text=listed.entry)
    return list(winners.values())


def read_all(
    site: Site, paths: Iterable[Path], parser: Parser, kind: ListedKind = "skill"
) -> Iterator[Listed]:
    return filter(None, (read_listed(site, path, parser, kind) for path in paths))


def report_overflow(
    site: Site, startup: Startup, budget: int, outcome: str, **details: Any
) -> None:
    """For a listing that has been shrunk. `details` are further fields of the `Loss`."""
    excess = listing_size(startup.overflowing) - budget
    last = startup.overflowing[-1]
    # A skill has a folder of its own inside the folder of skills; a command is just a file.
    place = last.path.parent.parent if last.kind == "skill" else last.path.parent
    message = f"the skill listing is {excess:,} characters over its budget of {budget:,}; {outcome}"
    site.lose("listing-overflow", place, line=None, message=message, breaks_cap=True, **details)


def listing_size(listing: list[Listed]) -> int:
    """In characters, with one entry a line."""
    return len("\n".join(listed.entry for listed in listing))


def skill_files_in(site: Site, place: Path) -> Iterator[Path]:
    """For a client that looks for skills exactly one folder down."""
    for folder in site.children(place):
        if site.has(folder) and folder.is_symlink():
            site.read(folder)  # This reports a link that leads to no folder.
        else:
            yield folder / "SKILL.md"


def report_misplaced_skills(site: Site, place: Path) -> None:
    """Call it when all skills have been read, since a link may lead to one that lies deeper."""
    for path in site.walk(place):
        if path.name == "SKILL.md" and (content := site.read_once(path)):
            site.lose(
                "misplaced-skill",
                path,
                message=f"not loaded: a skill's folder must be directly in {site.shown(place)}",
                remedy=f"Move it to {site.shown(place)}/NAME/SKILL.md, or link to it there.",
                text=content,
            )

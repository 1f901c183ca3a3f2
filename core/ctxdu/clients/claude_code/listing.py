"""Claude Code's listing of skills, commands and agents."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.home import claude_home, managed_folder
from ctxdu.clients.startup.listing import (
    ListedFile,
    add_body,
    cap_description,
    is_on,
    listing_size,
    read_listed,
    without_shadowed,
)
from ctxdu.clients.startup.loaded import Listed, Startup
from ctxdu.clients.startup.overflow import Overflow
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import number, table, text, texts
from ctxdu.items.skill_files import skill_description
from ctxdu.model.amounts import counted

LONGEST_DESCRIPTION = 1536  # Characters: Claude Code's default for skillListingMaxDescChars.
BUDGET_FRACTION = 0.01  # Of the window: its default for skillListingBudgetFraction.
CHARACTERS_PER_TOKEN = 4  # How Claude Code turns that budget into characters.
ASSUMED_WINDOW = 200_000  # The standard window of Claude models, unless --window gives another.


def add_listing(
    site: Site, startup: Startup, settings: dict[str, Any], plugins: dict[str, Path]
) -> None:
    managed = managed_folder() / ".claude"
    user = claude_home()
    project = [folder / ".claude" for folder in reversed(site.chain)]
    # Of two with one name, the first wins: the user's for skills, but the project's for agents.
    skill_homes = list(dict.fromkeys((managed, user, *project)))
    agent_homes = [managed, *project, user]

    skills = list(_skills(site, [home / "skills" for home in skill_homes]))
    skills += _commands(site, [home / "commands" for home in skill_homes])
    agents = list(_agents(site, [home / "agents" for home in agent_homes]))
    for listed, _ in skills:
        listed.hiding = {"skillOverrides": {listed.name: "user-invocable-only"}}
    for plugin, folder in plugins.items():
        for file in _plugin_entries(site, folder):
            file.listed.name = f"{plugin}:{file.listed.name}"
            if file.listed.kind == "agent":
                agents.append(file)
            else:
                skills.append(file)

    for file in without_shadowed(site, skills):
        _add_skill(site, startup, file, settings)
    _apply_budget(site, startup.listing, settings)
    # Agents are outside that budget.
    for listed, front in without_shadowed(site, agents):
        listed.suffix = f" (Tools: {front.text('tools') or 'All tools'})"
        add_body(startup, listed)
        startup.listing.append(listed)


def _skills(site: Site, places: Sequence[Path]) -> Iterator[ListedFile]:
    for place in places:
        for folder in (place, *site.children(place)):
            if site.has(folder) and folder.is_symlink():
                site.read(folder)  # This reports a link that leads to no folder.
            elif file := read_listed(site, folder / "SKILL.md"):
                yield file


def _commands(site: Site, places: Sequence[Path]) -> Iterator[ListedFile]:
    """A command is named by its path: git/push.md is git:push."""
    for place in places:
        for path in _markdown_files(site, place):
            if file := read_listed(site, path, "command"):
                subfolders = path.relative_to(place).parent.parts
                file.listed.name = ":".join((*subfolders, path.stem))
                yield file


def _agents(site: Site, places: Sequence[Path]) -> Iterator[ListedFile]:
    for place in places:
        for path in _markdown_files(site, place):
            file = read_listed(site, path, "agent")
            if file and file.front.text("description"):
                yield file


def _markdown_files(site: Site, place: Path) -> list[Path]:
    if place.suffix == ".md":
        return [place]
    return [path for path in site.walk(place) if path.suffix == ".md"]


def _plugin_entries(site: Site, folder: Path) -> Iterator[ListedFile]:
    manifest = site.settings(folder / ".claude-plugin" / "plugin.json")

    def places(key: str) -> list[Path]:
        """The usual folder, and the one or several places that the manifest names."""
        named = texts(manifest.get(key)) or [text(manifest.get(key)) or key]
        return [folder / name for name in (key, *named)]

    yield from _skills(site, places("skills"))
    yield from _commands(site, places("commands"))
    yield from _agents(site, places("agents"))


def _add_skill(site: Site, startup: Startup, file: ListedFile, settings: dict[str, Any]) -> None:
    listed, front = file
    # skillOverrides does not reach a plugin's skills, which is why those have no `hiding`.
    override = table(settings.get("skillOverrides")).get(listed.name) if listed.hiding else None
    if override == "off":
        return
    is_hidden = override == "user-invocable-only" or is_on(front, "disable_model_invocation")
    add_body(startup, listed, is_hidden=is_hidden)
    if is_hidden:
        return
    if override == "name-only":
        listed.description = ""
    elif front.problem:
        listed.description = skill_description(replace(front, fields={}))
    elif when_to_use := front.text("when_to_use"):
        listed.description += f" - {when_to_use}"
    longest = number(settings.get("skillListingMaxDescChars")) or LONGEST_DESCRIPTION
    cap_description(site, listed, longest)
    startup.listing.append(listed)


def _apply_budget(site: Site, skills: list[Listed], settings: dict[str, Any]) -> None:
    window_characters = (site.window or ASSUMED_WINDOW) * CHARACTERS_PER_TOKEN
    budget = _budget(settings, window_characters)
    size = listing_size(skills)
    if size <= budget:
        return
    whole = [replace(listed) for listed in skills]
    lost = _drop_descriptions(skills, budget)
    needed_fraction = math.ceil(size / window_characters * 1000) / 1000
    last = skills[-1]
    # A skill has a folder of its own inside the folder of skills; a command is just a file.
    place = last.path.parent.parent if last.kind == "skill" else last.path.parent
    site.losses.append(
        Overflow(
            code="listing-overflow",
            whole=whole,
            shrink=lambda listing: _drop_descriptions(listing, budget),
            path=place,
            line=None,
            message=(
                f"the skill listing is {size - budget:,} characters over its budget of {budget:,}; "
                f"about {counted(len(lost), 'description')} of {len(skills):,} will be left out"
            ),
            remedy=(
                "Hide or shorten skills, "
                f"or pay for all with skillListingBudgetFraction {needed_fraction}."
            ),
            text="\n".join(lost),
            breaks_cap=True,
            settings={"skillListingBudgetFraction": needed_fraction},
        )
    )


def _budget(settings: dict[str, Any], window_characters: int) -> int:
    """The most characters that the skills' entries may take."""
    fixed = str(settings["env"].get("SLASH_COMMAND_TOOL_CHAR_BUDGET"))
    if fixed.isdecimal():
        return int(fixed)
    fraction = settings.get("skillListingBudgetFraction")
    if isinstance(fraction, int | float) and 0 < fraction <= 1:
        return round(window_characters * fraction)
    return round(window_characters * BUDGET_FRACTION)


def _drop_descriptions(skills: list[Listed], budget: int) -> list[str]:
    """Removes the descriptions that do not fit, and returns them. Every name stays.

    Claude Code drops those of the least used skills. Files do not show use, so this goes by order.
    """
    names_only = [replace(listed, description="") for listed in skills]
    room = budget - listing_size(names_only)
    lost = []
    for listed in skills:
        if not listed.description:
            continue
        cost = len(f": {listed.description}")
        if cost <= room:
            room -= cost
        else:
            lost.append(listed.description)
            listed.description = ""
            listed.note = "description at risk"
    return lost

"""Claude Code's listing of skills, commands and agents."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.front_matter import PARSER
from ctxdu.clients.claude_code.home import claude_home, managed_folder
from ctxdu.clients.claude_code.startup_model import assumed_model
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.clients.settings import is_on
from ctxdu.clients.startup.listing import (
    ListedFile,
    add_body,
    cap_description,
    listing_size,
    read_listed,
    without_shadowed,
)
from ctxdu.clients.startup.loaded import Listed, Loaded, Startup
from ctxdu.clients.startup.overflow import Overflow
from ctxdu.clients.startup.site import Site
from ctxdu.clients.startup.skill_folders import report_misplaced_skills, skill_files_in
from ctxdu.io.values import number, table, text, texts
from ctxdu.model.amounts import counted

LONGEST_DESCRIPTION = 1536  # Characters: Claude Code's default for skillListingMaxDescChars.
BUDGET_FRACTION = 0.01  # Of the window: its default for skillListingBudgetFraction.
CHARACTERS_PER_TOKEN = 3  # How Claude Code turns that budget into characters,
LEGACY_CHARACTERS_PER_TOKEN = 4  # and how it does for models with the older vocabulary.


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
    for home in skill_homes:
        report_misplaced_skills(site, home / "skills")

    for file in without_shadowed(site, skills):
        _add_skill(site, startup, file, settings)
    _apply_budget(site, startup.listing, settings)
    # Agents are outside that budget.
    for listed, front in without_shadowed(site, agents):
        listed.suffix = f" (Tools: {front.text('tools') or 'All tools'})"
        add_body(startup, listed)
        startup.listing.append(listed)


def _skills(site: Site, places: Sequence[Path]) -> Iterator[ListedFile]:
    """A skill is known by its folder's name, whatever its front matter says."""
    for place in places:
        for path in skill_files_in(site, place):
            if file := read_listed(site, path, PARSER):
                file.listed.name = path.parent.name
                yield file


def _commands(site: Site, places: Sequence[Path]) -> Iterator[ListedFile]:
    """A command is named by its path: git/push.md is git:push."""
    for place in places:
        for path in _markdown_files(site, place):
            if file := read_listed(site, path, PARSER, "command"):
                subfolders = path.relative_to(place).parent.parts
                file.listed.name = ":".join((*subfolders, path.stem))
                yield file


def _agents(site: Site, places: Sequence[Path]) -> Iterator[ListedFile]:
    for place in places:
        for path in _markdown_files(site, place):
            file = read_listed(site, path, PARSER, "agent")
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

    for place in places("skills"):  # A manifest may name one skill's own folder.
        if file := read_listed(site, place / "SKILL.md", PARSER):
            yield file
    yield from _skills(site, places("skills"))
    yield from _commands(site, places("commands"))
    yield from _agents(site, places("agents"))


def _add_skill(site: Site, startup: Startup, file: ListedFile, settings: dict[str, Any]) -> None:
    listed, front = file
    # skillOverrides does not reach a plugin's skills, which is why those have no `hiding`.
    override = table(settings.get("skillOverrides")).get(listed.name) if listed.hiding else None
    if override == "off":
        return
    hides_itself = is_on(front.text("disable_model_invocation"))
    is_hidden = hides_itself or override == "user-invocable-only"
    if (globs := front.text("paths")) and not is_hidden:
        note = f"{listed.kind} {listed.name}, listed when {globs} is read"
        startup.on_demand.append(Loaded(path=listed.path, text=listed.body, note=note))
        return
    add_body(startup, listed, is_hidden=is_hidden)
    if is_hidden:
        return
    if override == "name-only":
        listed.description = ""
    elif when_to_use := front.text("when_to_use"):
        listed.description += f" - {when_to_use}"
    longest = number(settings.get("skillListingMaxDescChars")) or LONGEST_DESCRIPTION
    cap_description(site, listed, longest)
    startup.listing.append(listed)


def _apply_budget(site: Site, skills: list[Listed], settings: dict[str, Any]) -> None:
    window_characters = _window_characters(site, settings)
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


def _window_characters(site: Site, settings: dict[str, Any]) -> int:
    assumed = assumed_model(site, settings)
    if tokenizer_for_model(assumed.model).name == "claude-legacy":
        return assumed.window * LEGACY_CHARACTERS_PER_TOKEN
    return assumed.window * CHARACTERS_PER_TOKEN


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

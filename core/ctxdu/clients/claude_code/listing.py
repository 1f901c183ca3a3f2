"""Claude Code's listing of skills, commands and agents."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctxdu.clients.startup.listing import (
    add_body,
    cap_description,
    is_on,
    is_shadowed,
    listing_size,
    read_listed,
)
from ctxdu.clients.startup.loaded import Listed, Startup
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files, folders
from ctxdu.io.values import number, table, tables, text, texts
from ctxdu.io.yaml_data import FrontMatter
from ctxdu.items.skill_files import skill_description
from ctxdu.model.amounts import counted

LONGEST_DESCRIPTION, BUDGET_FRACTION, ASSUMED_WINDOW, CHARACTERS_PER_TOKEN = 1536, 0.01, 200_000, 4

Found = tuple[Listed, FrontMatter]


def plugin_folders(site: Site, settings: dict[str, Any]) -> dict[str, Path]:
    """Each enabled plugin's name and where it is installed."""
    home = folders.claude_home() / "plugins"
    installed = table(site.settings(home / "installed_plugins.json").get("plugins"))
    found = {}
    for id, is_enabled in table(settings.get("enabledPlugins")).items():
        name, _, marketplace = id.partition("@")
        records = tables(installed.get(id)) or [table(installed.get(id))]
        recorded = [Path(path) for record in records if (path := text(record.get("installPath")))]
        cached = home / "cache" / marketplace / name
        versions = [cached] if (cached / "skills").exists() else site.children(cached)[::-1]
        if is_enabled and (folder := next(filter(files.is_folder, (*recorded, *versions)), None)):
            found[name] = folder
    return found


def add_listing(
    site: Site, startup: Startup, settings: dict[str, Any], plugins: dict[str, Path]
) -> None:
    managed, user = folders.system_folder("claude-code") / ".claude", folders.claude_home()
    project = [folder / ".claude" for folder in reversed(site.chain)]
    homes = list(dict.fromkeys((managed, user, *project)))
    found = [
        *(one for home in homes for one in _skills(site, [home / "skills"])),
        *(one for home in homes for one in _markdown(site, [home / "commands"], "command")),
    ]
    agents = [
        one
        for home in (managed, *project, user)
        for one in _markdown(site, [home / "agents"], "agent")
    ]
    for listed, _ in found:
        listed.hiding = {"skillOverrides": {listed.name: "user-invocable-only"}}
    for name, folder in plugins.items():
        for listed, front in _plugin_entries(site, folder):
            listed.name = f"{name}:{listed.name}"
            (agents if listed.kind == "agent" else found).append((listed, front))

    skills = list(_shown(site, startup, found, settings))
    _apply_budget(site, skills, settings)
    winners: dict[str, Listed] = {}
    for listed, front in agents:
        if not is_shadowed(site, listed, winners):
            listed.suffix = f" (Tools: {front.text('tools') or 'All tools'})"
            add_body(startup, listed)
    startup.listing += [*skills, *winners.values()]


def _skills(site: Site, places: Sequence[Path]) -> Iterator[Found]:
    for place in places:
        for folder in (place, *site.children(place)):
            if site.has(folder) and folder.is_symlink():
                site.read(folder)
            elif found := read_listed(site, folder / "SKILL.md"):
                yield found


def _markdown(site: Site, places: Sequence[Path], kind: str) -> Iterator[Found]:
    for place in places:
        for path in [place] if place.suffix == ".md" else site.walk(place):
            if path.suffix == ".md" and (found := read_listed(site, path, kind)):
                if kind == "command":
                    found[0].name = ":".join((*path.relative_to(place).parent.parts, path.stem))
                if kind == "command" or found[1].text("description"):
                    yield found


def _plugin_entries(site: Site, folder: Path) -> Iterator[Found]:
    manifest = site.settings(folder / ".claude-plugin" / "plugin.json")

    def places(key: str) -> list[Path]:
        named = texts(manifest.get(key)) or [text(manifest.get(key)) or key]
        return [folder / key, *(folder / name for name in named)]

    yield from _skills(site, places("skills"))
    yield from _markdown(site, places("commands"), "command")
    yield from _markdown(site, places("agents"), "agent")


def _shown(
    site: Site, startup: Startup, found: Sequence[Found], settings: dict[str, Any]
) -> Iterator[Listed]:
    winners: dict[str, Listed] = {}
    for listed, front in found:
        if is_shadowed(site, listed, winners):
            continue
        override = table(settings.get("skillOverrides")).get(listed.name) if listed.hiding else None
        is_hidden = is_on(front, "disable_model_invocation") or override in (
            "off",
            "user-invocable-only",
        )
        if override != "off":
            add_body(startup, listed, is_hidden=is_hidden)
        if is_hidden:
            continue
        if front.problem:
            listed.description = skill_description(replace(front, fields={}))
        elif when := front.text("when_to_use"):
            listed.description += f" - {when}"
        listed.description = "" if override == "name-only" else listed.description
        cap_description(
            site, listed, number(settings.get("skillListingMaxDescChars")) or LONGEST_DESCRIPTION
        )
        yield listed


def _apply_budget(site: Site, skills: list[Listed], settings: dict[str, Any]) -> None:
    """Every name stays. The least used lose their descriptions, which files alone cannot tell."""
    characters = (site.window or ASSUMED_WINDOW) * CHARACTERS_PER_TOKEN
    fraction, fixed = (
        settings.get("skillListingBudgetFraction"),
        str(settings["env"].get("SLASH_COMMAND_TOOL_CHAR_BUDGET")),
    )
    fraction = (
        fraction if isinstance(fraction, int | float) and 0 < fraction <= 1 else BUDGET_FRACTION
    )
    budget, size = (
        int(fixed) if fixed.isdecimal() else round(characters * fraction),
        listing_size(skills),
    )
    if size <= budget:
        return
    room, lost = budget - listing_size([replace(listed, description="") for listed in skills]), []
    for listed in skills:
        if (cost := len(f": {listed.description}") * bool(listed.description)) <= room:
            room -= cost
        elif listed.description:
            lost.append(listed.description)
            listed.description, listed.note = "", "description at risk"
    needed = math.ceil(size / characters * 1000) / 1000
    site.losses.append(
        Loss(
            "listing-overflow",
            skills[-1].path.parents[skills[-1].kind == "skill"],
            0,
            f"the skill listing is {size - budget:,} characters over its budget of {budget:,}; "
            f"about {counted(len(lost), 'description')} of {len(skills):,} will be left out",
            f"Hide or shorten skills, or pay for all with skillListingBudgetFraction {needed}.",
            "\n".join(lost),
            breaks_cap=True,
            settings={"skillListingBudgetFraction": needed},
        )
    )

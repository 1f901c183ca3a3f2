"""Gemini CLI's listing of skills and subagents. It has no budget."""

import re
from collections.abc import Sequence
from pathlib import Path

from ctxdu.clients.gemini.discovery import gemini_home
from ctxdu.clients.gemini.extensions import Extension
from ctxdu.clients.settings import Settings
from ctxdu.clients.startup.front_matter import Parser
from ctxdu.clients.startup.listing import add_body, has_fields, read_listed, without_shadowed
from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.site import Site
from ctxdu.clients.startup.skill_folders import report_misplaced_skills, skill_files_in
from ctxdu.io.values import table, texts

_SKILL_PARSER = Parser(reads_by_line=True)
_AGENT_PARSER = Parser()
_NOT_ALLOWED_IN_A_NAME = re.compile(r'[:\\/<>*?"|]')


def add_listing(
    site: Site, startup: Startup, layers: Sequence[Settings], extensions: Sequence[Extension]
) -> None:
    # Of two with one name, the first wins.
    own_homes = [site.folder / ".gemini", gemini_home()]
    skill_homes = [place for home in own_homes for place in (home.with_name(".agents"), home)]
    installed = [extension.folder for extension in extensions]

    is_enabled = True
    disabled: set[str] = set()
    for layer in layers:
        skills = table(layer.get("skills"))
        is_enabled = skills.get("enabled", is_enabled)
        disabled.update(name.lower() for name in texts(skills.get("disabled")))
    if is_enabled:
        _add_skills(site, startup, [home / "skills" for home in skill_homes + installed], disabled)
    _add_agents(site, startup, [home / "agents" for home in own_homes + installed])


def _add_skills(site: Site, startup: Startup, places: list[Path], disabled: set[str]) -> None:
    skills = []
    for place in places:
        for path in (place / "SKILL.md", *skill_files_in(site, place)):
            file = read_listed(site, path, _SKILL_PARSER)
            if file and has_fields(site, file, "name", "description"):
                file.listed.name = _NOT_ALLOWED_IN_A_NAME.sub("-", file.listed.name)
                skills.append(file)
    for place in places:
        report_misplaced_skills(site, place)
    for listed, _ in without_shadowed(site, skills):
        if listed.name.lower() not in disabled:
            listed.suffix = f" (location: {site.shown(listed.path)})"
            listed.hiding = {"skills": {"disabled": [listed.name]}}
            startup.listing.append(listed)
            add_body(startup, listed)


def _add_agents(site: Site, startup: Startup, places: list[Path]) -> None:
    agents = []
    for path in (path for place in places for path in site.children(place)):
        if path.suffix != ".md" or path.name.startswith("_"):
            continue
        file = read_listed(site, path, _AGENT_PARSER, "agent")
        if file and has_fields(site, file, "name", "description"):
            agents.append(file)
    for listed, _ in without_shadowed(site, agents):
        startup.listing.append(listed)
        add_body(startup, listed)

"""What OpenCode loads: its settings, instruction files, skills, agents and MCP servers."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ctxdu.clients.events import Entry
from ctxdu.clients.opencode.home import CONFIG_NAMES, opencode_config
from ctxdu.clients.opencode.servers import add_servers
from ctxdu.clients.startup.front_matter import Parser
from ctxdu.clients.startup.invocations import skills_called, skills_typed_or_read
from ctxdu.clients.startup.listing import add_body, has_fields, read_listed, without_shadowed
from ctxdu.clients.startup.loaded import Loaded, Startup
from ctxdu.clients.startup.nested import nested_instructions
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.io.values import table, text, texts
from ctxdu.items.skill_files import is_skill_file

RULES = "OpenCode 1.14"  # The version whose behaviour this module follows.
_INSTRUCTION_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
# A bare value with a colon is taken as text, along with the indented lines below it.
_PARSER = Parser(
    quotes=re.compile(r"""^(?P<key>\w+) *: *(?![ "'])(?P<value>.*:.*(?:\n[ \t]+.*)*)""", re.M)
)

# Each settings file and what it holds. Later ones win.
ConfigFiles = list[tuple[Path, dict[str, Any]]]


def load(site: Site) -> Startup:
    user_home = opencode_config()
    project_homes = [folder / ".opencode" for folder in site.chain]
    configs = _read_configs(site, [user_home, *site.chain, *project_homes])
    startup = Startup(rules=RULES, settings_file="opencode.json", has_caps=False)
    for path in _instruction_files(site, configs):
        if content := site.read_once(path):
            startup.instructions.append(Loaded(path=path, text=content))
    startup.on_demand += nested_instructions(site, "AGENTS.md", "CLAUDE.md")
    for _, config in configs:
        startup.model = text(config.get("model")) or startup.model
    add_servers(startup, configs)
    homes = [user_home, *project_homes]
    _add_skills(site, startup, homes, configs)
    _add_agents(site, startup, homes)
    return startup


def _read_configs(site: Site, places: list[Path]) -> ConfigFiles:
    paths = [place / name for place in places for name in CONFIG_NAMES]
    return [(path, config) for path in paths if (config := site.settings(path))]


def _instruction_files(site: Site, configs: ConfigFiles) -> Iterator[Path]:
    for personal in (opencode_config() / "AGENTS.md", Path.home() / ".claude/CLAUDE.md"):
        if site.has(personal):
            yield personal
            break
    # The first name that is found anywhere wins, and every file of that name is loaded.
    for name in _INSTRUCTION_NAMES:
        if found := [folder / name for folder in site.chain if site.has(folder / name)]:
            yield from found
            break
    for path, config in configs:
        for pattern in texts(config.get("instructions")):
            yield from _files_matching(site, pattern, config_file=path)


def _files_matching(site: Site, pattern: str, config_file: Path) -> list[Path]:
    if "://" in pattern:
        address = pattern.partition("?")[0]  # The query may hold a secret.
        site.losses.append(
            Loss(
                code="not-counted",
                path=config_file,
                message=f"{address} is fetched at start-up, and is not counted here",
                remedy="Keep a copy in the repository.",
            )
        )
        return []
    matches = [match for folder in site.chain for match in files.expand(pattern, folder)]
    if any(map(site.counts, matches)) and not any(map(site.has, matches)):
        site.losses.append(
            Loss(
                code="broken-import",
                path=config_file,
                message=f"instructions names no file {pattern}",
                remedy="Correct the path.",
            )
        )
    return matches


def _skill_files(site: Site, homes: list[Path], configs: ConfigFiles) -> list[Path]:
    """Later places override earlier ones, so their files come first."""
    places = []
    for folder in (Path.home(), *site.chain):
        places += [folder / ".claude/skills", folder / ".agents/skills"]
    for home in homes:
        places += [home / "skill", home / "skills"]
    for _, config in configs:
        for name in texts(table(config.get("skills")).get("paths")):
            places += files.expand(name, site.folder)
    return [path for place in reversed(places) for path in site.walk(place) if is_skill_file(path)]


def _add_skills(site: Site, startup: Startup, homes: list[Path], configs: ConfigFiles) -> None:
    found = (read_listed(site, path, _PARSER) for path in _skill_files(site, homes, configs))
    skills = [file for file in found if file and has_fields(site, file, "name", "description")]
    for listed, _ in without_shadowed(site, skills):
        if not _is_denied(listed.name, configs):
            listed.hiding = {"permission": {"skill": {listed.name: "deny"}}}
            startup.listing.append(listed)
            add_body(startup, listed)


def _add_agents(site: Site, startup: Startup, homes: list[Path]) -> None:
    """Only subagents are listed for the model; a primary agent is for the user to choose."""
    places = [home / name for home in reversed(homes) for name in ("agent", "agents")]
    paths = [path for place in places for path in site.walk(place) if path.suffix == ".md"]
    agents = [file for path in paths if (file := read_listed(site, path, _PARSER, "agent"))]
    subagents = [file for file in agents if file.front.text("mode") != "primary"]
    for listed, _ in without_shadowed(site, subagents):
        startup.listing.append(listed)
        add_body(startup, listed)


def _is_denied(skill: str, configs: ConfigFiles) -> bool:
    """The last rule that matches wins."""
    permission = None
    for _, config in configs:
        rules = table(config.get("permission")).get("skill")
        if isinstance(rules, str):
            permission = rules  # One word for every skill.
        for pattern, action in table(rules).items():
            if fnmatch(skill, pattern):
                permission = action
    return permission == "deny"


def _skills_invoked_by(entry: Entry) -> list[str]:
    return skills_called(entry, ("skill",)) or skills_typed_or_read(entry)


STARTUP_RULES = StartupRules(
    load=load, markers=(*CONFIG_NAMES, ".opencode"), skills_invoked_by=_skills_invoked_by
)

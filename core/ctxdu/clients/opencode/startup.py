"""What OpenCode loads: its settings, instruction files, skills, agents and MCP servers."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch, fnmatchcase
from functools import partial
from os import environ
from pathlib import Path
from typing import Any

from ctxdu.clients.opencode.discovery import CONFIG_NAMES, opencode_config
from ctxdu.clients.startup.listing import Parser, has_fields, read_all, without_shadowed
from ctxdu.clients.startup.rules import Loaded, Startup, StartupRules, nested_instructions
from ctxdu.clients.startup.servers import Server, launch_of, merged_servers, name_for_model
from ctxdu.clients.startup.site import Site
from ctxdu.io import globs
from ctxdu.io.values import table, text, texts
from ctxdu.model.errors import CtxduError
from ctxdu.pruning.skills import is_skill_file

_INSTRUCTION_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
# A bare value with a colon is taken as text, along with the indented lines below it.
_PARSER = Parser(
    quotes=re.compile(r"""^(?P<key>\w+) *: *(?![ "'])(?P<value>.*:.*(?:\n[ \t]+.*)*)""", re.M)
)
# Each settings file and what it holds. Later ones win.
ConfigFiles = list[tuple[Path, dict[str, Any]]]
_VARIABLE = re.compile(r"\{env:([^{}]+)\}")


def load(site: Site) -> Startup:
    user_home = opencode_config()
    project_homes = [folder / ".opencode" for folder in site.chain]
    configs = _read_configs(site, [user_home, *site.chain, *project_homes])
    startup = Startup()
    for path in _instruction_files(site, configs):
        if content := site.read_once(path):
            startup.instructions.append(Loaded(path=path, text=content))
    startup.on_demand += nested_instructions(site, "AGENTS.md", "CLAUDE.md")
    for _, config in configs:
        startup.model = text(config.get("model")) or startup.model
    _add_servers(startup, configs)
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
        site.lose(
            "not-counted",
            config_file,
            message=f"{address} is fetched at start-up, and is not counted here",
            remedy="Keep a copy in the repository.",
        )
        return []
    matches = [match for folder in site.chain for match in globs.expand_for_agent(pattern, folder)]
    if any(map(site.counts, matches)) and not any(map(site.has, matches)):
        site.lose(
            "broken-import",
            config_file,
            message=f"instructions names no file {pattern}",
            remedy="Correct the path.",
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
            places += globs.expand_for_agent(name, site.folder)
    return [path for place in reversed(places) for path in site.walk(place) if is_skill_file(path)]


def _add_skills(site: Site, startup: Startup, homes: list[Path], configs: ConfigFiles) -> None:
    found = read_all(site, _skill_files(site, homes, configs), _PARSER)
    skills = [listed for listed in found if has_fields(site, listed, "name", "description")]
    for listed in without_shadowed(site, skills):
        if not _is_denied(listed.name, configs):
            listed.hiding = {"permission": {"skill": {listed.name: "deny"}}}
            startup.add_entry(listed)


def _add_agents(site: Site, startup: Startup, homes: list[Path]) -> None:
    """Only subagents are listed for the model; a primary agent is for the user to choose."""
    places = [home / name for home in reversed(homes) for name in ("agent", "agents")]
    paths = [path for place in places for path in site.markdown_in(place)]
    agents = read_all(site, paths, _PARSER, "agent")
    subagents = [listed for listed in agents if listed.front.text("mode") != "primary"]
    for listed in without_shadowed(site, subagents):
        startup.add_entry(listed)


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


def _add_servers(startup: Startup, configs: ConfigFiles) -> None:
    """It sends every schema with every request."""
    switches = [switch for _, config in configs for switch in _switches(config)]
    for name, (path, server) in merged_servers(configs, "mcp").items():
        if server.get("enabled") is False:
            continue
        words = server.get("command")
        command, *arguments = words if words and isinstance(words, list) else [""]
        prefix = f"{name_for_model(name)}_"
        startup.servers[name] = Server(
            name=name,
            path=path,
            launch=launch_of(command, arguments, server.get("environment"), expand=_expand),
            is_remote=server.get("type") == "remote",
            tool_prefix=prefix,
            is_hidden=partial(_is_off, switches, prefix),
            sends_instructions=False,
        )


def _switches(config: Mapping[str, Any]) -> list[tuple[str, bool]]:
    """Each pattern of tool names, and whether it turns them off."""
    tools = table(config.get("tools"))
    permissions = table(config.get("permission"))
    switches = [(pattern, is_on is False) for pattern, is_on in tools.items()]
    return switches + [(pattern, action == "deny") for pattern, action in permissions.items()]


def _is_off(switches: list[tuple[str, bool]], prefix: str, tool: str) -> bool:
    """The last pattern that matches wins."""
    name = prefix + name_for_model(tool)
    matching = (is_off for pattern, is_off in reversed(switches) if fnmatchcase(name, pattern))
    return next(matching, False)


def _expand(word: str) -> str:
    if "{file:" in word:
        raise CtxduError("it uses {file:…}, which ctxdu does not fill in")
    return _VARIABLE.sub(lambda match: environ.get(match[1], ""), word)


STARTUP_RULES = StartupRules(
    load=load,
    version="OpenCode 1.14",
    settings_file="opencode.json",
    has_caps=False,
    markers=(*CONFIG_NAMES, ".opencode"),
    skill_tools=("skill",),
)

"""What pi loads: its instruction files, skills and MCP servers."""

import os
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from ctxdu.clients.pi.discovery import pi_home
from ctxdu.clients.pi.settings import is_trusted
from ctxdu.clients.pi.skills import skill_files
from ctxdu.clients.settings import Settings
from ctxdu.clients.startup.listing import (
    Parser,
    has_fields,
    read_listed,
    starts_with_front_matter,
    without_shadowed,
)
from ctxdu.clients.startup.rules import Listed, Startup, StartupRules, loaded_from
from ctxdu.clients.startup.servers import Deferral, Server, launch_of
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import spelled, table, text
from ctxdu.io.yaml_data import split_front_matter
from ctxdu.model.errors import CtxduError

_INSTRUCTION_NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
_PROMPT_NAMES = ("SYSTEM.md", "APPEND_SYSTEM.md")
_WORK_TREE_LINK = re.compile(r"gitdir: (.+)/\.git/worktrees/")
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)")


def load(site: Site) -> Startup:
    in_project = [site.folder / ".pi"] if is_trusted(site.folder, site.settings) else []
    homes = {home: site.settings(home / "settings.json") for home in (*in_project, pi_home())}
    models = (text(settings.get("defaultModel")) for settings in homes.values())
    startup = Startup(model=next(filter(None, models), ""))
    startup.instructions += loaded_from(site, _instruction_files(site, homes))
    for listed in without_shadowed(site, _skills(site, homes)):
        listed.suffix = f" ({listed.path if site.with_user else site.shown(listed.path)})"
        is_hidden = listed.front.fields.get("disable_model_invocation") is True
        startup.add_entry(listed, is_hidden=is_hidden)
    _add_servers(site, startup, homes)
    return startup


def _instruction_files(site: Site, homes: Collection[Path]) -> Iterator[Path]:
    for name in _PROMPT_NAMES:
        yield from [home / name for home in homes if site.has(home / name)][:1]
    replaced = _replaced_by_work_tree(site)
    for folder in (pi_home(), *reversed(site.folder.parents), site.folder):
        if (path := _instruction_file_in(site, folder)) and path != replaced:
            yield path


def _instruction_file_in(site: Site, folder: Path) -> Path | None:
    return next(filter(site.has, (folder / name for name in _INSTRUCTION_NAMES)), None)


def _replaced_by_work_tree(site: Site) -> Path | None:
    """In a work tree that lies inside its main checkout, that one's copy of the file is skipped."""
    link = _WORK_TREE_LINK.match(site.read(site.root / ".git") or "")
    own = _instruction_file_in(site, site.root)
    return Path(os.path.normpath(site.root / link[1])) / own.name if link and own else None


def _skills(site: Site, homes: dict[Path, Settings]) -> Iterator[Listed]:
    for path in skill_files(site, homes):
        if site.is_claimed(path) or (content := site.read(path)) is None:
            continue
        front = split_front_matter(content, path)
        if path.name != "SKILL.md" and (front.problem or not front.text("description")):
            continue  # A loose file, such as a README, that is not meant as a skill.
        listed = read_listed(site, path, Parser())
        if (
            listed
            and starts_with_front_matter(site, listed)
            and has_fields(site, listed, "description")
        ):
            listed.name = listed.front.text("name") or path.parent.name
            yield listed


def _add_servers(site: Site, startup: Startup, homes: dict[Path, Settings]) -> None:
    configs: dict[str, tuple[Path, Settings]] = {}
    for path in (home / "mcp.json" for home in reversed(homes)):
        for name, value in table(site.settings(path).get("mcpServers")).items():
            config = table(value)
            if name in configs and not config.keys() & {"command", "url", "type"}:
                switches = config.keys() & {"enabled", "exposure", "toolExposure"}
                first_path, earlier = configs[name]
                configs[name] = (first_path, earlier | {key: config[key] for key in switches})
            else:
                configs[name] = (path, config)
    for name, (path, config) in configs.items():
        if config.get("enabled") is not False:
            startup.servers[name] = _server(name, path, config)


def _server(name: str, path: Path, config: Settings) -> Server:
    """Only a tool that is exposed as `direct` is sent. The model looks the others up."""
    sends_some = "direct" in (config.get("exposure"), *table(config.get("toolExposure")).values())
    counted = ("direct",) if sends_some else ("codemode", "codemode-deferred", "deferred")
    values = list(map(spelled, table(config.get("env")).values()))
    return Server(
        name=name,
        path=path,
        launch=launch_of(config, expand=partial(_expand, values)),
        is_remote="url" in config,
        tool_prefix=f"mcp__{name.replace('-', '_')}__",
        deferral=Deferral(is_on=not sends_some, reason="not exposed as direct", lists_names=False),
        is_hidden=lambda tool: _exposure(config, tool) not in counted,
        sends_instructions=False,
    )


def _exposure(config: Settings, tool: str) -> str:
    """A tool's own name wins, then the first pattern that matches."""
    rules = table(config.get("toolExposure"))
    matching = (exposure for pattern, exposure in rules.items() if fnmatchcase(tool, pattern))
    return text(rules.get(tool) or next(matching, config.get("exposure"))) or "codemode"


def _expand(values_of_variables: Collection[str], word: str) -> str:
    if word not in values_of_variables:
        return str(Path.home() / word[2:]) if word.startswith("~/") else word
    if word.startswith("!"):
        raise CtxduError("it takes a variable from a !command, which ctxdu does not run")
    return _VARIABLE.sub(lambda match: os.environ.get(match[1] or match[2], ""), word)


STARTUP_RULES = StartupRules(
    load=load,
    version="pi 1.11",
    settings_file=".pi/settings.json",
    has_caps=False,
    markers=(".pi",),
    is_last_choice=True,
)

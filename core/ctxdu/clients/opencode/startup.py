"""What OpenCode loads: its settings, instruction files, skills, agents and MCP servers."""

import re
from collections.abc import Iterator
from functools import partial
from os import environ
from pathlib import Path

from ctxdu.clients.opencode.discovery import CONFIG_NAMES, opencode_config, store_path
from ctxdu.clients.opencode.listing import add_agents, add_skills, report_address
from ctxdu.clients.opencode.log import is_version_2
from ctxdu.clients.opencode.settings import ConfigFiles, is_denied, needs_version_2, servers_in
from ctxdu.clients.startup.rules import (
    Startup,
    StartupRules,
    loaded_from,
    nested_instructions,
)
from ctxdu.clients.startup.servers import (
    Deferral,
    Server,
    launch_of,
    merged_servers,
    name_for_model,
)
from ctxdu.clients.startup.site import Site
from ctxdu.io import files, globs
from ctxdu.io.values import text, texts
from ctxdu.model.errors import CtxduError, InputError

_INSTRUCTION_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_VARIABLE = re.compile(r"\{env:([^{}]+)\}")


def load(site: Site) -> Startup:
    homes = [opencode_config(), *(folder / ".opencode" for folder in site.chain)]
    configs = _read_configs(site, [homes[0], *site.chain, *homes[1:]])
    is_2 = any(needs_version_2(config) for _, config in configs) or _last_ran_version_2(site)
    startup = Startup()
    usual = _usual_files_of_2(site) if is_2 else _usual_files_of_1(site)
    startup.instructions += loaded_from(site, (*usual, *_configured_files(site, configs)))
    startup.on_demand += nested_instructions(site, *_INSTRUCTION_NAMES[: 1 if is_2 else 2])
    for _, config in configs:
        startup.model = text(config.get("model")) or startup.model
    _add_servers(startup, configs, is_2)
    add_skills(site, startup, homes, configs, is_2)
    add_agents(site, startup, homes, configs, is_2)
    return startup


def _read_configs(site: Site, places: list[Path]) -> ConfigFiles:
    paths = [place / name for place in places for name in CONFIG_NAMES]
    return [(path, config) for path in paths if (config := site.settings(path))]


def _last_ran_version_2(site: Site) -> bool:
    if not site.with_user or not files.is_file(store_path()):
        return False
    from ctxdu.clients.opencode.store import sessions

    try:
        return any(is_version_2(text(row.get("version"))) for row in sessions(store_path())[:1])
    except InputError:
        return False


def _usual_files_of_1(site: Site) -> Iterator[Path]:
    for personal in (opencode_config() / "AGENTS.md", Path.home() / ".claude/CLAUDE.md"):
        if site.has(personal):
            yield personal
            break
    # The first name that is found anywhere wins, and every file of that name is loaded.
    for name in _INSTRUCTION_NAMES:
        if found := [folder / name for folder in site.chain if site.has(folder / name)]:
            yield from found
            break


def _usual_files_of_2(site: Site) -> list[Path]:
    """In the user's home, it looks beyond the repository."""
    top = Path.home() if site.root.is_relative_to(Path.home()) else site.root
    folders = [opencode_config(), *files.down_from(top, site.folder)]
    return [folder / "AGENTS.md" for folder in folders]


def _configured_files(site: Site, configs: ConfigFiles) -> Iterator[Path]:
    for path, config in configs:
        for pattern in texts(config.get("instructions")):
            yield from _files_matching(site, pattern, config_file=path)


def _files_matching(site: Site, pattern: str, config_file: Path) -> list[Path]:
    if "://" in pattern:
        report_address(site, pattern, config_file)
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


def _add_servers(startup: Startup, configs: ConfigFiles, is_2: bool) -> None:
    """Version 1 sends every schema. Version 2 lists tools for code to call, unless told not to."""
    layers = [(path, {"servers": servers_in(config)}) for path, config in configs]
    for name, (path, server) in merged_servers(layers, "servers").items():
        if server.get("enabled") is False or server.get("disabled") is True:
            continue
        words = server.get("command")
        command, *arguments = words if words and isinstance(words, list) else [""]
        usual = {"command": command, "args": arguments, "env": server.get("environment")}
        prefix = f"{name_for_model(name)}_"
        is_for_code = is_2 and server.get("codemode") is not False
        startup.servers[name] = Server(
            name=name,
            path=path,
            launch=launch_of(usual, expand=_expand),
            is_remote=server.get("type") == "remote",
            tool_prefix=prefix,
            deferral=Deferral(is_on=is_for_code, reason="Code Mode" if is_for_code else ""),
            is_hidden=partial(_is_off, configs, prefix),
        )


def _is_off(configs: ConfigFiles, prefix: str, tool: str) -> bool:
    return is_denied(configs, prefix + name_for_model(tool))


def _expand(word: str) -> str:
    if "{file:" in word:
        raise CtxduError("it uses {file:…}, which ctxdu does not fill in")
    return _VARIABLE.sub(lambda match: environ.get(match[1], ""), word)


STARTUP_RULES = StartupRules(
    load=load,
    version="OpenCode 1.19 and 2.2",
    settings_file="opencode.json",
    has_caps=False,
    markers=(*CONFIG_NAMES, ".opencode"),
    skill_tools=("skill",),
)

"""The MCP servers that Claude Code starts, how much of each it sends, and how it logs that."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ctxdu.clients.claude_code.settings import claude_home, settings_for
from ctxdu.clients.events import Record
from ctxdu.clients.settings import Settings
from ctxdu.clients.startup.rules import Startup
from ctxdu.clients.startup.servers import (
    Deferral,
    Server,
    ServerTool,
    ToolList,
    launch_of,
    name_for_model,
)
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import table, tables, text, texts
from ctxdu.model.errors import CtxduError

LONGEST_TEXT = 4096  # Characters: where it cuts each description, and a server's instructions.
AUTO_PERCENT = 10  # Of the window: with ENABLE_TOOL_SEARCH=auto, smaller schemas are loaded.
_AUTO = re.compile(r"auto(?::(\d{1,3}))?")
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]{0,1000}+))?\}")
_DEFERRED = Deferral(is_on=True, exempting_key="anthropic/alwaysLoad")
# A server's instructions stand under "## name", and each of its tools on a line "mcp__name__tool".
_BLOCK_START = re.compile(r"^(?=## |mcp__)", re.M)


class _Configured(NamedTuple):
    path: Path
    config: dict[str, Any]
    plugin_root: Path | None = None


def tool_prefix(server: str) -> str:
    return f"mcp__{name_for_model(server)}__"


def add_servers(
    site: Site, startup: Startup, settings: Settings, plugins: dict[str, Path], window: int
) -> None:
    denied = _denied_tools(site)
    usual = _deferral(settings["env"], denied, window)
    exempt = Deferral(is_on=False, reason="alwaysLoad")
    for name, found in _enabled_servers(site, settings, plugins).items():
        variables = {**settings["env"], "CLAUDE_PROJECT_DIR": str(site.root)}
        if found.plugin_root:
            variables["CLAUDE_PLUGIN_ROOT"] = str(found.plugin_root)
        config = found.config
        expand = partial(_VARIABLE.sub, partial(_value_of, variables))
        startup.servers[name] = Server(
            name=name,
            path=found.path,
            launch=launch_of(config | {"cwd": ""}, expand=expand),  # It has no such setting.
            is_remote="url" in config and config.get("type") != "stdio",
            tool_prefix=tool_prefix(name),
            deferral=exempt if config.get("alwaysLoad") is True else usual,
            is_hidden=partial(_is_denied, denied, name),
            longest_text=LONGEST_TEXT,
        )


def user_state_file(site: Site) -> Path:
    is_moved = site.environment.get("CLAUDE_CONFIG_DIR")
    return (claude_home() if is_moved else Path.home()) / ".claude.json"


def _enabled_servers(
    site: Site, settings: Settings, plugins: dict[str, Path]
) -> dict[str, _Configured]:
    user_file = user_state_file(site)
    user = site.settings(user_file)
    projects = table(user.get("projects"))
    user_per_project = [table(projects.get(str(folder))) for folder in site.chain]

    # Of two servers with one name, the later wins.
    sources = [(user_file, user)]
    for folder in site.chain:
        sources.append((folder / ".mcp.json", site.settings(folder / ".mcp.json")))
    sources += [(user_file, data) for data in user_per_project]
    servers = {
        name: _Configured(path=path, config=table(config))
        for path, data in sources
        for name, config in table(data.get("mcpServers")).items()
    }
    servers |= _plugin_servers(site, plugins)

    disabled: set[str] = set()
    for data in (settings, *user_per_project):
        disabled.update(texts(data.get("disabledMcpjsonServers")))
        disabled.update(texts(data.get("disabledMcpServers")))
    return {name: found for name, found in servers.items() if name not in disabled}


def _plugin_servers(site: Site, plugins: dict[str, Path]) -> dict[str, _Configured]:
    servers = {}
    for plugin, folder in plugins.items():
        for path, data in _plugin_server_lists(site, folder):
            # A plugin may list its servers at the top level.
            for name, config in table(data.get("mcpServers", data)).items():
                found = _Configured(path=path, config=table(config), plugin_root=folder)
                servers[f"plugin:{plugin}:{name}"] = found
    return servers


def _plugin_server_lists(site: Site, folder: Path) -> Iterator[tuple[Path, Settings]]:
    """The usual file, and then what the manifest holds or names."""
    manifest = folder / ".claude-plugin" / "plugin.json"
    given = site.settings(manifest).get("mcpServers")
    for source in (".mcp.json", *(given if isinstance(given, list) else [given])):
        if not isinstance(source, str):
            yield manifest, table(source)
        elif source.endswith(".json"):
            yield folder / source, site.settings(folder / source)


def _denied_tools(site: Site) -> list[str]:
    """From each settings file by itself, since no file can lift another's denial."""
    denied: list[str] = []

    def collect(path: Path) -> Settings:
        denied.extend(texts(table(site.settings(path).get("permissions")).get("deny")))
        return {}

    settings_for((site.root, site.folder), {}, collect)
    return denied


def _is_denied(denied: list[str], server: str, tool: str) -> bool:
    prefix = tool_prefix(server)
    if prefix.removesuffix("__") in denied:
        return True
    return any(fnmatchcase(prefix + name_for_model(tool), rule) for rule in denied)


def _deferral(environment: Mapping[str, Any], denied: list[str], window: int) -> Deferral:
    choice = str(environment.get("ENABLE_TOOL_SEARCH", "")).strip().lower()
    if "ToolSearch" in denied:
        return Deferral(is_on=False, reason="ToolSearch is denied")
    if choice in ("false", "0", "no", "off"):
        return Deferral(is_on=False, reason="ENABLE_TOOL_SEARCH is off")
    if auto := _AUTO.fullmatch(choice):
        percent = int(auto[1] or AUTO_PERCENT)
        threshold = window * percent // 100
        reason = f"tool search starts at {threshold:,} tokens"
        return replace(_DEFERRED, from_tokens=threshold, reason=reason)
    return _DEFERRED


def _value_of(variables: Mapping[str, Any], match: re.Match[str]) -> str:
    name, default = match.groups()
    value = variables.get(name, default)
    if value is None:
        raise CtxduError(f"it needs the variable {name}, which is not set")
    return str(value)


def tools_sent_for_server(
    server: str, tool_lists: Sequence[str], snapshot: Record
) -> ToolList | None:
    """Deferred tools are logged by name. Only a snapshot of the prompt holds schemas."""
    prefix = tool_prefix(server)
    tools = {}
    instructions = ""
    for tool_list in tool_lists:
        for block in _BLOCK_START.split(tool_list):
            first_line, _, rest = block.partition("\n")
            if first_line.startswith(prefix):
                name = first_line.removeprefix(prefix)
                tools[name] = ServerTool(name=name)
            elif first_line == f"## {server}":
                instructions = rest.strip()
    for tool in tables(snapshot.get("tools")):
        if text(tool.get("name")).startswith(prefix):
            name = tool["name"].removeprefix(prefix)
            schema = table(tool.get("input_schema") or tool.get("schema"))
            tools[name] = ServerTool(
                name=name,
                description=text(tool.get("description")),
                schema=table(schema.get("input_schema")) or schema,
            )
    if not tools and not instructions:
        return None
    # Instructions without any tool may mean that the tools were sent but not logged.
    return ToolList(tools=tuple(tools.values()), instructions=instructions, is_whole=bool(tools))

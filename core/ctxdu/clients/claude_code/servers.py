"""The MCP servers that Claude Code starts."""

from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.home import claude_home
from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import table, texts


def add_servers(
    site: Site, startup: Startup, settings: dict[str, Any], plugins: dict[str, Path]
) -> None:
    startup.servers = _configured_servers(site, settings) | _plugin_servers(site, plugins)


def _configured_servers(site: Site, settings: dict[str, Any]) -> dict[str, Path]:
    """The servers in the user's .claude.json and the project's .mcp.json, less the disabled."""
    is_moved = site.environment.get("CLAUDE_CONFIG_DIR")
    user_file = (claude_home() if is_moved else Path.home()) / ".claude.json"
    user = site.settings(user_file)
    projects = table(user.get("projects"))
    user_per_project = [table(projects.get(str(folder))) for folder in site.chain]

    disabled: set[str] = set()
    for data in (settings, *user_per_project):
        disabled.update(texts(data.get("disabledMcpjsonServers")))
        disabled.update(texts(data.get("disabledMcpServers")))

    sources = [(user_file, data) for data in (user, *user_per_project)]
    for folder in site.chain:
        sources.append((folder / ".mcp.json", site.settings(folder / ".mcp.json")))
    return {
        name: path
        for path, data in sources
        for name in table(data.get("mcpServers"))
        if name not in disabled
    }


def _plugin_servers(site: Site, plugins: dict[str, Path]) -> dict[str, Path]:
    servers = {}
    for plugin, folder in plugins.items():
        path = folder / ".mcp.json"
        data = site.settings(path)
        # A plugin may list its servers at the top level.
        for name in table(data.get("mcpServers", data)):
            servers[f"plugin:{plugin}:{name}"] = path
    return servers

"""The MCP servers that Codex starts."""

from ctxdu.clients.codex.home import codex_home
from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import table


def add_servers(site: Site, startup: Startup) -> None:
    homes = [codex_home(), *(folder / ".codex" for folder in site.chain)]
    for home in dict.fromkeys(homes):
        path = home / "config.toml"
        for name, server in table(site.settings(path).get("mcp_servers")).items():
            if table(server).get("enabled", True):
                startup.servers[name] = path

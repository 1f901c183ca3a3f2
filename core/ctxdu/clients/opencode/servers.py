"""The MCP servers that OpenCode starts."""

from pathlib import Path
from typing import Any

from ctxdu.clients.startup.loaded import Startup
from ctxdu.io.values import table


def add_servers(startup: Startup, configs: list[tuple[Path, dict[str, Any]]]) -> None:
    for path, config in configs:
        for name, server in table(config.get("mcp")).items():
            if table(server).get("enabled") is False:
                startup.servers.pop(name, None)
            else:
                startup.servers[name] = path

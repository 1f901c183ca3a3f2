"""The MCP servers that OpenCode starts. It sends every schema with every request."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import partial
from os import environ
from pathlib import Path
from typing import Any

from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.servers import Launch, Server, name_for_model, variables_in, words_in
from ctxdu.io.values import table
from ctxdu.model.errors import CtxduError

_VARIABLE = re.compile(r"\{env:([^{}]+)\}")


def add_servers(startup: Startup, configs: list[tuple[Path, dict[str, Any]]]) -> None:
    servers: dict[str, dict[str, Any]] = {}
    paths: dict[str, Path] = {}
    switches: list[tuple[str, bool]] = []
    for path, config in configs:
        switches += _switches(config)
        for name, server in table(config.get("mcp")).items():
            servers[name] = servers.get(name, {}) | table(server)
            paths[name] = path
    for name, server in servers.items():
        if server.get("enabled") is not False:
            prefix = f"{name_for_model(name)}_"
            startup.servers[name] = Server(
                name=name,
                path=paths[name],
                launch=_launch(server),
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


def _launch(server: Mapping[str, Any]) -> Launch | None:
    words = words_in(server.get("command"))
    if not words:
        return None
    return Launch(words=words, environment=variables_in(server.get("environment")), expand=_expand)


def _expand(word: str) -> str:
    if "{file:" in word:
        raise CtxduError("it uses {file:…}, which ctxdu does not fill in")
    return _VARIABLE.sub(lambda match: environ.get(match[1], ""), word)

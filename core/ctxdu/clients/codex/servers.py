"""The MCP servers that Codex starts, and how much of each it sends."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from ctxdu.clients.codex.home import config_files
from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.servers import (
    Deferral,
    Launch,
    Server,
    command_words,
    is_filtered_out,
    name_for_model,
    variables_in,
)
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import table, text, texts

FIRST_WITH_SEARCH = (5, 4)  # The first version of GPT that can search for tools.
_GPT_VERSION = re.compile(r"gpt-(\d{1,3})(?:\.(\d{1,3}))?")


def add_servers(site: Site, startup: Startup) -> None:
    configs: dict[str, dict[str, Any]] = {}
    paths: dict[str, Path] = {}
    for path in config_files(site.chain):
        for name, config in table(site.settings(path).get("mcp_servers")).items():
            configs[name] = configs.get(name, {}) | table(config)
            paths[name] = path
    for name, config in configs.items():
        if config.get("enabled", True):
            startup.servers[name] = Server(
                name=name,
                path=paths[name],
                launch=_launch(config),
                is_remote="url" in config,
                tool_prefix=f"mcp__{name_for_model(name)}__",
                deferral=_deferral(startup.model),
                is_hidden=partial(is_filtered_out, config, "enabled_tools", "disabled_tools"),
            )


def _deferral(model: str) -> Deferral:
    """With no model named, it is the default one, which can search."""
    version = _GPT_VERSION.search(model)
    is_recent = version and (int(version[1]), int(version[2] or 0)) >= FIRST_WITH_SEARCH
    if is_recent or not model:
        return Deferral(is_on=True, lists_names=False)
    return Deferral(is_on=False, reason=f"{model} is assumed to have no tool search")


def _launch(config: dict[str, Any]) -> Launch | None:
    words = command_words(config)
    if not words:
        return None
    return Launch(
        words=words,
        environment=variables_in(config.get("env")),
        folder=text(config.get("cwd")),
        inherited=tuple(texts(config.get("env_vars"))),
    )

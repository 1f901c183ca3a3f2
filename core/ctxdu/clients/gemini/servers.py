"""The MCP servers that Gemini CLI starts. It sends every schema with every request."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ctxdu.clients.gemini.extensions import MANIFEST, Extension
from ctxdu.clients.settings import Settings, layered
from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.servers import (
    Launch,
    Server,
    command_words,
    is_filtered_out,
    name_for_model,
    variables_in,
)
from ctxdu.io.values import table, text, texts

_VARIABLE = re.compile(r"\$(\w+)|\$\{([^}$]+?)(?::-([^}]{0,1000}+))?\}")


def add_servers(
    startup: Startup, layers: dict[Path, Settings], extensions: Sequence[Extension]
) -> None:
    """A server in the settings replaces an extension's server of the same name."""
    rules = table(layered(layers, layers.__getitem__).get("mcp"))
    allowed = texts(rules.get("allowed"))
    excluded = texts(rules.get("excluded"))
    manifests = {extension.folder / MANIFEST: extension.manifest for extension in extensions}
    for path, settings in (manifests | layers).items():
        for name, config in table(settings.get("mcpServers")).items():
            if name not in excluded and (name in allowed or not allowed):
                startup.servers[name] = _server(name, table(config), path)


def _server(name: str, config: Settings, path: Path) -> Server:
    launch = None
    if words := command_words(config):
        launch = Launch(
            words=words,
            environment=variables_in(config.get("env")),
            folder=text(config.get("cwd")),
            expand=partial(_VARIABLE.sub, partial(_value_of, path)),
        )
    return Server(
        name=name,
        path=path,
        launch=launch,
        is_remote="url" in config or "httpUrl" in config,
        tool_prefix=f"mcp_{name_for_model(name)}_",
        is_hidden=partial(is_filtered_out, config, "includeTools", "excludeTools"),
    )


def _value_of(path: Path, match: re.Match[str]) -> str:
    """A variable that is not set, and has no default, stays as it is written."""
    bare, braced, default = match.groups()
    variables = dict(os.environ)
    if path.name == MANIFEST:
        variables |= {"extensionPath": str(path.parent), "/": os.sep, "pathSeparator": os.sep}
    return variables.get(bare or braced, match[0] if default is None else default)

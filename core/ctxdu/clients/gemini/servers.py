"""The MCP servers that Gemini CLI starts."""

from collections.abc import Sequence
from functools import partial
from os.path import expandvars
from pathlib import Path

from ctxdu.clients.gemini.extensions import MANIFEST, Extension
from ctxdu.clients.settings import Settings, layered
from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.servers import (
    Launch,
    Server,
    command_words,
    name_for_model,
    variables_in,
)
from ctxdu.io.values import table, text, texts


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
                startup.servers[name] = _server(name, path, table(config))


def _server(name: str, path: Path, config: Settings) -> Server:
    launch = Launch(
        words=command_words(config),
        environment=variables_in(config.get("env")),
        folder=text(config.get("cwd")),
        expand=partial(_expand, path.parent),
    )
    return Server(
        name=name,
        path=path,
        launch=launch if launch.words else None,
        is_remote="url" in config or "httpUrl" in config,
        tool_prefix=f"mcp_{name_for_model(name)}_",
        is_hidden=partial(_is_hidden, config),
    )


def _is_hidden(config: Settings, tool: str) -> bool:
    is_included = "includeTools" not in config or tool in texts(config["includeTools"])
    return not is_included or tool in texts(config.get("excludeTools"))


def _expand(folder: Path, word: str) -> str:
    return expandvars(word.replace("${extensionPath}", str(folder)).replace("${/}", "/"))

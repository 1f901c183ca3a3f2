"""The MCP servers that Gemini CLI starts."""

from collections.abc import Sequence
from pathlib import Path

from ctxdu.clients.gemini.extensions import MANIFEST, Extension
from ctxdu.clients.settings import Settings, layered
from ctxdu.clients.startup.loaded import Startup
from ctxdu.io.values import table, texts


def add_servers(
    startup: Startup, layers: dict[Path, Settings], extensions: Sequence[Extension]
) -> None:
    """A server in the settings replaces an extension's server of the same name."""
    rules = table(layered(layers, layers.__getitem__).get("mcp"))
    allowed = texts(rules.get("allowed"))
    excluded = texts(rules.get("excluded"))
    manifests = {extension.folder / MANIFEST: extension.manifest for extension in extensions}
    for path, settings in (manifests | layers).items():
        for name in table(settings.get("mcpServers")):
            if name not in excluded and (name in allowed or not allowed):
                startup.servers[name] = path

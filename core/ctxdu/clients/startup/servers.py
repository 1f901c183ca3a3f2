"""An MCP server, and how a client treats it, in terms that no client owns."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ctxdu.io.secrets import masked
from ctxdu.io.values import spelled, table, text, texts

# Chosen: enough to notice a change, and too few to recover a password among the arguments.
_FINGERPRINT_DIGITS = 4


@dataclass(frozen=True, kw_only=True)
class ServerTool:
    name: str
    description: str = ""
    schema: dict[str, Any] | None = None
    """None where only the name is known."""
    meta: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ToolList:
    """What a server offers."""

    tools: tuple[ServerTool, ...]
    instructions: str = ""
    fingerprint: str = ""
    """Of the command that gave this list, if that is known."""
    is_whole: bool = True


@dataclass(frozen=True, kw_only=True, repr=False)  # It may hold secrets.
class Launch:
    """How the client starts a server, as the settings spell it."""

    words: tuple[str, ...]
    environment: Mapping[str, str]
    folder: str = ""
    expand: Callable[[str], str] = str
    """Fills in the variables in any of the above."""
    inherited: tuple[str, ...] | None = None
    """The user's variables that it gets besides basic ones such as PATH. None for all."""

    @property
    def fingerprint(self) -> str:
        # It is saved in a file that may be shared, so it must not depend on a secret.
        command = json.dumps([masked(word) for word in self.words])
        return hashlib.sha256(command.encode()).hexdigest()[:_FINGERPRINT_DIGITS]


@dataclass(frozen=True, kw_only=True)
class Deferral:
    """Whether a client keeps a server's schemas back until the model searches for them."""

    is_on: bool
    reason: str = ""
    from_tokens: int = 0
    """It applies only once the schemas of all such servers reach this size."""
    lists_names: bool = True
    """The names of deferred tools are sent all the same."""
    exempting_key: str = ""
    """A tool with this key in its `_meta` is never deferred."""


@dataclass(frozen=True, kw_only=True)
class Server:
    name: str
    path: Path
    """The file that configures it."""
    launch: Launch | None
    """None if it has no command."""
    is_remote: bool
    tool_prefix: str
    """What the client puts before the name of each tool."""
    deferral: Deferral = Deferral(is_on=False)
    is_hidden: Callable[[str], bool] = lambda tool: False
    """Whether the settings deny or disable the tool of this name."""
    longest_text: int | None = None
    """The characters at which a description, or the instructions, are cut."""
    sends_instructions: bool = True


def name_for_model(name: str) -> str:
    """Providers allow only these characters in the name of a tool."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def launch_of(config: Mapping[str, Any], **details: Any) -> Launch | None:
    """From the usual keys, and further fields of `Launch`. None if there is no command."""
    if not (command := text(config.get("command"))):
        return None
    arguments = config.get("args")
    return Launch(
        words=(command, *map(spelled, arguments if isinstance(arguments, list) else [])),
        environment={name: spelled(value) for name, value in table(config.get("env")).items()},
        folder=text(config.get("cwd")),
        **details,
    )


def merged_servers(
    layers: Iterable[tuple[Path, dict[str, Any]]], key: str
) -> dict[str, tuple[Path, dict[str, Any]]]:
    """For a client whose later settings add to a server's earlier ones. Each with its last file."""
    servers: dict[str, tuple[Path, dict[str, Any]]] = {}
    for path, settings in layers:
        for name, config in table(settings.get(key)).items():
            _, earlier = servers.get(name, (path, {}))
            servers[name] = (path, earlier | table(config))
    return servers


def is_filtered_out(config: Mapping[str, Any], only_key: str, never_key: str, tool: str) -> bool:
    """For a client with one setting that lists the only tools to use, and one for those not to."""
    if only_key in config and tool not in texts(config[only_key]):
        return True
    return tool in texts(config.get(never_key))

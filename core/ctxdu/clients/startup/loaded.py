"""What a client loads before the first prompt, in terms that no client owns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ctxdu.clients.startup.servers import Server
from ctxdu.model.review import AssumedModel

ListedKind = Literal["skill", "command", "agent"]


@dataclass(frozen=True, kw_only=True)
class Loaded:
    """A file, or the part of it that the client takes."""

    path: Path
    text: str
    first_line: int = 1
    note: str = ""
    strips_comments: bool = False


@dataclass(kw_only=True)
class Listed:
    """A skill, command or agent in the listing."""

    name: str
    kind: ListedKind
    path: Path
    description: str
    body: str
    suffix: str = ""
    """What the client writes after the description, such as an agent's tools."""
    note: str = ""
    hiding: dict[str, Any] = field(default_factory=dict)
    """The settings that would take it out of the listing, if there are any."""

    @property
    def entry(self) -> str:
        """Its line in the listing."""
        if self.description:
            return f"- {self.name}: {self.description}{self.suffix}"
        return f"- {self.name}{self.suffix}"


@dataclass(kw_only=True)
class Startup:
    """All that one client loads in one folder."""

    rules: str
    """The client and version that the loading rules describe."""
    settings_file: str
    hiding_file: str = ""
    """Where a listed skill's `hiding` goes, if the client ignores it in `settings_file`."""
    """Where a remedy that is a setting belongs."""
    has_caps: bool = True
    """Whether the client has limits of its own on what it loads."""
    model: str = ""
    assumed: AssumedModel | None = None
    instructions: list[Loaded] = field(default_factory=list)
    memory: list[Loaded] = field(default_factory=list)
    listing: list[Listed] = field(default_factory=list)
    servers: dict[str, Server] = field(default_factory=dict)
    """The enabled MCP servers, by name."""
    on_demand: list[Loaded] = field(default_factory=list)

"""What a client loads before the first prompt, in terms that no client owns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Loaded:
    """A file, or the part of it that the client takes."""

    path: Path
    text: str
    first_line: int = 1
    note: str = ""
    strips_comments: bool = False


@dataclass
class Listed:
    """A skill, command or agent in the listing."""

    name: str
    kind: str
    path: Path
    description: str
    body: str
    suffix: str = ""
    note: str = ""
    hiding: dict[str, Any] = field(default_factory=dict)
    """The settings that would take it out of the listing, if there are any."""

    @property
    def entry(self) -> str:
        return (
            f"- {self.name}" + (f": {self.description}" if self.description else "") + self.suffix
        )


@dataclass
class Startup:
    rules: str
    settings_file: str
    has_caps: bool = True
    model: str = ""
    instructions: list[Loaded] = field(default_factory=list)
    memory: list[Loaded] = field(default_factory=list)
    listing: list[Listed] = field(default_factory=list)
    servers: dict[str, Path] = field(default_factory=dict)
    """Each MCP server's name and the file that configures it. Nothing else of it is kept."""
    on_demand: list[Loaded] = field(default_factory=list)

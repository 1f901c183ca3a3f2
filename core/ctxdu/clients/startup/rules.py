"""A client's start-up rules, and what they find, in terms that no client owns."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from ctxdu.clients.events import Entry, Record
from ctxdu.clients.startup.servers import Server, ToolList
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import table, text
from ctxdu.io.yaml_data import FrontMatter
from ctxdu.model.review import AssumedModel

ListedKind = Literal["skill", "command", "agent"]
_SKILL_PATH = re.compile(r"(?<![\w.-])([\w.-]++)[/\\]++SKILL\.md")
_TYPED_NAME = re.compile(r"(?:^/|\$)([\w:.-]+)")  # /name at the start, or $name anywhere
_NAMING_ARGUMENTS = ("skill", "name", "id", "command")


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
    front: FrontMatter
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

    model: str = ""
    assumed: AssumedModel | None = None
    hiding_file: str = ""
    """Where a listed skill's `hiding` goes, if the client ignores it in the usual settings."""
    instructions: list[Loaded] = field(default_factory=list)
    memory: list[Loaded] = field(default_factory=list)
    listing: list[Listed] = field(default_factory=list)
    servers: dict[str, Server] = field(default_factory=dict)
    """The enabled MCP servers, by name."""
    on_demand: list[Loaded] = field(default_factory=list)
    overflowing: list[Listed] = field(default_factory=list)
    """The entries that together exceed the listing's budget, as they were before it was applied."""
    shrink: Callable[[list[Listed]], object] = lambda listing: None
    """Applies that budget to a listing, in place."""

    def add_entry(self, listed: Listed, *, is_hidden: bool = False) -> None:
        """The body loads only on demand, whether or not its entry is in the listing."""
        when = "hidden from the listing" if is_hidden else "when invoked"
        note = f"{listed.kind} {listed.name}, {when}"
        self.on_demand.append(Loaded(path=listed.path, text=listed.front.body, note=note))
        if not is_hidden:
            self.listing.append(listed)

    def listing_without(self, gone: Collection[Path]) -> list[Listed]:
        """In a listing that is over its budget, taking one skill out makes room for the others."""
        shrunk = [replace(listed) for listed in self.overflowing if listed.path not in gone]
        self.shrink(shrunk)
        passed = {*gone, *(listed.path for listed in self.overflowing)}
        return shrunk + [listed for listed in self.listing if listed.path not in passed]


@dataclass(frozen=True, kw_only=True)
class StartupRules:
    load: Callable[[Site], Startup]
    """Works out what the client would load in a folder."""
    version: str
    """The client and version that these rules describe."""
    settings_file: str
    """Where a remedy that is a setting belongs."""
    has_caps: bool = True
    """Whether the client has limits of its own on what it loads."""
    markers: tuple[str, ...]
    """Names of the files and folders which show that the client is used in a folder."""
    is_last_choice: bool = False
    """Reviewed unasked only where no other client has files, so that existing checks stay put."""
    usual_model: str = ""
    """The family of models to count for when the settings name no version. Empty for any."""
    managed_folder: Callable[[], Path] | None = None
    """Where an administrator puts files that apply to every user."""
    skill_tools: tuple[str, ...] = ()
    """The tools through which the agent asks for a skill, in lower case."""
    tools_sent_for_server: Callable[[str, Sequence[str], Record], ToolList | None] | None = None
    """Picks an MCP server's part out of a transcript's tool lists and prompt, if logged."""

    def skills_invoked_by(self, entry: Entry) -> list[str]:
        """Those that the user named, the agent asked for, or whose body was loaded or opened."""
        tool = entry.tool if entry.kind == "call" else None
        if tool and tool.name.lower() in self.skill_tools:
            commands = [text(table(tool.arguments).get(key)) for key in _NAMING_ARGUMENTS]
            if any(commands):
                return [command.lstrip("/").partition(" ")[0] for command in commands if command]
        if entry.invoked_skill:
            return [entry.invoked_skill]
        if entry.kind == "request":
            return _TYPED_NAME.findall(entry.typed or entry.text)
        if tool and tool.action in ("read", "run"):
            return _SKILL_PATH.findall(entry.text)
        return []


def loaded_from(site: Site, paths: Iterable[Path], note: str = "") -> Iterator[Loaded]:
    """The files that hold text, and were not read before."""
    for path in paths:
        if content := site.read_once(path):
            yield Loaded(path=path, text=content, note=note)


def nested_instructions(site: Site, *names: str) -> Iterator[Loaded]:
    """Instruction files in subfolders, which a client loads once it works there."""
    return loaded_from(site, site.below(*names), "when a file there is read")

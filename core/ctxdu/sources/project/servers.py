"""MCP servers as items: one for each server, and one for each of its tools.

A server's own item holds its instructions and the names of its deferred tools.
"""

import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ctxdu.clients.startup.servers import Server, ServerTool, ToolList, name_for_model
from ctxdu.clients.startup.site import Site
from ctxdu.model.amounts import counted
from ctxdu.model.context import Item, Renditions, Tokenizer
from ctxdu.model.errors import InputError
from ctxdu.pruning.ids import Ids
from ctxdu.sources.project.history import History
from ctxdu.sources.project.items import placed, quick_count
from ctxdu.sources.project.saved_tools import parse_tool_list, saved_path


@dataclass(frozen=True, kw_only=True)
class _KnownTools:
    offered: ToolList
    source: str
    """Where the list is from, in words for the user."""
    is_stale: bool = False


@dataclass(kw_only=True)
class SizedServers:
    items: list[Item] = field(default_factory=list)
    on_demand: list[Item] = field(default_factory=list)
    unsized: list[str] = field(default_factory=list)
    deferred: list[str] = field(default_factory=list)
    """Those of `unsized` whose schemas the client keeps back, however small they are."""
    warnings: list[str] = field(default_factory=list)
    owners: dict[str, str] = field(default_factory=dict)
    """By the id of each loaded tool, the id of its server."""

    def spoiled(self, renditions: Renditions) -> dict[str, str]:
        """To drop a server is to drop its tools."""
        return {
            tool: "its server is dropped"
            for tool, server in self.owners.items()
            if renditions.get(tool) and not renditions.get(server)
        }


def size_servers(
    site: Site, servers: Iterable[Server], history: History, tokenizer: Tokenizer
) -> SizedServers:
    found = [(server, _known_tools(site, server, history)) for server in servers]
    deferrable_tokens = sum(
        quick_count(_definition(server, tool), tokenizer)
        for server, known in found
        if known and server.deferral.from_tokens
        for tool in known.offered.tools
        if not server.is_hidden(tool.name)
    )
    builder = _ServerItems(site, tokenizer, deferrable_tokens)
    for server, known in found:
        if known:
            builder.add(server, known)
        else:
            builder.add_unknown(server)
    return builder.sized


class _ServerItems:
    def __init__(self, site: Site, tokenizer: Tokenizer, deferrable_tokens: int) -> None:
        self.sized = SizedServers()
        self._site = site
        self._tokenizer = tokenizer
        self._deferrable_tokens = deferrable_tokens
        self._ids = Ids("tools")
        self._on_demand_ids = Ids("on_demand/tools")

    def add_unknown(self, server: Server) -> None:
        self._add_server(server, "", [self._note_unsized(server, "not counted")])

    def add(self, server: Server, known: _KnownTools) -> None:
        offered = known.offered
        visible = [tool for tool in offered.tools if not server.is_hidden(tool.name)]
        deferred = [tool for tool in visible if self._is_deferred(server, tool)]
        loaded = [tool for tool in visible if not self._is_deferred(server, tool)]
        instructions = offered.instructions if server.sends_instructions else ""

        notes = []
        if not offered.is_whole:
            notes.append(self._note_unsized(server, "not all tools counted"))
        elif any(tool.schema is None for tool in loaded):
            notes.append(self._note_unsized(server, "schemas not counted"))
        if known.is_stale:
            notes.append(self._note_stale(server, known))
        notes.append(_tally(len(loaded), len(deferred), len(offered.tools) - len(visible)))
        notes.append(server.deferral.reason)
        notes.append(_note_on_cut(server, instructions, "instructions"))
        notes.append(f"from {known.source}")

        lines = []
        if server.deferral.lists_names:
            lines = [_full_name(server, tool) for tool in deferred]
        # An item with no text cannot be dropped, so a server with loaded tools keeps its heading.
        if instructions or (loaded and not lines):
            lines += [f"## {server.name}", instructions[: server.longest_text]]
        server_id = self._add_server(server, "\n".join(lines).strip(), notes)

        for tool in loaded:
            item = self._tool_item(server, tool, self._ids, "loaded")
            self.sized.items.append(item)
            self.sized.owners[item.id] = server_id
        for tool in deferred:
            item = self._tool_item(server, tool, self._on_demand_ids, "deferred")
            size = None if tool.schema is None else quick_count(item.text, self._tokenizer)
            self.sized.on_demand.append(replace(item, size=size))

    def _is_deferred(self, server: Server, tool: ServerTool) -> bool:
        deferral = server.deferral
        if not deferral.is_on or tool.meta.get(deferral.exempting_key) is True:
            return False
        # A transcript shows a name without a schema only if the tool was deferred.
        return tool.schema is None or self._deferrable_tokens >= deferral.from_tokens

    def _note_unsized(self, server: Server, what: str) -> str:
        remedy = how_to_size(self._site, server)
        label = f"MCP server {server.name} ({remedy})"
        self.sized.unsized.append(label)
        deferral = server.deferral
        if deferral.is_on and self._deferrable_tokens >= deferral.from_tokens:
            self.sized.deferred.append(label)
        return f"{what}: {remedy}"

    def _note_stale(self, server: Server, known: _KnownTools) -> str:
        remedy = how_to_size(self._site, server)
        self.sized.warnings.append(
            f"the command of {server.name} has changed since {known.source} was saved; {remedy}"
        )
        return "out of date: its command has changed"

    def _add_server(self, server: Server, text: str, notes: list[str]) -> str:
        item = Item(id=self._ids.next(server.name), label=server.name, text=text)
        self.sized.items.append(self._placed(item, server, notes))
        return item.id

    def _tool_item(self, server: Server, tool: ServerTool, ids: Ids, state: str) -> Item:
        item = Item(
            id=ids.next(f"{server.name}/{tool.name}"),
            label=f"{server.name} › {tool.name}",
            text=_definition(server, tool),
        )
        notes = [state, _note_on_cut(server, tool.description, "description")]
        if tool.schema is None:
            notes.append("schema unknown")
        return self._placed(item, server, notes)

    def _placed(self, item: Item, server: Server, notes: list[str]) -> Item:
        item = placed(item, self._site, server.path, notes=notes)
        # Each provider lays out a schema in its own way, which it does not publish.
        return replace(item, basis="estimated", facets={**item.facets, "server": server.name})


def _full_name(server: Server, tool: ServerTool) -> str:
    return server.tool_prefix + name_for_model(tool.name)


def _definition(server: Server, tool: ServerTool) -> str:
    if tool.schema is None:
        return _full_name(server, tool)
    definition = {
        "name": _full_name(server, tool),
        "description": tool.description[: server.longest_text],
        "input_schema": tool.schema,
    }
    return json.dumps(definition, ensure_ascii=False, separators=(",", ":"))


def _note_on_cut(server: Server, text: str, what: str) -> str:
    if server.longest_text and len(text) > server.longest_text:
        return f"{what} cut at {server.longest_text:,} characters"
    return ""


def _tally(loaded: int, deferred: int, hidden: int) -> str:
    amounts = {"loaded": loaded, "deferred": deferred, "turned off": hidden}
    parts = [f"{counted(amount, 'tool')} {state}" for state, amount in amounts.items() if amount]
    return ", ".join(parts) or "no tools"


def _known_tools(site: Site, server: Server, history: History) -> _KnownTools | None:
    """The saved list nearest to the folder, or else a transcript's. No server is started."""
    for folder in reversed(site.chain):
        path = saved_path(folder, server.name)
        if (content := site.read(path)) is None:
            continue
        try:
            offered = parse_tool_list(content, path)
        except InputError as error:
            site.unreadable(path, error.cause)
            break
        current = server.launch.fingerprint if server.launch else ""
        is_stale = offered.fingerprint not in ("", current)
        return _KnownTools(offered=offered, source=site.shown(path), is_stale=is_stale)
    sent = history.servers.get(server.name)
    return _KnownTools(offered=sent, source="a recent transcript") if sent else None


def how_to_size(site: Site, server: Server) -> str:
    if server.is_remote or server.launch is None:
        return f"save its tools/list reply as {site.shown(saved_path(site.root, server.name))}"
    return f"run `ctxdu probe {shlex.quote(server.name)}`"

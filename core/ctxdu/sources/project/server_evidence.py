"""The best that is known of what an MCP server offers. Nothing here starts one."""

import shlex
from dataclasses import dataclass

from ctxdu.clients.startup.servers import Server, ToolList
from ctxdu.clients.startup.site import Site
from ctxdu.model.errors import InputError
from ctxdu.sources.project.history import History
from ctxdu.sources.project.saved_tools import parse_tool_list, saved_path


@dataclass(frozen=True, kw_only=True)
class KnownTools:
    offered: ToolList
    source: str
    """Where the list is from, in words for the user."""
    is_stale: bool = False


def known_tools(site: Site, server: Server, history: History) -> KnownTools | None:
    if saved := _saved(site, server):
        return saved
    if sent := history.servers.get(server.name):
        return KnownTools(offered=sent, source="a recent transcript")
    return None


def how_to_size(site: Site, server: Server) -> str:
    if server.is_remote or server.launch is None:
        return f"save its tools/list reply as {site.shown(saved_path(site.root, server.name))}"
    return f"run `ctxdu probe {shlex.quote(server.name)}`"


def _saved(site: Site, server: Server) -> KnownTools | None:
    """The list nearest to the folder under review."""
    for folder in reversed(site.chain):
        path = saved_path(folder, server.name)
        content = site.read(path)
        if content is None:
            continue
        try:
            offered = parse_tool_list(content, path)
        except InputError as error:
            site.unreadable(path, error.cause)
            return None
        current = server.launch.fingerprint if server.launch else ""
        is_stale = offered.fingerprint not in ("", current)
        return KnownTools(offered=offered, source=site.shown(path), is_stale=is_stale)
    return None

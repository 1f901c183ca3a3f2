"""MCP servers, as items."""

from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.startup.site import Site
from ctxdu.items.ids import Ids
from ctxdu.model import Item
from ctxdu.sources.project.history import History
from ctxdu.sources.project.items import placed


def server_items(site: Site, servers: dict[str, Path], history: History) -> Iterator[Item]:
    ids = Ids("tools")
    for name, path in servers.items():
        sent = history.server_texts.get(name, "")
        if sent:
            note = "size from the latest transcript"
        else:
            note = "not counted: no transcript shows its size"
        item = Item(id=ids.next(name), label=name, text=sent, basis="estimated")
        yield placed(item, site, path, notes=[note])

"""A server's saved `tools/list` reply: where it is kept, and the forms that it may have."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ctxdu.clients.startup.servers import ServerTool, ToolList
from ctxdu.io.parsing import json_documents, unfenced
from ctxdu.io.values import table, tables, text
from ctxdu.model.errors import InputError

FINGERPRINT_KEY = "commandFingerprint"
# What an HTTP server puts around its replies.
_EVENT_FRAMING = re.compile(r"^(?:data:|(?:event|id|retry|):.*)", re.M)


def saved_path(folder: Path, server: str) -> Path:
    """A server's name can hold anything, so it is escaped as in a URL."""
    return folder / ".ctxdu" / "mcp" / f"{quote(server, safe='', errors='replace')}.json"


def parse_tool_list(content: str, path: Path) -> ToolList:
    """Takes replies or their results, one or several, in an array or one after another."""
    replies = json_documents(_EVENT_FRAMING.sub("", unfenced(content)), path)
    results = [result for value in replies for result in _results(value)]
    pages = [result for result in results if isinstance(result.get("tools"), list)]
    if not pages:
        raise InputError(path, 'expected a tools/list reply, such as {"tools": [...]}')
    tools = {}
    for page in pages:
        for tool in page["tools"]:
            if not text(table(tool).get("name")):
                raise InputError(path, "one of its tools has no name")
            tools[tool["name"]] = _tool(tool)
    return ToolList(
        tools=tuple(tools.values()),
        instructions=_first_text(results, "instructions"),
        fingerprint=_first_text(results, FINGERPRINT_KEY),
        is_whole=not all(page.get("nextCursor") or page.get("next_cursor") for page in pages),
    )


def _results(value: Any) -> list[dict[str, Any]]:
    members = tables(value) if isinstance(value, list) else [table(value)]
    if members and all("name" in member and "tools" not in member for member in members):
        return [{"tools": members}]
    return [table(member.get("result", member)) for member in members]


def _tool(tool: dict[str, Any]) -> ServerTool:
    return ServerTool(
        name=tool["name"],
        description=text(tool.get("description")),
        schema=table(tool.get("inputSchema") or tool.get("input_schema")),
        meta=table(tool.get("_meta")),
    )


def _first_text(results: list[dict[str, Any]], key: str) -> str:
    return next(filter(None, (text(result.get(key)) for result in results)), "")

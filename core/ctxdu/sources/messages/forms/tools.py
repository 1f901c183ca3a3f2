"""Tool definitions, in each provider's shape."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.places import Place, compact

_GEMINI_LISTS = ("functionDeclarations", "function_declarations")


def read_tools(found: Collector, tools: Any, at: Place) -> None:
    for tool, place in found.entries(tools, at):
        key = next((key for key in _GEMINI_LISTS if tool.get(key)), None)
        if key:
            read_tools(found, tool[key], (*place, key))
        else:
            _read_tool(found, tool, place)


def _read_tool(found: Collector, tool: dict[str, Any], at: Place) -> None:
    inner = values.table(tool.get("function") or tool.get("custom")) or tool
    name = str(inner.get("name") or tool.get("type") or "tool")
    text = compact(tool)
    details: dict[str, Any] = {"slot": at, "is_structured": True}
    if tool.get("type") in ("mcp_toolset", "mcp"):
        # The provider fetches the server's tools. Anthropic also requires one set for each server.
        details = {"is_unsized": True, "protected": tool["type"] == "mcp_toolset"}
    elif tool.get("defer_loading") or inner.get("defer_loading"):
        found.deferred[name] = text
        details = {"size": 0, "is_deferred": True}
    found.add("tool", text, at, name, name=name, basis="estimated", **details)

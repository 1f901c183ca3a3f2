"""How Claude Code's transcripts show which skills were used, and what MCP servers sent."""

import re
from collections.abc import Sequence

from ctxdu.clients.claude_code.servers import tool_prefix
from ctxdu.clients.events import Entry, Record
from ctxdu.clients.startup.invocations import skills_called, skills_typed_or_read
from ctxdu.clients.startup.servers import ServerTool, ToolList
from ctxdu.io.values import table, tables, text

_SKILL_TOOLS = ("skill", "slashcommand")
# A server's instructions stand under "## name", and each of its tools on a line "mcp__name__tool".
_BLOCK_START = re.compile(r"^(?=## |mcp__)", re.M)


def skills_invoked_by(entry: Entry) -> list[str]:
    return skills_called(entry, _SKILL_TOOLS) or skills_typed_or_read(entry)


def tools_sent_for_server(
    server: str, tool_lists: Sequence[str], snapshot: Record
) -> ToolList | None:
    """Deferred tools are logged by name. Only a snapshot of the prompt holds schemas."""
    prefix = tool_prefix(server)
    tools = {}
    instructions = ""
    for tool_list in tool_lists:
        for block in _BLOCK_START.split(tool_list):
            first_line, _, rest = block.partition("\n")
            if first_line.startswith(prefix):
                name = first_line.removeprefix(prefix)
                tools[name] = ServerTool(name=name)
            elif first_line == f"## {server}":
                instructions = rest.strip()
    for tool in tables(snapshot.get("tools")):
        if text(tool.get("name")).startswith(prefix):
            name = tool["name"].removeprefix(prefix)
            schema = table(tool.get("input_schema") or tool.get("schema"))
            tools[name] = ServerTool(
                name=name,
                description=text(tool.get("description")),
                schema=table(schema.get("input_schema")) or schema,
            )
    if not tools and not instructions:
        return None
    # Instructions without any tool may mean that the tools were sent but not logged.
    return ToolList(tools=tuple(tools.values()), instructions=instructions, is_whole=bool(tools))

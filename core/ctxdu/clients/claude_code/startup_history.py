"""How Claude Code's transcripts show which skills were used, and what MCP servers sent."""

import re
from collections.abc import Sequence

from ctxdu.clients.events import Entry
from ctxdu.clients.startup.invocations import skills_called, skills_typed_or_read

_SKILL_TOOLS = ("skill", "slashcommand")
# A server's instructions stand under "## name", and each of its tools on a line "mcp__name__tool".
_BLOCK_START = re.compile(r"^(?=## |mcp__)", re.M)


def skills_invoked_by(entry: Entry) -> list[str]:
    return skills_called(entry, _SKILL_TOOLS) or skills_typed_or_read(entry)


def text_sent_for_server(server: str, tool_lists: Sequence[str]) -> str:
    """The server's instructions and the names of its tools, each once."""
    tool_prefix = f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', server)}__"
    own = []
    for tool_list in tool_lists:
        for block in _BLOCK_START.split(tool_list):
            if block.startswith(tool_prefix):
                own.append(block.partition("\n")[0])
            elif block.startswith(f"## {server}\n"):
                own.append(block.strip())
    return "\n".join(dict.fromkeys(own))

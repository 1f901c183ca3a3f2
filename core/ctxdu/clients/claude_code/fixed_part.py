"""What Claude Code's log tells of its system prompt and tool schemas."""

import re
from collections.abc import Iterator, Sequence

from ctxdu.clients.events import Entry, Record
from ctxdu.clients.protocol import FixedPartEvidence, FixedPiece, sent_schemas
from ctxdu.io.values import tables, text, texts

_PROMPT_REMEDY = "only an output style or --system-prompt changes it"
_TOOLS_REMEDY = "name the tools that you never use in permissions.deny"
_SERVERS_REMEDY = "turn off the servers that you do not need, with /mcp"
_REST_LABEL = "Rest of the first prompt (not logged)"

# By the name that /context gives it: its label and its remedy.
_CATEGORIES = {
    "System prompt": ("System prompt", _PROMPT_REMEDY),
    "System tools": ("Schemas of built-in tools", _TOOLS_REMEDY),
    "MCP tools": ("Schemas of MCP tools", _SERVERS_REMEDY),
    "Custom agents": ("Descriptions of custom agents", "remove the agents that you do not use"),
    "Memory files": ("CLAUDE.md and memory files", "shorten them; `ctxdu .` shows where"),
    "Skills": ("Descriptions of skills", "remove the skills that you do not use"),
}
# As the terminal shows it, "Skills: 2.8k tokens", or as Markdown, "| Skills | 2.8k |".
_CATEGORY = re.compile(rf"({'|'.join(_CATEGORIES)})(?::| \|) +(\d{{1,6}}(?:\.\d+)?)(k?) (?:tok|\|)")
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_HEADING_WITHIN = 300  # Characters. Wrappers and escape codes come before it.


def fixed_part(snapshot: Record, entries: Sequence[Entry]) -> FixedPartEvidence:
    """From the best evidence: a snapshot of the prompt, then the output of /context."""
    from_snapshot = tuple(_snapshot_pieces(snapshot))
    if tables(snapshot.get("tools")):
        remedy = "nothing is known to shrink it"
        return FixedPartEvidence(rest_label=_REST_LABEL, rest_remedy=remedy, pieces=from_snapshot)
    if stated := tuple(_stated_pieces(entries)):
        remedy = "run /context again, if servers or files were added since"
        return FixedPartEvidence(rest_label=_REST_LABEL, rest_remedy=remedy, pieces=stated)
    subject = "Tool schemas" if from_snapshot else "System prompt and tool schemas"
    return FixedPartEvidence(
        rest_label=f"{subject} (not logged)",
        rest_remedy="turn off unused MCP servers with /mcp; run /context to split this row",
        pieces=from_snapshot,
        hides_startup_files=not from_snapshot and not _logs_startup_files(entries),
    )


def _snapshot_pieces(snapshot: Record) -> Iterator[FixedPiece]:
    logged = snapshot.get("systemPrompt")
    if prompt := "\n\n".join(texts(logged)) or text(logged):
        yield FixedPiece(
            name="prompt",
            label="System prompt",
            remedy=_PROMPT_REMEDY,
            text=prompt,
        )
    by_server: dict[str, list[str]] = {}
    for name, schema in sent_schemas(tables(snapshot.get("tools"))):
        if name.startswith("mcp__"):
            by_server.setdefault(name.split("__")[1], []).append(schema)
        else:
            yield FixedPiece(
                name=f"tool-{name}",
                label=f"Schema of {name}",
                remedy=f'if you never use it, add "{name}" to permissions.deny',
                text=schema,
                # Without ToolSearch, every deferred schema would be sent.
                tool="" if name == "ToolSearch" else name,
            )
    for server, schemas in by_server.items():
        yield FixedPiece(
            name=f"server-{server}",
            label=f"Schemas of MCP server {server}",
            remedy="if you do not need it, turn it off with /mcp",
            text="\n\n".join(schemas),
            server=server,
            tool=f"mcp__{server}",
        )


def _stated_pieces(entries: Sequence[Entry]) -> Iterator[FixedPiece]:
    already_shown = _categories_logged_in(entries)
    for category, tokens in _latest_sizes(entries).items():
        if category not in already_shown:
            label, remedy = _CATEGORIES[category]
            yield FixedPiece(
                name=category, label=label, evidence="from /context", remedy=remedy, tokens=tokens
            )


def _latest_sizes(entries: Sequence[Entry]) -> dict[str, int]:
    for entry in reversed(entries):
        if entry.kind != "notice" or "Context Usage" not in entry.text[:_HEADING_WITHIN]:
            continue
        sizes: dict[str, int] = {}
        for category, amount, unit in _CATEGORY.findall(_ESCAPE.sub("", entry.text)):
            sizes.setdefault(category, round(float(amount) * (1000 if unit else 1)))
        if sizes:
            return sizes
    return {}


def _categories_logged_in(entries: Sequence[Entry]) -> set[str]:
    """Newer versions log these as attachments, which are items already."""
    found = set()
    if any(entry.kind == "skill" for entry in entries):
        found.add("Skills")
    if any(entry.shows == "agents" for entry in entries):
        found.add("Custom agents")
    if _logs_startup_files(entries):
        found.add("Memory files")
    return found


def _logs_startup_files(entries: Sequence[Entry]) -> bool:
    """A log that shows one of them shows all that were loaded."""
    return any(entry.shows == "startup_file" for entry in entries)

"""What Codex's log tells of its tool schemas. Its instructions are logged as entries."""

from collections.abc import Sequence

from ctxdu.clients.events import Entry, Record
from ctxdu.clients.fixed_part import FixedPartEvidence, FixedPiece, sent_schemas
from ctxdu.io.values import tables


def fixed_part(snapshot: Record, entries: Sequence[Entry]) -> FixedPartEvidence:
    pieces = tuple(
        FixedPiece(
            name=f"tool-{name}",
            label=f"Schema of {name}",
            evidence="as logged",
            remedy="the app that started Codex adds it; the plain command does not",
            text=schema,
        )
        for name, schema in sent_schemas(tables(snapshot.get("tools")))
    )
    if not any(entry.kind == "system" for entry in entries):
        subject = "System prompt and tool schemas"
    elif pieces:
        subject = "Other tool schemas"
    else:
        subject = "Tool schemas"
    return FixedPartEvidence(
        rest_label=f"{subject} (not logged)",
        rest_remedy="turn off unused MCP servers in config.toml",
        pieces=pieces,
    )

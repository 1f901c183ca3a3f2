"""What this project's recent transcripts show: the skills used, and what was really sent."""

import contextlib
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ctxdu.clients.events import Entry, entries_in
from ctxdu.io import files
from ctxdu.io.limits import MEGABYTE
from ctxdu.io.values import table, text
from ctxdu.model.errors import CtxduError
from ctxdu.sources.transcript.discovery import Found, transcripts_of
from ctxdu.sources.transcript.follower import Follower
from ctxdu.sources.transcript.formats import Format

_MOST_TRANSCRIPTS, _MOST_BYTES = 20, 60 * MEGABYTE
_SKILL_PATH = re.compile(r"([\w.-]+)[/\\]+SKILL\.md")
_TYPED = re.compile(r"(?:^/|\$)([\w:.-]+)")


@dataclass(frozen=True)
class History:
    examined: int = 0
    invoked: frozenset[str] = frozenset()
    listing: dict[str, str] = field(default_factory=dict)
    """Each skill's entry in the latest transcript."""
    tool_text: tuple[str, ...] = ()

    def sent_for(self, server: str) -> str:
        """The names and instructions that the latest transcript holds for an MCP server."""
        prefix = f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', server)}__"
        blocks = (
            block
            for sent in self.tool_text
            for block in re.split(r"^(?=## |mcp__)", sent, flags=re.M)
        )
        own = (
            block.partition("\n")[0] if block.startswith(prefix) else block.strip()
            for block in blocks
            if block.startswith((prefix, f"## {server}\n"))
        )
        return "\n".join(dict.fromkeys(own))


def history_of(folder: Path, client: str) -> History:
    seen: list[History] = []
    total = 0
    for found in [one for one in transcripts_of(folder, client) if not one.is_subagent][
        :_MOST_TRANSCRIPTS
    ]:
        # The review does not follow these files: they change with every turn.
        with contextlib.suppress(CtxduError), files.recording():
            seen.append(_one(found))
        total += 0 if found.link.session else (files.stamp(Path(found.link.path)) or (0, 0))[1]
        if total > _MOST_BYTES:
            break
    latest = next((one for one in seen if one.listing or one.tool_text), History())
    invoked = frozenset(name for one in seen for name in one.invoked)
    return History(len(seen), invoked, latest.listing, latest.tool_text)


@lru_cache(2 * _MOST_TRANSCRIPTS)
def _one(found: Found) -> History:
    format = Format(found.client, "store" if found.link.session else "lines")
    entries = entries_in(
        Follower(Path(found.link.path), format, found.link.session).thread(history=True).events
    )
    return History(
        1,
        frozenset(name for entry in entries for name in _invoked_by(entry)),
        {entry.label: entry.text.strip() for entry in entries if entry.kind == "skill"},
        tuple(entry.text for entry in entries if entry.kind == "tools"),
    )


def _invoked_by(entry: Entry) -> list[str]:
    if entry.kind == "request":
        return _TYPED.findall(entry.typed or entry.text)
    if entry.kind == "instructions" and entry.label.startswith("Skill "):
        return [entry.label.removeprefix("Skill ")]
    if entry.kind != "call" or entry.tool is None:
        return []
    if entry.tool.name.lower() in ("skill", "slashcommand"):
        given = table(entry.tool.arguments)
        return [
            text(given.get(key)).lstrip("/").partition(" ")[0]
            for key in ("skill", "name", "command")
        ]
    return _SKILL_PATH.findall(entry.text) if entry.tool.action in ("read", "run") else []

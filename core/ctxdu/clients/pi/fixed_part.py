"""pi's system prompt and tools, which it logs whole at first and then as changes."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ctxdu.clients.content import text_in
from ctxdu.clients.events import Entry, Record
from ctxdu.clients.protocol import FixedPartEvidence, FixedPiece, sent_schemas
from ctxdu.io.values import table, tables, text

_FILE = re.compile(r'<project_instructions path="([^\n]*)">\n.*?\n</project_instructions>', re.S)
_SKILL = re.compile(
    r"<skill>\s*<name>([^<]*)</name>[^<]*<description>[^<]*</description>"
    r"\s*<location>([^<]*)</location>\s*</skill>"
)
_OWN_REMEDY = "a .pi/SYSTEM.md replaces pi's own prompt"
_SERVER_REMEDY = "if you do not need it, turn it off with /mcp"
_REMEDIES = {
    "addendum": "shorten APPEND_SYSTEM.md",
    "mcp_servers": "turn off the servers that you do not need, with /mcp",
    **dict.fromkeys(("preamble", "tools", "rules", "docs"), _OWN_REMEDY),
}
_NO_REMEDY = "nothing is known to shrink it"


@dataclass(frozen=True)
class Prompt:
    sections: dict[str, str] = field(default_factory=dict)
    tools: dict[str, str] = field(default_factory=dict)

    def changed_by(self, message: Record) -> "Prompt":
        """A system message replaces sections by name, and its content adds to the earlier."""
        sections = self.sections | table(message.get("sections"))
        content = message.get("content")
        if words := text(content) or "\n".join(map(text_in, tables(content))):
            sections["text"] = f"{self.sections.get('text', '')}\n\n{words}".strip()
        removed = {text(tool.get("name")) for tool in tables(message.get("toolsRemoved"))}
        tools = {name: schema for name, schema in self.tools.items() if name not in removed}
        return Prompt(
            sections={name: words for name, words in sections.items() if text(words)},
            tools=tools | dict(sent_schemas(tables(message.get("toolsAdded")))),
        )

    def pieces(self) -> Iterator[FixedPiece]:
        for name, words in self.sections.items():
            yield from _section_pieces(name, words)
        for name, schema in self.tools.items():
            server = name.split("__")[1] if name.startswith("mcp__") else ""
            remedy = (
                _SERVER_REMEDY if server else f'if you never use it, add "-{name}" to defaultTools'
            )
            yield FixedPiece(
                f"tool-{name}", f"Schema of {name}", remedy, text=schema, server=server
            )


def _section_pieces(name: str, words: str) -> Iterator[FixedPiece]:
    """The user's files and skills are set apart from pi's own words around them."""
    if name == "project_context":
        for file in _FILE.finditer(words):
            remedy = "shorten it; `ctxdu . --client pi` shows where"
            yield FixedPiece(file[1], file[1], remedy, text=file[0], path=Path(file[1]))
        words = _FILE.sub("", words)
    elif name == "skills":
        for entry in _SKILL.finditer(words):
            skill, location = map(html.unescape, entry.groups())
            remedy = "if you never use it, turn it off with `pi config`"
            label = f"Description of skill {skill}"
            yield FixedPiece(f"skill-{skill}", label, remedy, text=entry[0], path=Path(location))
        words = _SKILL.sub("", words)
    remedy = _REMEDIES.get(name, _NO_REMEDY)
    yield FixedPiece(f"prompt-{name}", f"System prompt: {name}", remedy, text=words)


def entries_for_change(id: str, first: Prompt, before: Prompt, after: Prompt) -> list[Entry]:
    """The fixed part is measured at the first call, so a piece that is new since is an entry.

    One that is only reworded stays in the fixed part. The first entry marks when that happened,
    and takes the growth.
    """
    if after == before:
        return []
    fixed = {piece.name for piece in first.pieces()}
    earlier = {piece.name: piece.text for piece in before.pieces()}
    change = Entry(id=id, kind="system", text="", label="Change to the system prompt or tools")
    entries = [change]
    for piece in after.pieces():
        if piece.text == earlier.get(piece.name):
            continue
        if piece.name in fixed:
            change.stretch += max(0, len(piece.text) - len(earlier.get(piece.name, "")))
        else:
            added = Entry(
                id=f"{id}-{piece.name}", kind="system", text=piece.text, label=piece.label
            )
            entries.append(added)
    return entries


def snapshot_of(first: Prompt, later: dict[str, Prompt]) -> Record:
    """`later` has the prompt after each change, by the id of the entry that marks it."""
    return {"first": vars(first), "later": {id: vars(prompt) for id, prompt in later.items()}}


def fixed_part(snapshot: Record, entries: Sequence[Entry]) -> FixedPartEvidence:
    """As it stood after the last of these entries."""
    later = snapshot["later"]
    changes = [later[entry.id] for entry in entries if entry.kind == "system" and entry.id in later]
    current = Prompt(**(changes[-1] if changes else snapshot["first"]))
    fixed = {piece.name for piece in Prompt(**snapshot["first"]).pieces()}
    return FixedPartEvidence(
        rest_label="Rest of the first prompt (not logged)",
        rest_remedy=_NO_REMEDY,
        pieces=tuple(piece for piece in current.pieces() if piece.name in fixed),
    )

"""The client's own part of the first prompt: its system prompt, built-in tools and skills."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import resources

from ctxdu.clients import client_named
from ctxdu.clients.events import Entry
from ctxdu.clients.protocol import FixedPiece
from ctxdu.model.amounts import within
from ctxdu.model.context import Item, Tokenizer
from ctxdu.model.review import OwnPart
from ctxdu.pruning.ids import Ids
from ctxdu.sources.project.history import Opening
from ctxdu.sources.project.items import quick_count

MEASURED_FILE = "own_parts.json"  # Written by tests/conformance/measure.py.
# Where a client states these sizes, they are of the user's files and servers.
_STATED_OF_THE_PROJECT = ("MCP tools", "Custom agents", "Memory files", "Skills")


def measured_part(client: str, listed: Collection[str], tokenizer: Tokenizer) -> OwnPart | None:
    """None for a client that has not been measured."""
    data = json.loads(resources.files(__package__).joinpath(MEASURED_FILE).read_text("utf-8"))
    if client not in data["clients"]:
        return None
    measured = data["clients"][client]
    names = data["tokenizers"]
    column = names.index(tokenizer.name if tokenizer.name in names else "o200k_base")
    # A client may unpack its skills into the user's home, where the review counts them already.
    counted = {f"Skill {name}" for name in listed}
    rows = [(label, sizes[column], "") for label, sizes in measured["sizes"].items()]
    return OwnPart(
        source="measured",
        origin=f"as measured on {client_named(client).title} {measured['version']}",
        items=_items(row for row in rows if row[0] not in counted),
    )


def logged_part(
    client: str,
    opening: Opening,
    contents: Mapping[str, Sequence[Item]],
    listed: Collection[str],
    tokenizer: Tokenizer,
) -> OwnPart | None:
    """What a first call held beyond the user's request and the project's own part.

    None if that leaves nothing, since the project has then outgrown the transcript.
    """

    def size(parts: Iterable[Entry | Item | FixedPiece]) -> int:
        return sum(quick_count(part.text, tokenizer) for part in parts)

    def logged(*kinds: str) -> list[Entry]:
        return [entry for entry in opening.entries if entry.kind in kinds]

    evidence = client_named(client).fixed_part(opening.snapshot, opening.entries)
    pieces = [
        piece
        for piece in evidence.pieces
        if not (piece.server or piece.path or piece.name in _STATED_OF_THE_PROJECT)
    ]
    built_in = [entry for entry in logged("skill") if entry.label not in listed]
    # The files may have changed since, so today's sizes stand in only for what is not logged.
    instructions = list(filter(_is_a_file, logged("instructions"))) or contents["instructions"]
    files: list[Entry | Item] = [*instructions, *(logged("memory") or contents["working_memory"])]
    skills = [one for one in logged("skill") or contents["skill_index"] if one not in built_in]
    servers = size(piece for piece in evidence.pieces if piece.server) or sum(
        item.size or size([item]) for item in contents["tools"]
    )
    of_the_project = sum(tokenizer.count(part.text) for part in (*files, *skills)) + servers
    total = opening.prompt - size(logged("request")) - of_the_project
    if total <= 0:
        return None

    named = [
        *((entry.label or "System prompt", size([entry]), "") for entry in logged("system")),
        *((piece.label, piece.tokens or size([piece]), piece.remedy) for piece in pieces),
        *((f"Skill {entry.label}", size([entry]), "") for entry in built_in),
    ]
    sizes = within(total, [tokens for _, tokens, _ in named])
    rows = [(label, size, remedy) for (label, _, remedy), size in zip(named, sizes, strict=True)]
    rest = (evidence.rest_label, total - sum(sizes), evidence.rest_remedy)
    return OwnPart(
        source="transcript",
        origin="from the first call of the latest transcript",
        items=_items([*rows, rest]),
    )


def _is_a_file(instructions: Entry) -> bool:
    """The others are the client's own, such as its rules for permissions."""
    return instructions.shows == "startup_file" or instructions.label.endswith(".md")


def _items(rows: Iterable[tuple[str, int, str]]) -> tuple[Item, ...]:
    """Each row is a label, a size and a remedy."""
    ids = Ids("own")
    return tuple(
        Item(id=ids.next(label), label=label, text="", size=size, basis="estimated", remedy=remedy)
        for label, size, remedy in rows
        if size
    )

"""The parts of the system prompt that OpenCode 2 keeps in its store."""

from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.events import Record
from ctxdu.clients.protocol import FixedPartEvidence, FixedPiece
from ctxdu.io import files
from ctxdu.io.values import table, tables, text

_EVIDENCE = "as logged at the start or the last compaction"


def logged_fixed_part(sources: Record) -> FixedPartEvidence:
    return FixedPartEvidence(
        rest_label="OpenCode's own prompt and tool schemas (not logged)",
        rest_remedy="turn off the tools that you do not use",
        pieces=(*_instruction_files(sources), *_skills(sources), *_servers(sources)),
    )


def _instruction_files(sources: Record) -> Iterator[FixedPiece]:
    for file in tables(sources.get("core/instructions")):
        path = Path(text(file.get("path")))
        label = files.shown(path, Path(text(sources.get("folder"))))
        yield FixedPiece(
            name=f"file-{label}",
            label=label,
            evidence=_EVIDENCE,
            remedy="shorten it; `ctxdu .` shows where",
            text=text(file.get("content")),
            path=path,
        )


def _skills(sources: Record) -> Iterator[FixedPiece]:
    skills = tables(sources.get("core/skill-guidance"))
    lines = [f"- {text(skill.get('id'))}: {text(skill.get('description'))}" for skill in skills]
    if lines:
        yield FixedPiece(
            name="skills",
            label="Skill listing",
            evidence=_EVIDENCE,
            remedy="deny the skills that you do not use",
            text="\n".join(lines),
        )


def _servers(sources: Record) -> Iterator[FixedPiece]:
    """Each server's instructions, and its lines in the catalogue of tools that code can call."""
    lines: dict[str, list[str]] = {}
    for server in tables(sources.get("core/mcp-guidance")):
        lines[text(server.get("server"))] = [text(server.get("instructions"))]
    for group in tables(table(sources.get("core/codemode")).get("namespaces")):
        tools = [text(tool.get("line")) for tool in tables(group.get("entries"))]
        lines.setdefault(text(group.get("name")), []).extend(tools)
    for name, own in lines.items():
        yield FixedPiece(
            name=f"tools-{name}",
            label=f"Tools of {name}",
            evidence=_EVIDENCE,
            remedy="turn off the tools that you do not use",
            text="\n".join(own),
        )

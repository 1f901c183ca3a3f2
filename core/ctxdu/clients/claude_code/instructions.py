"""The instruction files that Claude Code loads: CLAUDE.md, its rules, and sometimes AGENTS.md."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.home import claude_home, managed_folder
from ctxdu.clients.claude_code.imports import with_imports
from ctxdu.clients.startup.loaded import Loaded, Startup
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io.limits import MEGABYTE
from ctxdu.io.values import texts
from ctxdu.io.yaml_data import split_front_matter

LARGEST_FILE = 4 * MEGABYTE  # Claude Code skips a larger instruction file whole.
_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def add_instructions(site: Site, startup: Startup, settings: dict[str, Any]) -> None:
    managed = managed_folder()
    _add_file(site, startup, managed / "CLAUDE.md")  # No setting can exclude this one.
    excluded = texts(settings.get("claudeMdExcludes"))
    for path in _instruction_files(site, settings.get("instructionFiles")):
        spellings = (str(path), site.shown(path))
        if not any(fnmatch(spelling, glob) for glob in excluded for spelling in spellings):
            _add_file(site, startup, path)
    for path in site.below("CLAUDE.md", "CLAUDE.local.md"):
        if content := site.read_once(path):
            note = "when a file there is read"
            startup.on_demand.append(Loaded(path=path, text=content, note=note))
    _report_unread_agents_file(site, startup)


def _instruction_files(site: Site, mode: object) -> Iterator[Path]:
    """Every place to look, in loading order: the user's, then from the top folder down."""
    if mode == "managed-only":
        return
    yield claude_home() / "CLAUDE.md"
    yield from _rule_files(site, claude_home())
    has_own = any(site.has(folder / name) for folder in site.chain for name in _OWN_FILES)
    falls_back = mode == "claude-md-or-agents-md" and not has_own
    reads_agents_file = falls_back or mode == "claude-md-and-agents-md"
    for folder in (*reversed(site.folder.parents), site.folder):
        yield folder / "CLAUDE.md"
        yield folder / ".claude" / "CLAUDE.md"
        yield from _rule_files(site, folder / ".claude")
        if reads_agents_file:
            yield folder / "AGENTS.md"
        yield folder / "CLAUDE.local.md"


def _rule_files(site: Site, folder: Path) -> list[Path]:
    return [path for path in site.walk(folder / "rules") if path.suffix == ".md"]


def _add_file(site: Site, startup: Startup, path: Path) -> None:
    content = site.read_once(path)
    if not content:
        return
    if len(content.encode()) > LARGEST_FILE:
        site.losses.append(
            Loss(
                code="too-large",
                path=path,
                message="skipped: over 4 MiB",
                remedy="Split it.",
                text=content,
                breaks_cap=True,
            )
        )
        return
    is_rule = "rules" in path.parts  # Only rules have front matter.
    front = split_front_matter(content if is_rule else "", path)
    if front.problem:
        site.losses.append(
            Loss(
                code="front-matter",
                path=path,
                line=front.problem.line or 1,
                message=f"the front matter is not valid: {front.problem.cause}",
                remedy="Put each glob in quotes.",
            )
        )
    if globs := front.text("paths"):
        startup.on_demand.append(Loaded(path=path, text=front.body, note=f"when {globs} is read"))
        return
    body = front.body if front.fields else content
    first_line = content.count("\n", 0, len(content) - len(body)) + 1
    loaded = Loaded(path=path, text=body, first_line=first_line, strips_comments=True)
    startup.instructions += with_imports(site, loaded)


def _report_unread_agents_file(site: Site, startup: Startup) -> None:
    if any(site.scope(loaded.path) == "project" for loaded in startup.instructions):
        return
    path = site.root / "AGENTS.md"
    if content := site.read_once(path):
        site.losses.append(
            Loss(
                code="not-read",
                path=path,
                message=f"{startup.rules} does not read AGENTS.md; from 2.1.277 it is reported to",
                remedy="Add a CLAUDE.md that holds @AGENTS.md.",
                text=content,
            )
        )

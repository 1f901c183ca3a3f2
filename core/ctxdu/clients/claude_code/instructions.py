"""The instruction files that Claude Code loads: CLAUDE.md, its rules, and sometimes AGENTS.md."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.front_matter import PARSER
from ctxdu.clients.claude_code.home import claude_home, managed_folder
from ctxdu.clients.claude_code.imports import IMPORT_RULES
from ctxdu.clients.claude_code.worktree import main_checkout
from ctxdu.clients.startup.imports import with_imports
from ctxdu.clients.startup.loaded import Loaded, Startup
from ctxdu.clients.startup.nested import nested_instructions
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io.limits import MEGABYTE
from ctxdu.io.values import table, text, texts

LARGEST_FILE = 4 * MEGABYTE  # Claude Code skips a larger instruction file whole.
_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def add_instructions(site: Site, startup: Startup, settings: dict[str, Any]) -> None:
    _add_file(site, startup, managed_folder() / "CLAUDE.md")  # No setting can exclude this one.
    plugin = table(table(settings.get("pluginConfigs")).get("agents-md@builtin"))
    mode = text(table(plugin.get("options")).get("instructionFiles"))
    if mode == "managed-only":
        return
    folders = _folders(site)
    shared_names = ["AGENTS.md"] if _reads_agents_file(site, folders, mode) else []
    excluded = texts(settings.get("claudeMdExcludes"))
    for path in _instruction_files(site, folders, shared_names):
        spellings = (str(path), site.shown(path))
        if not any(fnmatch(spelling, glob) for glob in excluded for spelling in spellings):
            _add_file(site, startup, path)
    startup.on_demand += nested_instructions(site, "CLAUDE.md", "CLAUDE.local.md", *shared_names)
    if not shared_names:
        _report_unread_agents_file(site, startup)


def _folders(site: Site) -> list[Path]:
    """From the top down. A worktree inside its repository skips the main checkout's folders."""
    folders = [*reversed(site.folder.parents), site.folder]
    main = main_checkout(site.root)
    if main is None:
        return folders
    return [one for one in folders if one.is_relative_to(site.root) or not one.is_relative_to(main)]


def _reads_agents_file(site: Site, folders: list[Path], mode: str) -> bool:
    if mode in ("claude-md", "claude-md-and-agents-md"):
        return mode == "claude-md-and-agents-md"
    own_files = (folder / name for folder in folders for name in _OWN_FILES)
    return not any(site.has(path) and path.parent != claude_home() for path in own_files)


def _instruction_files(site: Site, folders: list[Path], shared_names: list[str]) -> Iterator[Path]:
    """Every place to look, in loading order: the user's, then from the top folder down."""
    yield claude_home() / "CLAUDE.md"
    yield from _rule_files(site, claude_home())
    for folder in folders:
        yield folder / "CLAUDE.md"
        yield folder / ".claude" / "CLAUDE.md"
        yield from _rule_files(site, folder / ".claude")
        yield from (folder / name for name in shared_names)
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
    is_rule = path.name not in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
    front = PARSER.read(content if is_rule else "", path)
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
    startup.instructions += with_imports(site, loaded, IMPORT_RULES)


def _report_unread_agents_file(site: Site, startup: Startup) -> None:
    if any(site.scope(loaded.path) == "project" for loaded in startup.instructions):
        return
    path = site.root / "AGENTS.md"
    if content := site.read_once(path):
        site.losses.append(
            Loss(
                code="not-read",
                path=path,
                message="not read: instructionFiles, or a CLAUDE.md elsewhere, rules it out",
                remedy="Add a CLAUDE.md that holds @AGENTS.md.",
                text=content,
            )
        )

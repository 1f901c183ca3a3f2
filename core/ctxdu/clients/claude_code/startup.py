"""What Claude Code loads at its start: its model, plugins, instruction files and memory."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.clients.claude_code.listing import PARSER, add_listing
from ctxdu.clients.claude_code.servers import add_servers, tools_sent_for_server, user_state_file
from ctxdu.clients.claude_code.settings import (
    chosen_model,
    claude_home,
    claude_projects,
    managed_folder,
    settings_for,
    without_alias,
)
from ctxdu.clients.models import LONG_WINDOW, STANDARD_WINDOW, window_for_model
from ctxdu.clients.settings import Settings, is_on
from ctxdu.clients.startup.instructions import AtSign, ImportRules, with_imports, without_comments
from ctxdu.clients.startup.rules import Loaded, Startup, StartupRules, nested_instructions
from ctxdu.clients.startup.site import Site
from ctxdu.io import files, globs
from ctxdu.io.files import MEGABYTE
from ctxdu.io.values import table, tables, text, texts
from ctxdu.model.errors import InputError
from ctxdu.model.review import AssumedModel
from ctxdu.text.markdown import split_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
LARGEST_FILE = 4 * MEGABYTE  # Claude Code skips a larger instruction file whole.
_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_AT_SIGN = re.compile(r"(?<![\w/@])@")
# After white space, and up to white space or a #fragment.
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")
_COMMENT = re.compile(r"<!--.*?(?:(?P<end>-->)|\Z)", re.S)
MEMORY_LINES = 200  # Claude Code loads no more lines of MEMORY.md than this,
MEMORY_BYTES = 25_000  # and no more bytes than this.


def load(site: Site) -> Startup:
    settings = settings_for((site.root, site.folder), site.environment, site.settings)
    assumed = _assumed_model(site, settings)
    startup = Startup(model=assumed.model, assumed=assumed)
    _add_instructions(site, startup, settings)
    plugins = _plugin_folders(site, settings)
    add_listing(site, startup, settings, plugins, assumed)
    _add_memory(site, startup, settings)
    add_servers(site, startup, settings, plugins, assumed.window)
    return startup


def _assumed_model(site: Site, settings: Settings) -> AssumedModel:
    """The model that it would start with, on which the size of its listing depends."""
    variables = settings["env"]
    chosen = chosen_model(settings)
    model = without_alias(chosen or "default", variables)
    # A gateway's own name for a model tells nothing, and must not fail a check.
    window = window_for_model(model) or LONG_WINDOW
    if is_on(variables.get("CLAUDE_CODE_DISABLE_1M_CONTEXT")):
        window = min(window, STANDARD_WINDOW)
    return AssumedModel(chosen=chosen, model=model, window=site.window or window)


def _plugin_folders(site: Site, settings: Settings) -> dict[str, Path]:
    """Each enabled plugin's name and where it is installed."""
    home = claude_home() / "plugins"
    installed = table(site.settings(home / "installed_plugins.json").get("plugins"))
    found = {}
    for id, is_enabled in table(settings.get("enabledPlugins")).items():
        name, _, marketplace = id.partition("@")
        records = tables(installed.get(id)) or [table(installed.get(id))]  # One, or a list.
        folders = [Path(path) for record in records if (path := text(record.get("installPath")))]
        # Then its cached versions, newest first. One with no versions stands in the cache itself.
        cache = home / "cache" / marketplace / name
        folders += [cache] if files.is_folder(cache / "skills") else site.children(cache)[::-1]
        if is_enabled and (folder := next(filter(files.is_folder, folders), None)):
            found[name] = folder
    return found


def _add_instructions(site: Site, startup: Startup, settings: Settings) -> None:
    # No setting can exclude this one.
    _add_file(site, startup, managed_folder() / "CLAUDE.md", within=None)
    outside_the_project = settings_for((), site.environment, site.settings)
    plugin = table(table(outside_the_project.get("pluginConfigs")).get("agents-md@builtin"))
    mode = text(table(plugin.get("options")).get("instructionFiles"))
    if mode == "managed-only":
        return
    folders = _folders(site)
    shared_names = ["AGENTS.md"] if _reads_agents_file(site, folders, mode) else []
    excluded = texts(settings.get("claudeMdExcludes"))
    boundary = None if _outside_files_are_approved(site) else site.folder
    for path in _instruction_files(site, folders, shared_names):
        spellings = (str(path), site.shown(path))
        if not any(fnmatch(spelling, glob) for glob in excluded for spelling in spellings):
            is_the_users = path.is_relative_to(claude_home())
            _add_file(site, startup, path, within=None if is_the_users else boundary)
    startup.on_demand += nested_instructions(site, "CLAUDE.md", "CLAUDE.local.md", *shared_names)
    if not shared_names:
        _report_unread_agents_file(site, startup)


def _outside_files_are_approved(site: Site) -> bool:
    projects = table(site.settings(user_state_file(site)).get("projects"))
    folders = (_main_checkout(site.root) or site.root, *site.chain)
    answers = (table(projects.get(str(folder))) for folder in folders)
    return any(one.get("hasClaudeMdExternalIncludesApproved") for one in answers)


def _folders(site: Site) -> list[Path]:
    """From the top down. A worktree inside its repository skips the main checkout's folders."""
    folders = [*reversed(site.folder.parents), site.folder]
    main = _main_checkout(site.root)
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
    yield from site.markdown_in(claude_home() / "rules")
    for folder in folders:
        yield folder / "CLAUDE.md"
        yield folder / ".claude" / "CLAUDE.md"
        yield from site.markdown_in(folder / ".claude/rules")
        for name in shared_names:
            yield from (folder / name, folder / ".claude" / name)
        yield folder / "CLAUDE.local.md"


def _add_file(site: Site, startup: Startup, path: Path, *, within: Path | None) -> None:
    """An import or a linked rule that leads out of `within` awaits the user's approval."""
    is_rule = path.name not in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
    if is_rule and within and _is_linked_from_outside(path, within):
        if content := site.read(path):
            site.lose(
                "import-outside",
                path,
                message="not loaded: it is a link to a file outside the project",
                remedy=_IMPORT_RULES.remedy_for_outside,
                text=content,
                missed_file=path,
            )
        return
    content = site.read_once(path)
    if not content:
        return
    if len(content.encode()) > LARGEST_FILE:
        site.lose(
            "too-large",
            path,
            message="skipped: over 4 MiB",
            remedy="Split it.",
            text=content,
            breaks_cap=True,
        )
        return
    front = PARSER.read(content if is_rule else "", path)
    if front.problem:
        site.lose(
            "front-matter",
            path,
            line=front.problem.line or 1,
            message=f"the front matter is not valid: {front.problem.cause}",
            remedy="Put each glob in quotes.",
        )
    if globs := front.text("paths"):
        startup.on_demand.append(Loaded(path=path, text=front.body, note=f"when {globs} is read"))
        return
    loaded = _without_front_matter(Loaded(path=path, text=content, strips_comments=True))
    startup.instructions += with_imports(site, loaded, _IMPORT_RULES, within)


def _is_linked_from_outside(path: Path, folder: Path) -> bool:
    real = Path(os.path.realpath(path))
    return real != path and not real.is_relative_to(folder)


def _without_front_matter(loaded: Loaded) -> Loaded:
    front = PARSER.read(loaded.text, loaded.path)
    if not front.fields:
        return loaded
    skipped = loaded.text.count("\n", 0, len(loaded.text) - len(front.body))
    return replace(loaded, text=front.body, first_line=skipped + 1)


def _report_unread_agents_file(site: Site, startup: Startup) -> None:
    if any(site.scope(loaded.path) == "project" for loaded in startup.instructions):
        return
    path = site.root / "AGENTS.md"
    if content := site.read_once(path):
        site.lose(
            "not-read",
            path,
            message="not read: instructionFiles, or a CLAUDE.md elsewhere, rules it out",
            remedy="Add a CLAUDE.md that holds @AGENTS.md.",
            text=content,
        )


def _blanked(comment: re.Match[str]) -> str:
    return "\n" * comment[0].count("\n") if comment["end"] else comment[0]


def _mentions(loaded: Loaded) -> Iterator[AtSign]:
    if "@" not in loaded.text:
        return
    for offset, run in _runs_of_prose(loaded.text):
        for sign in _AT_SIGN.finditer(run):
            seen = _IMPORT.match(run, sign.start())
            name = seen[1].replace("\\ ", " ") if seen else ""
            yield AtSign(line=loaded.first_line + offset, name=name, rest=run[sign.end() :])


def _runs_of_prose(text: str) -> Iterator[tuple[int, str]]:
    """Each with its line, from 0. The client parses Markdown first, so `**@a.md**` does load."""
    without_escaped_signs = text.replace("\\@", "")
    for block in _parser().parse(without_escaped_signs):
        line = block.map[0] if block.map else 0
        if block.type == "html_block":
            visible = _COMMENT.sub(_blanked, block.content)
            yield from enumerate(visible.split("\n"), line)
        for token in block.children or ():
            if token.type == "text":
                yield line, token.content
            elif token.type in ("softbreak", "hardbreak"):
                line += 1


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


_IMPORT_RULES = ImportRules(
    mentions=_mentions,
    most_hops=4,  # Claude Code's own limit on imports within imports.
    remedy_for_a_space="Rename the file, or put a backslash before each space and use no quotes.",
    remedy_for_outside="Approve outside files when Claude Code asks, or copy the file in.",
    closing_punctuation=".,;:!?)]",
    follows_links=True,
    as_sent=_without_front_matter,
)


def _add_memory(site: Site, startup: Startup, settings: Settings) -> None:
    """An index that always loads, and topics that load on demand."""
    folder = _memory_folder(site, settings)
    if folder is None:
        return
    index = folder / "MEMORY.md"
    content = site.read(index) or ""
    kept = _within_caps(content)
    startup.memory.append(Loaded(path=index, text=kept, strips_comments=True))
    if lost := content[len(kept) :].strip():
        site.lose(
            "memory-cut",
            index,
            line=kept.count("\n") + 1,
            message=f"auto memory is cut at {MEMORY_LINES} lines or {MEMORY_BYTES // 1000} KB",
            remedy="Move detail into topic files, and keep MEMORY.md as their index.",
            text=lost,
            breaks_cap=True,
        )
    for path in site.children(folder):
        if path != index and path.suffix == ".md" and (topic := site.read(path)):
            note = "memory topic, when recalled"
            startup.on_demand.append(Loaded(path=path, text=topic, note=note))


def _within_caps(content: str) -> str:
    """The start of the index. Block comments are removed first, so they use up neither cap."""
    lines = split_lines(content)
    _, numbers_sent = without_comments(content)
    room = MEMORY_BYTES
    for count, number in enumerate(numbers_sent):
        line = lines[number].encode()
        if count == MEMORY_LINES:
            room = 0
        if len(line) > room:
            return "".join(lines[:number]) + line[:room].decode(errors="ignore")
        room -= len(line)
    return content


def _memory_folder(site: Site, settings: Settings) -> Path | None:
    """None if automatic memory is off, or holds nothing yet."""
    is_disabled = is_on(settings["env"].get("CLAUDE_CODE_DISABLE_AUTO_MEMORY"))
    if is_disabled or settings.get("autoMemoryEnabled") is False:
        return None
    if named := text(settings.get("autoMemoryDirectory")):
        places = globs.expand_for_agent(named, site.folder)
    else:
        # A worktree counts as part of the repository that it was made from.
        repository = _main_checkout(site.root) or site.root
        projects = claude_projects(repository) + claude_projects(site.folder)
        places = [project / "memory" for project in projects]
    return next((place for place in places if site.has(place / "MEMORY.md")), None)


def _main_checkout(root: Path) -> Path | None:
    """None unless `root` is a worktree, whose .git is a file naming MAIN/.git/worktrees/NAME."""
    if not files.is_file(root / ".git"):
        return None
    try:
        named = files.read_text(root / ".git").removeprefix("gitdir:").strip()
    except InputError:
        return None
    worktrees = Path(os.path.realpath(root / named)).parent
    if worktrees.parts[-2:] != (".git", "worktrees"):
        return None  # A submodule has such a file too.
    return worktrees.parent.parent


STARTUP_RULES = StartupRules(
    load=load,
    version="Claude Code 2.1.358",
    settings_file=".claude/settings.json",
    markers=("CLAUDE.md", ".claude", "CLAUDE.local.md", ".mcp.json"),
    usual_model="claude",
    managed_folder=managed_folder,
    skill_tools=("skill", "slashcommand"),
    tools_sent_for_server=tools_sent_for_server,
)

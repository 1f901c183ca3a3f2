"""What Claude Code loads: its settings, instruction files, memory and MCP servers."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.imports import with_imports
from ctxdu.clients.claude_code.listing import add_listing, plugin_folders
from ctxdu.clients.startup.loaded import Loaded, Startup
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files, folders
from ctxdu.io.limits import MEGABYTE
from ctxdu.io.values import table, text, texts
from ctxdu.io.yaml_data import split_front_matter

RULES = "Claude Code 2.1.240"
MARKERS = ("CLAUDE.md", ".claude", "CLAUDE.local.md", ".mcp.json")
LARGEST_FILE, MEMORY_LINES, MEMORY_BYTES = 4 * MEGABYTE, 200, 25_000


def load(site: Site) -> Startup:
    settings = _settings(site)
    startup = Startup(RULES, ".claude/settings.json", model=text(settings.get("model")))
    managed, excluded = (
        folders.system_folder("claude-code"),
        texts(settings.get("claudeMdExcludes")),
    )
    for path in _instruction_files(site, settings, managed):
        is_excluded = any(
            fnmatch(str(path), glob) or fnmatch(site.shown(path), glob) for glob in excluded
        )
        if not is_excluded or path.parent == managed:
            _add_instructions(site, startup, path)
    for path in site.below("CLAUDE.md", "CLAUDE.local.md"):
        if site.claim(path) and (content := site.read(path)):
            startup.on_demand.append(Loaded(path, content, note="when a file there is read"))
    _note_unread_agents_file(site, startup)
    plugins = plugin_folders(site, settings)
    add_listing(site, startup, settings, plugins)
    _add_memory(site, startup, settings)
    _add_servers(site, startup, settings, plugins)
    return startup


def _settings(site: Site) -> dict[str, Any]:
    """Later files win; maps and lists are merged."""
    project = [
        folder / ".claude" / name
        for folder in dict.fromkeys((site.root, site.folder))
        for name in ("settings.json", "settings.local.json")
    ]
    managed = folders.system_folder("claude-code") / "managed-settings.json"
    merged: dict[str, Any] = {}
    for path in dict.fromkeys((folders.claude_home() / "settings.json", *project, managed)):
        for key, value in site.settings(path).items():
            old = merged.get(key)
            if isinstance(old, dict) and isinstance(value, dict):
                value = old | value
            merged[key] = (
                old + value if isinstance(old, list) and isinstance(value, list) else value
            )
    merged["env"] = {**site.environment, **table(merged.get("env"))}
    return merged


def _instruction_files(site: Site, settings: dict[str, Any], managed: Path) -> Iterator[Path]:
    mode = settings.get("instructionFiles")
    yield managed / "CLAUDE.md"
    if mode == "managed-only":
        return
    yield folders.claude_home() / "CLAUDE.md"
    yield from _rules(site, folders.claude_home())
    chain = (*reversed(site.folder.parents), site.folder)
    has_own = any(
        site.has(folder / name)
        for folder in site.chain
        for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    )
    for folder in chain:
        yield from (
            folder / "CLAUDE.md",
            folder / ".claude" / "CLAUDE.md",
            *_rules(site, folder / ".claude"),
        )
        if mode == "claude-md-and-agents-md" or (mode == "claude-md-or-agents-md" and not has_own):
            yield folder / "AGENTS.md"
        yield folder / "CLAUDE.local.md"


def _rules(site: Site, folder: Path) -> list[Path]:
    return [path for path in site.walk(folder / "rules") if path.suffix == ".md"]


def _add_instructions(site: Site, startup: Startup, path: Path) -> None:
    if not site.has(path) or not site.claim(path) or not (content := site.read(path)):
        return
    if len(content.encode()) > LARGEST_FILE:
        site.losses.append(
            Loss("too-large", path, 1, "skipped: over 4 MiB", "Split it.", content, breaks_cap=True)
        )
        return
    front = split_front_matter(content if "rules" in path.parts else "", path)
    if front.problem:
        message = f"the front matter is not valid: {front.problem.cause}"
        site.losses.append(
            Loss("front-matter", path, front.problem.line or 1, message, "Put each glob in quotes.")
        )
    if front.text("paths"):
        startup.on_demand.append(
            Loaded(path, front.body, note=f"when {front.text('paths')} is read")
        )
        return
    body = front.body if front.fields else content
    first_line = content.count("\n", 0, len(content) - len(body)) + 1
    startup.instructions += with_imports(site, Loaded(path, body, first_line, strips_comments=True))


def _note_unread_agents_file(site: Site, startup: Startup) -> None:
    path = site.root / "AGENTS.md"
    has_own = any(site.scope(loaded.path) == "project" for loaded in startup.instructions)
    if not has_own and site.has(path) and site.claim(path) and (content := site.read(path)):
        message = f"{RULES} does not read AGENTS.md; from 2.1.277 it is reported to"
        site.losses.append(
            Loss("not-read", path, 1, message, "Add a CLAUDE.md that holds @AGENTS.md.", content)
        )


def _add_memory(site: Site, startup: Startup, settings: dict[str, Any]) -> None:
    is_off = str(settings["env"].get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")).lower() in ("1", "true")
    if is_off or settings.get("autoMemoryEnabled") is False:
        return
    places = [
        project / "memory"
        for folder in (site.root, site.folder)
        for project in folders.claude_projects(folder)
    ]
    if named := text(settings.get("autoMemoryDirectory")):
        places = files.expand(named, site.folder)
    if (folder := next((place for place in places if site.has(place / "MEMORY.md")), None)) is None:
        return
    index = folder / "MEMORY.md"
    content = site.read(index) or ""
    kept = (
        "".join(re.findall(r".*\n?", content)[:MEMORY_LINES])
        .encode()[:MEMORY_BYTES]
        .decode(errors="ignore")
    )
    startup.memory.append(Loaded(index, kept))
    if lost := content[len(kept) :].strip():
        message = f"auto memory is cut at {MEMORY_LINES} lines or {MEMORY_BYTES // 1000} KB"
        remedy = "Move detail into topic files, and keep MEMORY.md as their index."
        site.losses.append(
            Loss("memory-cut", index, kept.count("\n") + 1, message, remedy, lost, breaks_cap=True)
        )
    for path in site.children(folder):
        if path != index and path.suffix == ".md" and (topic := site.read(path)):
            startup.on_demand.append(Loaded(path, topic, note="memory topic, when recalled"))


def _add_servers(
    site: Site, startup: Startup, settings: dict[str, Any], plugins: dict[str, Path]
) -> None:
    moved = site.environment.get("CLAUDE_CONFIG_DIR")
    personal = (folders.claude_home() if moved else Path.home()) / ".claude.json"
    user = site.settings(personal)
    own = [table(table(user.get("projects")).get(str(folder))) for folder in site.chain]
    sources = [(personal, one) for one in (user, *own)]
    sources += (
        (folder / ".mcp.json", site.settings(folder / ".mcp.json")) for folder in site.chain
    )
    keys = ("disabledMcpjsonServers", "disabledMcpServers")
    disabled = {name for one in (settings, *own) for key in keys for name in texts(one.get(key))}
    for path, data in sources:
        startup.servers |= {
            name: path for name in table(data.get("mcpServers")) if name not in disabled
        }
    for plugin, folder in plugins.items():
        data = site.settings(folder / ".mcp.json")
        startup.servers |= {
            f"plugin:{plugin}:{name}": folder / ".mcp.json"
            for name in table(data.get("mcpServers", data))
        }


STARTUP_RULES = StartupRules(load=load, markers=MARKERS, usual_model="claude")

"""What Claude Code loads: its settings, instruction files, memory and MCP servers."""

import re
from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.home import claude_projects, managed_folder
from ctxdu.clients.claude_code.instructions import add_instructions
from ctxdu.clients.claude_code.listing import add_listing
from ctxdu.clients.claude_code.plugins import plugin_folders
from ctxdu.clients.claude_code.servers import add_servers
from ctxdu.clients.claude_code.settings import settings_for
from ctxdu.clients.claude_code.startup_history import skills_invoked_by, tools_sent_for_server
from ctxdu.clients.startup.loaded import Loaded, Startup
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.io.values import text

RULES = "Claude Code 2.1.240"  # The version whose behaviour these modules follow.
MEMORY_LINES = 200  # Claude Code loads no more lines of MEMORY.md than this,
MEMORY_BYTES = 25_000  # and no more bytes than this.


def load(site: Site) -> Startup:
    settings = settings_for((site.root, site.folder), site.environment, site.settings)
    startup = Startup(
        rules=RULES, settings_file=".claude/settings.json", model=text(settings.get("model"))
    )
    add_instructions(site, startup, settings)
    plugins = plugin_folders(site, settings)
    add_listing(site, startup, settings, plugins)
    _add_memory(site, startup, settings)
    add_servers(site, startup, settings, plugins)
    return startup


def _add_memory(site: Site, startup: Startup, settings: dict[str, Any]) -> None:
    folder = _memory_folder(site, settings)
    if folder is None:
        return
    index = folder / "MEMORY.md"
    content = site.read(index) or ""
    first_lines = "".join(re.findall(r".*\n?", content)[:MEMORY_LINES])
    kept = first_lines.encode()[:MEMORY_BYTES].decode(errors="ignore")
    startup.memory.append(Loaded(path=index, text=kept))
    if lost := content[len(kept) :].strip():
        site.losses.append(
            Loss(
                code="memory-cut",
                path=index,
                line=kept.count("\n") + 1,
                message=f"auto memory is cut at {MEMORY_LINES} lines or {MEMORY_BYTES // 1000} KB",
                remedy="Move detail into topic files, and keep MEMORY.md as their index.",
                text=lost,
                breaks_cap=True,
            )
        )
    for path in site.children(folder):
        if path != index and path.suffix == ".md" and (topic := site.read(path)):
            note = "memory topic, when recalled"
            startup.on_demand.append(Loaded(path=path, text=topic, note=note))


def _memory_folder(site: Site, settings: dict[str, Any]) -> Path | None:
    """None if automatic memory is off, or holds nothing yet."""
    disabled = str(settings["env"].get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")).lower()
    if disabled in ("1", "true") or settings.get("autoMemoryEnabled") is False:
        return None
    if named := text(settings.get("autoMemoryDirectory")):
        places = files.expand(named, site.folder)
    else:
        projects = claude_projects(site.root) + claude_projects(site.folder)
        places = [project / "memory" for project in projects]
    return next((place for place in places if site.has(place / "MEMORY.md")), None)


STARTUP_RULES = StartupRules(
    load=load,
    markers=("CLAUDE.md", ".claude", "CLAUDE.local.md", ".mcp.json"),
    usual_model="claude",
    managed_folder=managed_folder,
    skills_invoked_by=skills_invoked_by,
    tools_sent_for_server=tools_sent_for_server,
)

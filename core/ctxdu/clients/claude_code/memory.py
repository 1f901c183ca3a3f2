"""Claude Code's automatic memory: an index that always loads, and topics that load on demand."""

from pathlib import Path

from ctxdu.clients.claude_code.home import claude_projects
from ctxdu.clients.claude_code.worktree import main_checkout
from ctxdu.clients.settings import Settings, is_on
from ctxdu.clients.startup.loaded import Loaded, Startup
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.io.values import text
from ctxdu.shorten.markdown import blocks, split_lines

MEMORY_LINES = 200  # Claude Code loads no more lines of MEMORY.md than this,
MEMORY_BYTES = 25_000  # and no more bytes than this.


def add_memory(site: Site, startup: Startup, settings: Settings) -> None:
    folder = _memory_folder(site, settings)
    if folder is None:
        return
    index = folder / "MEMORY.md"
    content = site.read(index) or ""
    kept = _within_caps(content)
    startup.memory.append(Loaded(path=index, text=kept, strips_comments=True))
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


def _within_caps(content: str) -> str:
    """The start of the index. Block comments are removed first, so they use up neither cap."""
    lines = split_lines(content)
    comment_lines: set[int] = set()
    for block in blocks(content):
        html = "".join(lines[block.start : block.end]).strip()
        if block.kind == "html_block" and html.startswith("<!--") and html.endswith("-->"):
            comment_lines.update(range(block.start, block.end))

    kept = []
    lines_left = MEMORY_LINES
    bytes_left = MEMORY_BYTES
    for number, line in enumerate(lines):
        if number in comment_lines:
            kept.append(line)
            continue
        if lines_left == 0 or bytes_left <= 0:
            break
        kept.append(line.encode()[:bytes_left].decode(errors="ignore"))
        lines_left -= 1
        bytes_left -= len(line.encode())
        if bytes_left < 0:
            break
    return "".join(kept)


def _memory_folder(site: Site, settings: Settings) -> Path | None:
    """None if automatic memory is off, or holds nothing yet."""
    is_disabled = is_on(settings["env"].get("CLAUDE_CODE_DISABLE_AUTO_MEMORY"))
    if is_disabled or settings.get("autoMemoryEnabled") is False:
        return None
    if named := text(settings.get("autoMemoryDirectory")):
        places = files.expand(named, site.folder)
    else:
        repository = main_checkout(site.root) or site.root
        projects = claude_projects(repository) + claude_projects(site.folder)
        places = [project / "memory" for project in projects]
    return next((place for place in places if site.has(place / "MEMORY.md")), None)

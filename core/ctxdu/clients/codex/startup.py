"""What Codex loads: its settings, AGENTS.md files, skills and MCP servers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ctxdu.clients.codex.home import codex_home, config_files, managed_folder
from ctxdu.clients.codex.listing import add_listing, assumed_model
from ctxdu.clients.codex.servers import add_servers
from ctxdu.clients.startup.loaded import Loaded, Startup
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.io.values import number, text, texts

RULES = "Codex 0.147"  # The version whose behaviour these modules follow.
MOST_BYTES = 32 * 1024  # Codex's default for project_doc_max_bytes.
_INSTRUCTION_NAMES = ("AGENTS.override.md", "AGENTS.md")  # In each folder, the first wins.


def load(site: Site) -> Startup:
    user_config = site.shown(codex_home() / "config.toml")
    startup = Startup(rules=RULES, settings_file=".codex/config.toml", hiding_file=user_config)
    config: dict[str, Any] = {}
    for path in config_files(site.chain):
        config |= site.settings(path)
    startup.model = text(config.get("model"))
    startup.assumed = assumed_model(site, config)
    _add_instructions(site, startup, config)
    add_listing(site, startup, config)
    add_servers(site, startup)
    return startup


def _add_instructions(site: Site, startup: Startup, config: dict[str, Any]) -> None:
    if personal := _first_with_text(site, codex_home(), _INSTRUCTION_NAMES):
        startup.instructions.append(personal)
    names = (*_INSTRUCTION_NAMES, *texts(config.get("project_doc_fallback_filenames")))
    chain = _project_folders(site, texts(config.get("project_root_markers")))
    found = [loaded for folder in chain if (loaded := _first_with_text(site, folder, names))]
    limit = config.get("project_doc_max_bytes")
    _add_within_limit(site, startup, found, MOST_BYTES if limit is None else number(limit))
    for path in site.below(*_INSTRUCTION_NAMES):
        if content := site.read(path):
            note = "when Codex starts there"
            startup.on_demand.append(Loaded(path=path, text=content, note=note))


def _project_folders(site: Site, root_markers: list[str]) -> list[Path]:
    """From the project's root, which is the nearest folder with a marker, down to this folder."""
    if not root_markers:
        return site.chain
    upwards = [folder for folder in (site.folder, *site.folder.parents) if site.counts(folder)]
    for index, folder in enumerate(upwards):
        if any(files.stamp(folder / marker) for marker in root_markers):
            return list(reversed(upwards[: index + 1]))
    return upwards[:1]


def _first_with_text(site: Site, folder: Path, names: Sequence[str]) -> Loaded | None:
    for name in names:
        path = folder / name
        content = site.read(path) or ""
        if content.strip():
            return Loaded(path=path, text=content) if site.claim(path) else None
    return None


def _add_within_limit(site: Site, startup: Startup, found: list[Loaded], limit: int) -> None:
    """The file that crosses the limit is cut at the byte, and deeper ones are left out."""
    total = sum(len(loaded.text.encode()) for loaded in found)
    room = limit
    for loaded in found:
        data = loaded.text.encode()
        kept = data[:room].decode(errors="ignore")
        extent = "is wholly"
        if kept:
            startup.instructions.append(Loaded(path=loaded.path, text=kept))
            extent = f"is cut here: {len(data) - room:,} of its {len(data):,} bytes are"
        if lost := loaded.text[len(kept) :]:
            site.losses.append(
                Loss(
                    code="instructions-cut",
                    path=loaded.path,
                    line=kept.count("\n") + 1,
                    message=f"{loaded.path.name} {extent} past Codex's limit of {limit:,} bytes",
                    remedy=(
                        "Move sections into skills, "
                        f"or pay for all with project_doc_max_bytes = {total}."
                    ),
                    text=lost,
                    breaks_cap=True,
                    settings={"project_doc_max_bytes": total},
                )
            )
        room = max(0, room - len(data))


STARTUP_RULES = StartupRules(
    load=load,
    markers=("AGENTS.md", "AGENTS.override.md", ".agents", ".codex"),
    usual_model="gpt-5",
    managed_folder=managed_folder,
)

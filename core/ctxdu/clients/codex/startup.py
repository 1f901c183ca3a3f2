"""What Codex loads."""

import contextlib
import os
from pathlib import Path
from typing import Any

from ctxdu.clients.startup.listing import add_body, cap_description, listing_size, read_listed
from ctxdu.clients.startup.loaded import Listed, Loaded, Startup
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files, folders
from ctxdu.io.values import number, table, tables, text, texts
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.items.skill_files import is_skill_file
from ctxdu.model.errors import InputError
from ctxdu.shorten.text import largest

RULES = "Codex 0.147"
MARKERS = ("AGENTS.md", "AGENTS.override.md", ".agents", ".codex")
MOST_BYTES, LONGEST_DESCRIPTION = 32 * 1024, 1024
BUDGET_FRACTION, ASSUMED_WINDOW, BYTES_PER_TOKEN = 0.02, 272_000, 4
_NAMES = ("AGENTS.override.md", "AGENTS.md")


def load(site: Site) -> Startup:
    config: dict[str, Any] = {}
    startup = Startup(RULES, ".codex/config.toml")
    for home in dict.fromkeys(
        (folders.codex_home(), *(folder / ".codex" for folder in site.chain))
    ):
        config |= (own := site.settings(home / "config.toml"))
        servers = table(own.get("mcp_servers")).items()
        startup.servers |= {
            name: home / "config.toml" for name, one in servers if table(one).get("enabled", True)
        }
    startup.model = text(config.get("model"))
    if personal := _first_with_text(site, folders.codex_home(), _NAMES):
        startup.instructions.append(personal)
    names = (*_NAMES, *texts(config.get("project_doc_fallback_filenames")))
    chain = _chain(site, texts(config.get("project_root_markers")))
    found = [loaded for folder in chain if (loaded := _first_with_text(site, folder, names))]
    limit = config.get("project_doc_max_bytes")
    _add_within(site, startup, found, MOST_BYTES if limit is None else number(limit))
    for path in site.below(*_NAMES):
        if content := site.read(path):
            startup.on_demand.append(Loaded(path, content, note="when Codex starts there"))
    _add_skills(site, startup, config)
    return startup


def _chain(site: Site, markers: list[str]) -> list[Path]:
    upwards = [folder for folder in (site.folder, *site.folder.parents) if site.counts(folder)]
    marked = (i for i, folder in enumerate(upwards) if any((folder / m).exists() for m in markers))
    return upwards[: next(marked, 0) + 1][::-1] if markers else site.chain


def _first_with_text(site: Site, folder: Path, names: tuple[str, ...]) -> Loaded | None:
    for path in (folder / name for name in names):
        if (content := site.read(path)) and content.strip():
            return Loaded(path, content) if site.claim(path) else None
    return None


def _add_within(site: Site, startup: Startup, found: list[Loaded], limit: int) -> None:
    """The file that crosses the limit is cut at the byte, and deeper ones are left out."""
    total, room = sum(len(loaded.text.encode()) for loaded in found), limit
    for loaded in found:
        data = loaded.text.encode()
        kept, over = data[:room].decode(errors="ignore"), len(data) - room
        room = max(0, -over)
        if kept:
            startup.instructions.append(Loaded(loaded.path, kept))
        if lost := loaded.text[len(kept) :]:
            what = f"is cut here: {over:,} of its {len(data):,} bytes are" if kept else "is wholly"
            message = f"{loaded.path.name} {what} past Codex's limit of {limit:,} bytes"
            remedy = (
                f"Move sections into skills, or pay for all with project_doc_max_bytes = {total}."
            )
            line, settings = kept.count("\n") + 1, {"project_doc_max_bytes": total}
            site.losses.append(
                Loss("instructions-cut", loaded.path, line, message, remedy, lost, True, settings)
            )


def _add_skills(site: Site, startup: Startup, config: dict[str, Any]) -> None:
    project = [folder / name for folder in reversed(site.chain) for name in (".agents", ".codex")]
    homes = (
        *project,
        Path.home() / ".agents",
        folders.codex_home(),
        folders.system_folder("codex"),
    )
    rules = tables(table(config.get("skills")).get("config"))
    off = [rule for rule in rules if rule.get("enabled") is False]
    disabled = {
        os.path.realpath(files.joined(site.folder, text(rule.get("path"))))
        for rule in off
        if "path" in rule
    }
    for path in (path for home in dict.fromkeys(homes) for path in site.walk(home / "skills")):
        is_disabled = {os.path.realpath(path), os.path.realpath(path.parent)} & disabled
        if not is_skill_file(path) or is_disabled or not (found := read_listed(site, path)):
            continue
        listed, is_hidden = found[0], not _allows_implicit_use(site, path)
        if any(rule.get("name") == listed.name for rule in off):
            continue
        add_body(startup, listed, is_hidden=is_hidden)
        if not is_hidden:
            # Codex sends the absolute path; a relative one is the same on any machine.
            listed.suffix = f" (file: {site.shown(path)})"
            listed.hiding = {"skills": {"config": [{"path": str(path), "enabled": False}]}}
            cap_description(site, listed, LONGEST_DESCRIPTION)
            startup.listing.append(listed)
    window = site.window or number(config.get("model_context_window")) or ASSUMED_WINDOW
    _apply_budget(site, startup.listing, round(window * BUDGET_FRACTION) * BYTES_PER_TOKEN)


def _allows_implicit_use(site: Site, skill: Path) -> bool:
    path = skill.parent / "agents" / "openai.yaml"
    with contextlib.suppress(InputError):
        data = table(parse_yaml(site.read(path) or "", path))
        return table(data.get("policy", data)).get("allow_implicit_invocation") is not False
    return True


def _apply_budget(site: Site, listing: list[Listed], budget: int) -> None:
    """Descriptions shrink first, and then skills are left out."""
    if (size := listing_size(listing)) <= budget:
        return
    whole, place = [listed.description for listed in listing], listing[-1].path.parent.parent

    def fits_at(length: int) -> bool:
        for listed, description in zip(listing, whole, strict=True):
            listed.description = description[:length]
        return listing_size(listing) <= budget

    length = largest(LONGEST_DESCRIPTION, fits_at, guess=LONGEST_DESCRIPTION)
    fits_at(length)
    lost = [description[length:] for description in whole]
    for listed, rest in zip(listing, lost, strict=True):
        listed.note = "description at risk" if rest else ""
    kept = largest(len(listing), lambda n: listing_size(listing[:n]) <= budget, guess=len(listing))
    omitted = f", and {len(listing) - kept:,} skills left out" if kept < len(listing) else ""
    lost += (listed.entry for listed in listing[kept:])
    del listing[kept:]
    message = (
        f"the skill listing is {size - budget:,} characters over its budget of {budget:,}; "
        f"descriptions are cut to about {length} characters{omitted}"
    )
    remedy = "Disable or shorten skills."
    site.losses.append(
        Loss("listing-overflow", place, 0, message, remedy, "\n".join(filter(None, lost)), True)
    )


STARTUP_RULES = StartupRules(load=load, markers=MARKERS, usual_model="gpt-5")

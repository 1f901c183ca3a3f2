"""Codex's listing of skills."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctxdu.clients.codex.home import codex_home, managed_folder
from ctxdu.clients.startup.listing import add_body, cap_description, listing_size, read_listed
from ctxdu.clients.startup.loaded import Listed, Startup
from ctxdu.clients.startup.overflow import Overflow
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.io.values import number, table, tables, text
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.items.skill_files import is_skill_file
from ctxdu.model.errors import InputError
from ctxdu.shorten.text import largest

LONGEST_DESCRIPTION = 1024  # Characters: Codex's own cap.
BUDGET_FRACTION = 0.02  # The part of the window that Codex gives to the listing.
BYTES_PER_TOKEN = 4  # How Codex turns that budget into a length.
ASSUMED_WINDOW = 272_000  # The window of the GPT-5 models, unless a setting or --window differs.


def add_listing(site: Site, startup: Startup, config: dict[str, Any]) -> None:
    rules = tables(table(config.get("skills")).get("config"))
    disabling = [rule for rule in rules if rule.get("enabled") is False]
    disabled_names = {text(rule.get("name")) for rule in disabling if "name" in rule}
    disabled_paths = {
        os.path.realpath(files.joined(site.folder, text(rule.get("path"))))
        for rule in disabling
        if "path" in rule
    }
    for path in _skill_files(site):
        # A rule may name the skill's file or its folder.
        if {os.path.realpath(path), os.path.realpath(path.parent)} & disabled_paths:
            continue
        file = read_listed(site, path)
        if file and file.listed.name not in disabled_names:
            _add_skill(site, startup, file.listed)
    window = site.window or number(config.get("model_context_window")) or ASSUMED_WINDOW
    _apply_budget(site, startup.listing, round(window * BUDGET_FRACTION) * BYTES_PER_TOKEN)


def _skill_files(site: Site) -> list[Path]:
    homes = [folder / name for folder in reversed(site.chain) for name in (".agents", ".codex")]
    homes += [Path.home() / ".agents", codex_home(), managed_folder()]
    paths = [path for home in dict.fromkeys(homes) for path in site.walk(home / "skills")]
    return [path for path in paths if is_skill_file(path)]


def _add_skill(site: Site, startup: Startup, listed: Listed) -> None:
    is_hidden = not _allows_implicit_use(site, listed.path)
    add_body(startup, listed, is_hidden=is_hidden)
    if is_hidden:
        return
    # Codex sends the absolute path; a relative one is the same on any machine.
    listed.suffix = f" (file: {site.shown(listed.path)})"
    listed.hiding = {"skills": {"config": [{"path": str(listed.path), "enabled": False}]}}
    cap_description(site, listed, LONGEST_DESCRIPTION)
    startup.listing.append(listed)


def _allows_implicit_use(site: Site, skill: Path) -> bool:
    path = skill.parent / "agents" / "openai.yaml"
    try:
        data = table(parse_yaml(site.read(path) or "", path))
    except InputError:
        return True
    policy = table(data.get("policy", data))
    return policy.get("allow_implicit_invocation") is not False


def _apply_budget(site: Site, listing: list[Listed], budget: int) -> None:
    """Descriptions shrink first, and then skills are left out."""
    size = listing_size(listing)
    if size <= budget:
        return
    skills_folder = listing[-1].path.parent.parent
    whole = [replace(listed) for listed in listing]
    length, lost, left_out = _shrink(listing, budget)
    message = (
        f"the skill listing is {size - budget:,} characters over its budget of {budget:,}; "
        f"descriptions are cut to about {length} characters"
    )
    if left_out:
        message += f", and {len(left_out):,} skills left out"
        lost += [listed.entry for listed in left_out]
    site.losses.append(
        Overflow(
            code="listing-overflow",
            whole=whole,
            shrink=lambda entries: _shrink(entries, budget),
            path=skills_folder,
            line=None,
            message=message,
            remedy="Disable or shorten skills.",
            text="\n".join(lost),
            breaks_cap=True,
        )
    )


def _shrink(listing: list[Listed], budget: int) -> tuple[int, list[str], list[Listed]]:
    """Returns the length of a description, the ends cut off, and the skills left out."""
    length, lost = _shorten_descriptions(listing, budget)
    kept = largest(len(listing), lambda n: listing_size(listing[:n]) <= budget, guess=len(listing))
    left_out = listing[kept:]
    del listing[kept:]
    return length, lost, left_out


def _shorten_descriptions(listing: list[Listed], budget: int) -> tuple[int, list[str]]:
    """Cuts all descriptions to the longest length that fits. Returns it, and the cut-off ends."""

    def fits_at(length: int) -> bool:
        trial = [replace(listed, description=listed.description[:length]) for listed in listing]
        return listing_size(trial) <= budget

    length = largest(LONGEST_DESCRIPTION, fits_at, guess=LONGEST_DESCRIPTION)
    lost = []
    for listed in listing:
        listed.note = ""
        if end := listed.description[length:]:
            lost.append(end)
            listed.description = listed.description[:length]
            listed.note = "description at risk"
    return length, lost

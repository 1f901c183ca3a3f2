"""Codex's listing of skills."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctxdu.clients.codex.home import codex_home, managed_folder
from ctxdu.clients.models import window_for_model
from ctxdu.clients.startup.front_matter import Parser
from ctxdu.clients.startup.hiding import POLICY_FILE
from ctxdu.clients.startup.listing import (
    add_body,
    cap_description,
    has_fields,
    listing_size,
    read_listed,
)
from ctxdu.clients.startup.loaded import Listed, Startup
from ctxdu.clients.startup.overflow import Overflow
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.io.values import number, table, tables, text
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.items.skill_files import is_skill_file
from ctxdu.model.errors import InputError
from ctxdu.model.review import AssumedModel
from ctxdu.shorten.text import largest

LONGEST_DESCRIPTION = 1024  # Characters: Codex's own cap.
BUDGET_FRACTION = 0.02  # The part of the window that Codex gives to the listing.
BYTES_PER_TOKEN = 4  # How Codex turns that budget into a length.
DEFAULT_MODEL = "gpt-5"
# It quotes a bare value, at any depth, that holds a colon or starts like a list or a map.
_PARSER = Parser(
    quotes=re.compile(
        r"""^(?P<key> *[\w-]+):[ \t]+(?![ \t"'|>])(?=.*:\s|[\[{@`])(?P<value>.+)""", re.M
    )
)


def assumed_model(site: Site, config: dict[str, Any]) -> AssumedModel:
    chosen = text(config.get("model"))
    model = chosen or DEFAULT_MODEL
    given = site.window or number(config.get("model_context_window"))
    window = given or window_for_model(model) or window_for_model(DEFAULT_MODEL) or 0
    return AssumedModel(chosen=chosen, model=model, window=window)


def add_listing(site: Site, startup: Startup, config: dict[str, Any]) -> None:
    user_config = site.settings(codex_home() / "config.toml")  # A project's rules do not count.
    rules = tables(table(user_config.get("skills")).get("config"))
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
        file = read_listed(site, path, _PARSER)
        if file is None or file.listed.name in disabled_names:
            continue
        if has_fields(site, file, "description"):
            _add_skill(site, startup, file.listed)
    window = assumed_model(site, config).window
    _apply_budget(site, startup.listing, round(window * BUDGET_FRACTION) * BYTES_PER_TOKEN)


def _skill_files(site: Site) -> list[Path]:
    homes = [folder / name for folder in reversed(site.chain) for name in (".agents", ".codex")]
    homes += [Path.home() / ".agents", codex_home(), managed_folder()]
    found = []
    for place in dict.fromkeys(home / "skills" for home in homes):
        for path in filter(is_skill_file, site.walk(place)):
            hidden = [part for part in path.relative_to(place).parts if part.startswith(".")]
            if not hidden:
                found.append(path)
            elif hidden != [".system"]:  # Codex's built-in skills, which a review leaves out.
                _report_hidden(site, path, hidden[0])
    return found


def _report_hidden(site: Site, path: Path, folder_name: str) -> None:
    if site.counts(path):
        site.losses.append(
            Loss(
                code="misplaced-skill",
                path=path,
                message=f"not loaded: Codex skips hidden folders such as {folder_name}",
                remedy="Move it to a folder whose name does not start with a dot.",
            )
        )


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
    path = skill.parent / POLICY_FILE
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

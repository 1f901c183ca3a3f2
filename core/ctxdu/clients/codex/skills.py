"""The skills that Codex finds, and its listing of them."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctxdu.clients.codex.discovery import codex_home, managed_folder
from ctxdu.clients.content import OMITTED_NOTE
from ctxdu.clients.settings import Settings, settings_in
from ctxdu.clients.startup.listing import (
    POLICY_FILE,
    Parser,
    cap_description,
    has_fields,
    listing_size,
    read_listed,
    report_overflow,
    report_unlisted,
)
from ctxdu.clients.startup.rules import Listed, Startup
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.io.values import number, table, tables, text
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.model.errors import InputError
from ctxdu.pruning.prose import largest
from ctxdu.pruning.skills import is_skill_file

LONGEST_NAME = 64
DEEPEST_SKILL = 6  # Folders below that of the skills.
_PLUGIN_FOLDERS = (".codex-plugin", ".claude-plugin", ".cursor-plugin")
LONGEST_DESCRIPTION = 1024  # Characters: Codex's own cap.
BUDGET_FRACTION = 0.02  # The part of the window that Codex gives to the listing.
BYTES_PER_TOKEN = 4  # How Codex turns that budget into a length.
# It quotes a bare value, at any depth, that holds a colon or starts like a list or a map.
_PARSER = Parser(
    quotes=re.compile(
        r"""^(?P<key> *[\w-]+):[ \t]+(?![ \t"'|>])(?=.*:\s|[\[{@`])(?P<value>.+)""", re.M
    )
)


def add_listing(site: Site, startup: Startup, config: Settings, window: int) -> None:
    options = table(config.get("skills"))
    is_sent = options.get("include_instructions") is not False
    has_descriptions = table(config.get("features")).get("omit_skill_descriptions") is False
    for listed in _enabled_skills(site):
        is_hidden = not (is_sent and _allows_implicit_use(site, listed.path))
        startup.add_entry(listed, is_hidden=is_hidden)
        if is_hidden:
            continue
        listed.hiding = {"skills": {"config": [{"path": str(listed.path), "enabled": False}]}}
        if has_descriptions:
            _cap_description(site, listed)
        else:
            listed.description, listed.note = "", OMITTED_NOTE
            listed.suffix = listed.suffix.lstrip()
    tokens = number(options.get("max_context_tokens")) or round(window * BUDGET_FRACTION)
    _apply_budget(site, startup, tokens * BYTES_PER_TOKEN)


def _cap_description(site: Site, listed: Listed) -> None:
    if len(listed.description) > LONGEST_DESCRIPTION:
        cap_description(site, listed, LONGEST_DESCRIPTION)
        listed.description = listed.description[: -len("...")] + "..."  # Codex's ellipsis.


def _enabled_skills(site: Site) -> Iterator[Listed]:
    user_config = site.settings(codex_home() / "config.toml")  # A project's rules do not count.
    rules = tables(table(user_config.get("skills")).get("config"))
    disabling = [rule for rule in rules if rule.get("enabled") is False]
    disabled_names = {text(rule.get("name")) for rule in disabling if "name" in rule}
    disabled_paths = {
        os.path.realpath(files.joined(site.folder, text(rule.get("path"))))
        for rule in disabling
        if "path" in rule
    }
    for path, short_path in _skill_files(site):
        # A rule may name the skill's file or its folder.
        if {os.path.realpath(path), os.path.realpath(path.parent)} & disabled_paths:
            continue
        listed = read_listed(site, path, _PARSER)
        if listed is None or not _is_accepted(site, listed):
            continue
        listed.name = _plugin_prefix(site, path) + listed.name
        listed.suffix = f" (file: {short_path})"
        if listed.name not in disabled_names:
            yield listed


def _skill_files(site: Site) -> Iterator[tuple[Path, str]]:
    """Each with its path as the listing has it, where a folder of skills is r0, r1 and so on."""
    homes = [folder / name for folder in reversed(site.chain) for name in (".agents", ".codex")]
    homes += [Path.home() / ".agents", codex_home(), managed_folder()]
    for index, place in enumerate(dict.fromkeys(home / "skills" for home in homes)):
        for path in filter(is_skill_file, site.walk(place)):
            inside = path.relative_to(place)
            # .system holds Codex's built-in skills, which are not the user's.
            if inside.parts[0] == ".system" or not site.counts(path):
                continue
            if fault := _fault_in_place(path, inside.parts[:-1]):
                cause, remedy = fault
                site.lose("misplaced-skill", path, message=f"not loaded: {cause}", remedy=remedy)
            else:
                yield path, f"r{index}/{inside.as_posix()}"


def _fault_in_place(path: Path, folders: tuple[str, ...]) -> tuple[str, str] | None:
    """Why Codex does not find this file, and the remedy."""
    if hidden := [name for name in folders if name.startswith(".")]:
        cause = f"Codex skips hidden folders such as {hidden[0]}"
        return cause, "Move it to a folder whose name does not start with a dot."
    if len(folders) > DEEPEST_SKILL:
        return f"Codex looks only {DEEPEST_SKILL} folders down", "Move it up."
    if path.name != "SKILL.md":
        return "Codex looks only for the name SKILL.md", "Rename it, with those capitals."
    if path.is_symlink() and files.is_file(path):
        return "Codex skips a SKILL.md that is a link", "Link to the skill's folder instead."
    return None


def _is_accepted(site: Site, listed: Listed) -> bool:
    if not has_fields(site, listed, "description"):
        return False
    with files.opened(listed.path) as stream:  # Decoding would hide a byte-order mark.
        first_line = stream.readline()
    if first_line.strip() != b"---":
        cause = "a blank line or a byte-order mark comes before its front matter"
        remedy = "Save it as UTF-8 with no mark, and with --- as its first line."
    elif len(listed.name) > LONGEST_NAME:
        cause, remedy = f"its name has over {LONGEST_NAME} characters", "Shorten the name."
    else:
        return True
    report_unlisted(site, listed, cause, remedy)
    return False


def _plugin_prefix(site: Site, skill: Path) -> str:
    """A skill anywhere inside a plugin's folder takes its name, installed or not."""
    for folder in Path(os.path.realpath(skill)).parents:
        for name in _PLUGIN_FOLDERS:
            manifest = folder / name / "plugin.json"
            if site.has(manifest):
                return f"{text(settings_in(manifest).get('name')) or folder.name}:"
    return ""


def _allows_implicit_use(site: Site, skill: Path) -> bool:
    path = skill.parent / POLICY_FILE
    try:
        data = table(parse_yaml(site.read(path) or "", path))
    except InputError:
        return True
    policy = table(data.get("policy", data))
    return policy.get("allow_implicit_invocation") is not False


def _apply_budget(site: Site, startup: Startup, budget: int) -> None:
    if listing_size(startup.listing) <= budget:
        return
    startup.overflowing = [replace(listed) for listed in startup.listing]
    startup.shrink = partial(_shrink, budget=budget)
    length, left_out = _shrink(startup.listing, budget)
    ends = [end for listed in startup.overflowing if (end := listed.description[length:])]
    outcomes = [f"descriptions are cut to about {length} characters"] if ends else []
    if left_out:
        outcomes.append(f"{len(left_out):,} skills left out")
    outcome = ", and ".join(outcomes)
    lost = "\n".join([*ends, *(listed.entry for listed in left_out)])
    report_overflow(site, startup, budget, outcome, remedy="Disable or shorten skills.", text=lost)


def _shrink(listing: list[Listed], budget: int) -> tuple[int, list[Listed]]:
    """Cuts all descriptions to one length, and then leaves skills out. Returns both."""

    def fits_at(length: int) -> bool:
        trial = [replace(listed, description=listed.description[:length]) for listed in listing]
        return listing_size(trial) <= budget

    length = largest(LONGEST_DESCRIPTION, fits_at, guess=LONGEST_DESCRIPTION)
    for listed in listing:
        if listed.description[length:]:
            listed.note = "description at risk"
        listed.description = listed.description[:length]
    kept = largest(len(listing), lambda n: listing_size(listing[:n]) <= budget, guess=len(listing))
    left_out = listing[kept:]
    del listing[kept:]
    return length, left_out

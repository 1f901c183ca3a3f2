"""What Codex loads: its settings, AGENTS.md files, skills and MCP servers."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctxdu.clients.codex.discovery import codex_home, config_files, managed_folder
from ctxdu.clients.models import window_for_model
from ctxdu.clients.settings import Settings
from ctxdu.clients.startup.listing import (
    POLICY_FILE,
    Parser,
    cap_description,
    has_fields,
    listing_size,
    read_listed,
    report_overflow,
)
from ctxdu.clients.startup.rules import Listed, Loaded, Startup, StartupRules
from ctxdu.clients.startup.servers import (
    Deferral,
    Server,
    is_filtered_out,
    launch_of,
    merged_servers,
    name_for_model,
)
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.io.values import number, table, tables, text, texts
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.model.errors import InputError
from ctxdu.model.review import AssumedModel
from ctxdu.pruning.prose import largest
from ctxdu.pruning.skills import is_skill_file

MOST_BYTES = 32 * 1024  # Codex's default for project_doc_max_bytes.
_INSTRUCTION_NAMES = ("AGENTS.override.md", "AGENTS.md")  # In each folder, the first wins.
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
FIRST_WITH_SEARCH = (5, 4)  # The first version of GPT that can search for tools.
_GPT_VERSION = re.compile(r"gpt-(\d{1,3})(?:\.(\d{1,3}))?")


def load(site: Site) -> Startup:
    layers = [(path, site.settings(path)) for path in config_files(site.chain)]
    config = {key: value for _, layer in layers for key, value in layer.items()}
    assumed = _assumed_model(site, config)
    user_config = site.shown(codex_home() / "config.toml")
    startup = Startup(model=assumed.chosen, assumed=assumed, hiding_file=user_config)
    _add_instructions(site, startup, config)
    _add_listing(site, startup, assumed.window)
    _add_servers(startup, layers)
    return startup


def _add_instructions(site: Site, startup: Startup, config: Settings) -> None:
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
            site.lose(
                "instructions-cut",
                loaded.path,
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
        room = max(0, room - len(data))


def _assumed_model(site: Site, config: Settings) -> AssumedModel:
    chosen = text(config.get("model"))
    model = chosen or DEFAULT_MODEL
    given = site.window or number(config.get("model_context_window"))
    window = given or window_for_model(model) or window_for_model(DEFAULT_MODEL) or 0
    return AssumedModel(chosen=chosen, model=model, window=window)


def _add_listing(site: Site, startup: Startup, window: int) -> None:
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
        listed = read_listed(site, path, _PARSER)
        if listed is None or listed.name in disabled_names:
            continue
        if has_fields(site, listed, "description"):
            _add_skill(site, startup, listed)
    _apply_budget(site, startup, round(window * BUDGET_FRACTION) * BYTES_PER_TOKEN)


def _skill_files(site: Site) -> list[Path]:
    homes = [folder / name for folder in reversed(site.chain) for name in (".agents", ".codex")]
    homes += [Path.home() / ".agents", codex_home(), managed_folder()]
    found = []
    for place in dict.fromkeys(home / "skills" for home in homes):
        for path in filter(is_skill_file, site.walk(place)):
            hidden = [part for part in path.relative_to(place).parts if part.startswith(".")]
            if not hidden:
                found.append(path)
            # .system holds Codex's built-in skills, which a review leaves out.
            elif hidden != [".system"] and site.counts(path):
                message = f"not loaded: Codex skips hidden folders such as {hidden[0]}"
                remedy = "Move it to a folder whose name does not start with a dot."
                site.lose("misplaced-skill", path, message=message, remedy=remedy)
    return found


def _add_skill(site: Site, startup: Startup, listed: Listed) -> None:
    is_hidden = not _allows_implicit_use(site, listed.path)
    startup.add_entry(listed, is_hidden=is_hidden)
    if is_hidden:
        return
    # Codex sends the absolute path; a relative one is the same on any machine.
    listed.suffix = f" (file: {site.shown(listed.path)})"
    listed.hiding = {"skills": {"config": [{"path": str(listed.path), "enabled": False}]}}
    cap_description(site, listed, LONGEST_DESCRIPTION)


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
    outcome = f"descriptions are cut to about {length} characters"
    if left_out:
        outcome += f", and {len(left_out):,} skills left out"
    lost = "\n".join([*ends, *(listed.entry for listed in left_out)])
    report_overflow(site, startup, budget, outcome, remedy="Disable or shorten skills.", text=lost)


def _shrink(listing: list[Listed], budget: int) -> tuple[int, list[Listed]]:
    """Cuts all descriptions to one length, and then leaves skills out. Returns both."""

    def fits_at(length: int) -> bool:
        trial = [replace(listed, description=listed.description[:length]) for listed in listing]
        return listing_size(trial) <= budget

    length = largest(LONGEST_DESCRIPTION, fits_at, guess=LONGEST_DESCRIPTION)
    for listed in listing:
        listed.note = "description at risk" if listed.description[length:] else ""
        listed.description = listed.description[:length]
    kept = largest(len(listing), lambda n: listing_size(listing[:n]) <= budget, guess=len(listing))
    left_out = listing[kept:]
    del listing[kept:]
    return length, left_out


def _add_servers(startup: Startup, layers: list[tuple[Path, Settings]]) -> None:
    for name, (path, config) in merged_servers(layers, "mcp_servers").items():
        if config.get("enabled", True):
            startup.servers[name] = Server(
                name=name,
                path=path,
                launch=launch_of(
                    config.get("command"),
                    config.get("args"),
                    config.get("env"),
                    folder=text(config.get("cwd")),
                    inherited=tuple(texts(config.get("env_vars"))),
                ),
                is_remote="url" in config,
                tool_prefix=f"mcp__{name_for_model(name)}__",
                deferral=_deferral(startup.model),
                is_hidden=partial(is_filtered_out, config, "enabled_tools", "disabled_tools"),
            )


def _deferral(model: str) -> Deferral:
    """With no model named, it is the default one, which can search."""
    version = _GPT_VERSION.search(model)
    is_recent = version and (int(version[1]), int(version[2] or 0)) >= FIRST_WITH_SEARCH
    if is_recent or not model:
        return Deferral(is_on=True, lists_names=False)
    return Deferral(is_on=False, reason=f"{model} is assumed to have no tool search")


STARTUP_RULES = StartupRules(
    load=load,
    version="Codex 0.147",
    settings_file=".codex/config.toml",
    markers=("AGENTS.md", "AGENTS.override.md", ".agents", ".codex"),
    usual_model="gpt-5",
    managed_folder=managed_folder,
)

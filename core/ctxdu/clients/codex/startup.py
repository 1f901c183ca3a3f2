"""What Codex loads: its settings, AGENTS.md files, skills and MCP servers."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ctxdu.clients.codex.discovery import codex_home, config_files, managed_folder, trust_in
from ctxdu.clients.codex.skills import add_listing
from ctxdu.clients.models import window_for_model
from ctxdu.clients.settings import Settings, layered, settings_in
from ctxdu.clients.startup.rules import Loaded, Startup, StartupRules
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
from ctxdu.io.values import number, text, texts
from ctxdu.model.review import AssumedModel

MOST_BYTES = 32 * 1024  # Codex's default for project_doc_max_bytes.
_INSTRUCTION_NAMES = ("AGENTS.override.md", "AGENTS.md")  # In each folder, the first wins.
DEFAULT_MODEL = "gpt-5"
FIRST_WITH_SEARCH = (5, 5)  # The first version of GPT that can search for tools.
_GPT_VERSION = re.compile(r"gpt-(\d{1,3})(?:\.(\d{1,3}))?")


def load(site: Site) -> Startup:
    trust = _trust(site)
    paths = config_files(site.chain if trust == "trusted" else [])
    layers = {path: site.settings(path) for path in paths}
    config = layered(layers, layers.__getitem__)
    # Unlike a table, a list replaces that of an earlier file.
    for layer in layers.values():
        config |= {key: value for key, value in layer.items() if isinstance(value, list)}
    assumed = _assumed_model(site, config)
    user_config = site.shown(codex_home() / "config.toml")
    startup = Startup(model=assumed.chosen, assumed=assumed, hiding_file=user_config)
    if personal := _first_with_text(site, codex_home(), _INSTRUCTION_NAMES):
        startup.instructions.append(personal)
    if trust != "untrusted":
        _add_instructions(site, startup, config)
    add_listing(site, startup, config, assumed.window)
    _add_servers(startup, list(layers.items()))
    return startup


def _trust(site: Site) -> str:
    """With no settings of the user's to go by, the project is taken as trusted."""
    user_config = codex_home() / "config.toml"
    if not site.has(user_config):
        return "trusted"
    trust = trust_in(site.chain, settings_in(user_config))
    if trust != "trusted":
        ignored = [path for path in config_files(site.chain) if path != user_config]
        if trust == "untrusted":
            ignored += [folder / name for folder in site.chain for name in _INSTRUCTION_NAMES]
        for path in filter(site.has, ignored):
            message = "not loaded: you have not marked this project as trusted in Codex"
            remedy = "Trust it when Codex asks, or set its trust_level in your config.toml."
            site.lose("not-read", path, message=message, remedy=remedy)
    return trust


def _add_instructions(site: Site, startup: Startup, config: Settings) -> None:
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
        kept = data[:room].decode(errors="replace")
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
    window = (
        given or window_for_model(model, "codex") or window_for_model(DEFAULT_MODEL, "codex") or 0
    )
    return AssumedModel(chosen=chosen, model=model, window=window)


def _add_servers(startup: Startup, layers: list[tuple[Path, Settings]]) -> None:
    for name, (path, config) in merged_servers(layers, "mcp_servers").items():
        if config.get("enabled", True):
            startup.servers[name] = Server(
                name=name,
                path=path,
                launch=launch_of(config, inherited=tuple(texts(config.get("env_vars")))),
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
    version="Codex 0.177",
    settings_file=".codex/config.toml",
    markers=("AGENTS.md", "AGENTS.override.md", ".agents", ".codex"),
    usual_model="gpt-5",
    managed_folder=managed_folder,
)

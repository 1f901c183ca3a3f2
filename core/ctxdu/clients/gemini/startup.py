"""What Gemini CLI loads: its settings, GEMINI.md files, extensions, skills and MCP servers."""

from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.events import Entry
from ctxdu.clients.gemini.discovery import gemini_home
from ctxdu.clients.gemini.extensions import Extension, enabled_extensions
from ctxdu.clients.gemini.imports import IMPORT_RULES
from ctxdu.clients.gemini.listing import add_listing
from ctxdu.clients.gemini.servers import add_servers
from ctxdu.clients.settings import layered
from ctxdu.clients.startup.imports import with_imports
from ctxdu.clients.startup.invocations import skills_called, skills_typed_or_read
from ctxdu.clients.startup.loaded import Loaded, Startup
from ctxdu.clients.startup.nested import nested_instructions
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.site import Site
from ctxdu.io.platforms import administrators_folder
from ctxdu.io.values import table, text, texts

RULES = "Gemini CLI, as of 2026"
_USUAL_NAME = "GEMINI.md"


def managed_folder() -> Path:
    """Where an administrator puts its files."""
    return administrators_folder(
        linux="etc/gemini-cli",
        macos="Library/Application Support/GeminiCli",
        windows="ProgramData/gemini-cli",
    )


def load(site: Site) -> Startup:
    layers = {path: site.settings(path) for path in _settings_files(site)}
    settings = layered(layers, layers.__getitem__)
    startup = Startup(rules=RULES, settings_file=".gemini/settings.json")
    chosen = text(table(settings.get("model")).get("name"))
    startup.model = site.environment.get("GEMINI_MODEL") or chosen

    configured = _one_or_more(table(settings.get("context")).get("fileName"))
    names = list(dict.fromkeys([*configured, _USUAL_NAME]))
    extensions = enabled_extensions(site)
    for path, within in _instruction_files(site, names, extensions):
        if content := site.read_once(path):
            top = Loaded(path=path, text=content)
            startup.instructions += with_imports(site, top, IMPORT_RULES, within)
    startup.on_demand += nested_instructions(site, *names)
    add_listing(site, startup, list(layers.values()), extensions)
    add_servers(startup, layers, extensions)
    return startup


def _settings_files(site: Site) -> list[Path]:
    """Later ones win. Those of the folders above the working folder are not read."""
    defaults = site.environment.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
    managed = site.environment.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
    return [
        Path(defaults or managed_folder() / "system-defaults.json"),
        gemini_home() / "settings.json",
        site.folder / ".gemini/settings.json",
        Path(managed or managed_folder() / "settings.json"),
    ]


def _instruction_files(
    site: Site, names: list[str], extensions: list[Extension]
) -> Iterator[tuple[Path, Path]]:
    """Each place to look, in loading order, and the folder that its imports must stay in."""
    for name in names:
        yield gemini_home() / name, gemini_home()
    for extension in extensions:
        for name in _one_or_more(extension.manifest.get("contextFileName")) or [_USUAL_NAME]:
            yield extension.folder / name, extension.folder
    for folder in site.chain:
        for name in names:
            yield folder / name, site.root


def _one_or_more(setting: object) -> list[str]:
    names = texts(setting) or [text(setting)]
    return [name.strip() for name in names if name.strip()]


def _skills_invoked_by(entry: Entry) -> list[str]:
    return skills_called(entry, ("activate_skill",)) or skills_typed_or_read(entry)


STARTUP_RULES = StartupRules(
    load=load,
    # Not .gemini itself, which Gemini's code review on GitHub uses too.
    markers=(_USUAL_NAME, ".gemini/settings.json", ".gemini/skills"),
    is_last_choice=True,
    usual_model="gemini",
    managed_folder=managed_folder,
    skills_invoked_by=_skills_invoked_by,
)

"""What Gemini CLI loads: its settings, GEMINI.md files, extensions, skills and MCP servers."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ctxdu.clients.gemini.discovery import gemini_home
from ctxdu.clients.settings import Settings, layered
from ctxdu.clients.startup.instructions import AtSign, ImportRules, with_imports
from ctxdu.clients.startup.listing import (
    Parser,
    has_fields,
    read_all,
    report_misplaced_skills,
    report_unlisted,
    skill_files_in,
    starts_with_front_matter,
    without_shadowed,
)
from ctxdu.clients.startup.rules import Listed, Loaded, Startup, StartupRules, nested_instructions
from ctxdu.clients.startup.servers import Server, is_filtered_out, launch_of, name_for_model
from ctxdu.clients.startup.site import Site
from ctxdu.io.platforms import administrators_folder
from ctxdu.io.values import table, text, texts
from ctxdu.text.markdown import lines_outside_fences

_USUAL_NAME = "GEMINI.md"
MANIFEST = "gemini-extension.json"
_CODE_SPAN = re.compile(r"(`{1,10}).*?\1")
_AT_SIGN = re.compile(r"(?<![^\W_])@")
# From white space to white space, whatever the Markdown around it means. It does not expand ~.
_IMPORT = re.compile(r"(?<!\S)@([A-Za-z./]\S*)")
_SKILL_PARSER = Parser(reads_by_line=True)
_AGENT_PARSER = Parser()
_NOT_ALLOWED_IN_A_NAME = re.compile(r'[:\\/<>*?"|]')
Extensions = dict[Path, Settings]  # The manifest of each enabled extension, by its folder.
_VARIABLE = re.compile(r"\$(\w+)|\$\{([^}$]+?)(?::-([^}]{0,1000}+))?\}")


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
    startup = Startup()
    chosen = text(table(settings.get("model")).get("name"))
    startup.model = site.environment.get("GEMINI_MODEL") or chosen

    configured = _one_or_more(table(settings.get("context")).get("fileName"))
    names = list(dict.fromkeys([*configured, _USUAL_NAME]))
    extensions = _enabled_extensions(site)
    for path, within in _instruction_files(site, names, extensions):
        if content := site.read_once(path):
            top = Loaded(path=path, text=content)
            startup.instructions += with_imports(site, top, _IMPORT_RULES, within)
    startup.on_demand += nested_instructions(site, *names)
    _add_listing(site, startup, list(layers.values()), extensions)
    _add_servers(site, startup, layers, extensions)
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
    site: Site, names: list[str], extensions: Extensions
) -> Iterator[tuple[Path, Path]]:
    """Each place to look, in loading order, and the folder that its imports must stay in."""
    for name in names:
        yield gemini_home() / name, gemini_home()
    for folder, manifest in extensions.items():
        for name in _one_or_more(manifest.get("contextFileName")) or [_USUAL_NAME]:
            yield folder / name, folder
    for folder in site.chain:
        for name in names:
            yield folder / name, site.root


def _one_or_more(setting: object) -> list[str]:
    names = texts(setting) or [text(setting)]
    return [name.strip() for name in names if name.strip()]


def _enabled_extensions(site: Site) -> Extensions:
    home = gemini_home() / "extensions"
    enablement = site.settings(home / "extension-enablement.json")
    found = {}
    for folder in site.children(home):
        record = site.settings(folder / ".gemini-extension-install.json")
        if record.get("type") == "link":  # A linked extension leaves only a record of where it is.
            folder /= text(record.get("source"))
        manifest = site.settings(folder / MANIFEST)
        overrides = texts(table(enablement.get(text(manifest.get("name")))).get("overrides"))
        if manifest and _is_enabled(site.folder, overrides):
            found[folder] = manifest
    return found


def _is_enabled(folder: Path, overrides: list[str]) -> bool:
    """Each override is a folder's path, with * for all below and ! to disable. The last wins."""
    for override in reversed(overrides):
        pattern = re.escape(override.removeprefix("!")).replace(r"\*", ".*")
        if re.fullmatch(pattern, f"{folder.as_posix()}/"):
            return not override.startswith("!")
    return True


def _mentions(loaded: Loaded) -> Iterator[AtSign]:
    for number, (line, is_prose) in enumerate(lines_outside_fences(loaded.text), loaded.first_line):
        if not is_prose or "@" not in line:
            continue
        prose = _CODE_SPAN.sub("`", line).rstrip()
        for sign in _AT_SIGN.finditer(prose):
            seen = _IMPORT.match(prose, sign.start())
            rest = prose[sign.end() :]
            if not rest.startswith("~"):
                yield AtSign(line=number, name=seen[1] if seen else "", rest=rest)


_IMPORT_RULES = ImportRules(
    mentions=_mentions,
    most_hops=5,  # Gemini CLI's own limit on imports within imports, and its only cap.
    depth_is_a_cap=True,
    remedy_for_a_space="Rename the file.",
)


def _add_listing(
    site: Site, startup: Startup, layers: Sequence[Settings], extensions: Extensions
) -> None:
    """The listing has no budget."""
    # Of two with one name, the first wins.
    own_homes = [site.folder / ".gemini", gemini_home()]
    skill_homes = [place for home in own_homes for place in (home.with_name(".agents"), home)]
    installed = list(extensions)

    is_enabled = True
    disabled: set[str] = set()
    for layer in layers:
        skills = table(layer.get("skills"))
        is_enabled = skills.get("enabled", is_enabled)
        disabled.update(name.lower() for name in texts(skills.get("disabled")))
    if is_enabled:
        _add_skills(site, startup, [home / "skills" for home in skill_homes + installed], disabled)
    _add_agents(site, startup, [home / "agents" for home in own_homes + installed])


def _add_skills(site: Site, startup: Startup, places: list[Path], disabled: set[str]) -> None:
    skills = []
    for place in places:
        paths = (place / "SKILL.md", *skill_files_in(site, place))
        for listed in read_all(site, paths, _SKILL_PARSER):
            if starts_with_front_matter(site, listed) and has_fields(
                site, listed, "name", "description"
            ):
                listed.name = _NOT_ALLOWED_IN_A_NAME.sub("-", listed.name)
                skills.append(listed)
    for place in places:
        report_misplaced_skills(site, place)
    for listed in without_shadowed(site, skills):
        if listed.name.lower() not in disabled:
            listed.suffix = f" (location: {site.shown(listed.path)})"
            listed.hiding = {"skills": {"disabled": [listed.name]}}
            startup.add_entry(listed)


def _add_agents(site: Site, startup: Startup, places: list[Path]) -> None:
    children = (path for place in places for path in site.children(place))
    paths = (path for path in children if path.suffix == ".md" and not path.name.startswith("_"))
    found = read_all(site, paths, _AGENT_PARSER, "agent")
    agents = [listed for listed in found if has_fields(site, listed, "name", "description")]
    for listed in without_shadowed(site, [one for one in agents if _is_accepted(site, one)]):
        startup.add_entry(listed)


def _is_accepted(site: Site, agent: Listed) -> bool:
    """A project's agent waits for the user's consent. A review for every clone assumes it."""
    is_users = agent.path.is_relative_to(gemini_home())
    if not site.with_user or is_users or agent.path.parent != site.folder / ".gemini/agents":
        return True
    projects = site.settings(gemini_home() / "acknowledgments/agents.json")
    accepted = table(projects.get(str(site.folder))).get(agent.name)
    if accepted == hashlib.sha256(agent.path.read_bytes()).hexdigest():
        return True
    remedy = "Start Gemini CLI in this folder, and accept the agent when it asks."
    report_unlisted(site, agent, "you have not accepted this version of the agent", remedy)
    return False


def _add_servers(
    site: Site, startup: Startup, layers: dict[Path, Settings], extensions: Extensions
) -> None:
    """It always sends every schema. Of two extensions with one server, the first wins."""
    offered: dict[str, tuple[Path, Settings]] = {}
    for folder, manifest in extensions.items():
        for name, config in table(manifest.get("mcpServers")).items():
            offered.setdefault(name, (folder / MANIFEST, table(config)))
    configured = {
        name: (path, table(config))
        for path, settings in layers.items()
        for name, config in table(settings.get("mcpServers")).items()
    }
    rules = table(layered(layers, layers.__getitem__).get("mcp"))
    allowed = texts(rules.get("allowed"))
    excluded = texts(rules.get("excluded"))
    switches = site.settings(gemini_home() / "mcp-server-enablement.json")
    for name, (path, config) in (offered | configured).items():
        is_off = table(switches.get(name.strip().lower())).get("enabled") is False
        if is_off or name in excluded or (allowed and name not in allowed):
            continue
        source, base = offered.get(name, (path, {}))
        # The file that gives the command decides what its variables mean.
        origin = source if "command" in base and "command" not in config else path
        startup.servers[name] = _server(name, _merged_server(base, config), origin)


def _merged_server(base: Settings, own: Settings) -> Settings:
    """Settings add to an extension's server, but cannot bring back a tool that it leaves out."""
    merged = base | own
    merged["env"] = table(base.get("env")) | table(own.get("env"))
    merged["excludeTools"] = [*texts(base.get("excludeTools")), *texts(own.get("excludeTools"))]
    if "includeTools" in base and "includeTools" in own:
        offered = texts(base["includeTools"])
        merged["includeTools"] = [tool for tool in texts(own["includeTools"]) if tool in offered]
    return merged


def _server(name: str, config: Settings, path: Path) -> Server:
    return Server(
        name=name,
        path=path,
        launch=launch_of(config, expand=partial(_VARIABLE.sub, partial(_value_of, path))),
        is_remote="url" in config or "httpUrl" in config,
        tool_prefix=f"mcp_{name_for_model(name)}_",
        is_hidden=partial(is_filtered_out, config, "includeTools", "excludeTools"),
    )


def _value_of(path: Path, match: re.Match[str]) -> str:
    """A variable that is not set, and has no default, stays as it is written."""
    bare, braced, default = match.groups()
    variables = dict(os.environ)
    if path.name == MANIFEST:
        variables |= {"extensionPath": str(path.parent), "/": os.sep, "pathSeparator": os.sep}
    return variables.get(bare or braced, match[0] if default is None else default)


STARTUP_RULES = StartupRules(
    load=load,
    version="Gemini CLI 0.72.0",
    settings_file=".gemini/settings.json",
    # Not .gemini itself, which Gemini's code review on GitHub uses too.
    markers=(_USUAL_NAME, ".gemini/settings.json", ".gemini/skills"),
    is_last_choice=True,
    usual_model="gemini",
    managed_folder=managed_folder,
    skill_tools=("activate_skill",),
)

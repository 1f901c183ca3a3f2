"""What OpenCode loads."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ctxdu.clients.startup.listing import add_body, is_shadowed, read_listed
from ctxdu.clients.startup.loaded import Listed, Loaded, Startup
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files, folders
from ctxdu.io.values import table, text, texts
from ctxdu.items.skill_files import is_skill_file

RULES = "OpenCode 1.14"
MARKERS = ("opencode.json", "opencode.jsonc", ".opencode")
_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")

Configs = list[tuple[Path, dict[str, Any]]]


def load(site: Site) -> Startup:
    homes = [folders.opencode_config(), *(folder / ".opencode" for folder in site.chain)]
    paths = (
        folder / name for folder in (homes[0], *site.chain, *homes[1:]) for name in MARKERS[:2]
    )
    configs = [(path, config) for path in paths if (config := site.settings(path))]
    startup = Startup(RULES, "opencode.json", has_caps=False)
    for path in _instruction_files(site, configs):
        if site.has(path) and site.claim(path) and (content := site.read(path)):
            startup.instructions.append(Loaded(path, content))
    for path in site.below(*_NAMES[:2]):
        if site.claim(path) and (content := site.read(path)):
            startup.on_demand.append(Loaded(path, content, note="when a file there is read"))
    for path, config in configs:
        startup.model = text(config.get("model")) or startup.model
        for name, server in table(config.get("mcp")).items():
            startup.servers[name] = path
            if table(server).get("enabled") is False:
                del startup.servers[name]
    _add_listing(site, startup, homes, configs)
    return startup


def _instruction_files(site: Site, configs: Configs) -> Iterator[Path]:
    personal = (folders.opencode_config() / "AGENTS.md", Path.home() / ".claude" / "CLAUDE.md")
    yield from [path for path in personal if site.has(path)][:1]
    # The first name that is found anywhere wins, and every file of that name is loaded.
    by_name = (
        [folder / name for folder in site.chain if site.has(folder / name)] for name in _NAMES
    )
    yield from next(filter(None, by_name), [])
    for path, config in configs:
        for pattern in texts(config.get("instructions")):
            if "://" in pattern:
                message = (
                    f"{pattern.partition('?')[0]} is fetched at start-up, and is not counted here"
                )
                site.losses.append(
                    Loss("not-counted", path, 1, message, "Keep a copy in the repository.")
                )
                continue
            matches = [match for folder in site.chain for match in files.expand(pattern, folder)]
            yield from matches
            if any(map(site.counts, matches)) and not any(map(site.has, matches)):
                site.losses.append(
                    Loss(
                        "broken-import",
                        path,
                        1,
                        f"instructions names no file {pattern}",
                        "Correct the path.",
                    )
                )


def _add_listing(site: Site, startup: Startup, homes: list[Path], configs: Configs) -> None:
    shared = [
        folder / name / "skills"
        for folder in (Path.home(), *site.chain)
        for name in (".claude", ".agents")
    ]
    own = [home / name for home in homes for name in ("skill", "skills")]
    named = [
        p
        for _, c in configs
        for name in texts(table(c.get("skills")).get("paths"))
        for p in files.expand(name, site.folder)
    ]
    winners: dict[str, Listed] = {}
    # Later places override earlier ones.
    for path in (path for place in reversed([*shared, *own, *named]) for path in site.walk(place)):
        if not is_skill_file(path) or not (found := read_listed(site, path)):
            continue
        listed, front = found
        if not (front.text("name") and front.text("description")):
            message = "OpenCode lists no skill without both a name and a description"
            site.losses.append(
                Loss("unlisted", path, 1, message, "Add them to its front matter.", listed.entry)
            )
        elif not is_shadowed(site, listed, winners) and not _is_denied(listed.name, configs):
            listed.hiding = {"permission": {"skill": {listed.name: "deny"}}}
            startup.listing.append(listed)
            add_body(startup, listed)
    agents: dict[str, Listed] = {}
    for path in (
        path
        for home in reversed(homes)
        for name in ("agent", "agents")
        for path in site.walk(home / name)
    ):
        found = read_listed(site, path, "agent") if path.suffix == ".md" else None
        if found and found[1].text("mode") != "primary" and not is_shadowed(site, found[0], agents):
            startup.listing.append(found[0])
            add_body(startup, found[0])


def _is_denied(name: str, configs: Configs) -> bool:
    """The last rule that matches wins."""
    verdict = None
    for _, config in configs:
        rules = table(config.get("permission")).get("skill")
        for pattern, action in ({"*": rules} if isinstance(rules, str) else table(rules)).items():
            verdict = action if fnmatch(name, pattern) else verdict
    return verdict == "deny"


STARTUP_RULES = StartupRules(load=load, markers=MARKERS)

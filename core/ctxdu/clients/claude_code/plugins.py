"""Claude Code's plugins: where the enabled ones are installed."""

from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.home import claude_home
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.io.values import table, tables, text


def plugin_folders(site: Site, settings: dict[str, Any]) -> dict[str, Path]:
    """Each enabled plugin's name and where it is installed."""
    home = claude_home() / "plugins"
    installed = table(site.settings(home / "installed_plugins.json").get("plugins"))
    found = {}
    for id, is_enabled in table(settings.get("enabledPlugins")).items():
        name, _, marketplace = id.partition("@")
        recorded = _recorded_folders(installed.get(id))
        cached = _cached_versions(site, home / "cache" / marketplace / name)
        existing = [folder for folder in (*recorded, *cached) if files.is_folder(folder)]
        if is_enabled and existing:
            found[name] = existing[0]
    return found


def _recorded_folders(installations: object) -> list[Path]:
    """A plugin has either one record or a list of them."""
    records = tables(installations) or [table(installations)]
    return [Path(path) for record in records if (path := text(record.get("installPath")))]


def _cached_versions(site: Site, cache: Path) -> list[Path]:
    """Newest first. A plugin with no versions stands in the cache folder itself."""
    if files.is_folder(cache / "skills"):
        return [cache]
    return site.children(cache)[::-1]

"""Gemini CLI's extensions: which are enabled in a folder, and where they are."""

import re
from dataclasses import dataclass
from pathlib import Path

from ctxdu.clients.gemini.discovery import gemini_home
from ctxdu.clients.settings import Settings
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import table, text, texts

MANIFEST = "gemini-extension.json"


@dataclass(frozen=True, kw_only=True)
class Extension:
    folder: Path
    manifest: Settings


def enabled_extensions(site: Site) -> list[Extension]:
    home = gemini_home() / "extensions"
    enablement = site.settings(home / "extension-enablement.json")
    found = []
    for installed in site.children(home):
        folder = _real_folder(site, installed)
        manifest = site.settings(folder / MANIFEST)
        overrides = texts(table(enablement.get(text(manifest.get("name")))).get("overrides"))
        if manifest and _is_enabled(site.folder, overrides):
            found.append(Extension(folder=folder, manifest=manifest))
    return found


def _real_folder(site: Site, installed: Path) -> Path:
    """A linked extension leaves only a record of where it is."""
    record = site.settings(installed / ".gemini-extension-install.json")
    return installed / text(record.get("source")) if record.get("type") == "link" else installed


def _is_enabled(folder: Path, overrides: list[str]) -> bool:
    """Each override is a folder's path, with * for all below and ! to disable. The last wins."""
    for override in reversed(overrides):
        pattern = re.escape(override.removeprefix("!")).replace(r"\*", ".*")
        if re.fullmatch(pattern, f"{folder.as_posix()}/"):
            return not override.startswith("!")
    return True

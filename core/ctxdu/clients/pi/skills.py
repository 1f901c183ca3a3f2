"""Where pi finds skills: in its own folders, in `.agents`, and where its settings point."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ctxdu.clients.settings import Settings
from ctxdu.clients.startup.site import Site
from ctxdu.io import files, globs
from ctxdu.io.gitignore import ignored_by_files
from ctxdu.io.values import table, text, texts

_IGNORE_FILES = (".gitignore", ".ignore", ".fdignore")
_SWITCHES = ("!", "+", "-")
_NPM_PACKAGE = re.compile(r"npm:(@?[^@]+)")
_GIT_PACKAGE = re.compile(
    r"(?=git:|https?://|ssh://)(?:git:(?!//))?(?:\w+://)?(?:[^@/]+@)?"
    r"([^:/]+)[:/]([^@#]+?)(?:\.git)?(?:[@#].*)?"
)


def skill_files(site: Site, homes: dict[Path, Settings]) -> Iterator[Path]:
    """`homes` are pi's folders with their settings, the project's first."""
    for home, settings in homes.items():
        entries = texts(settings.get("skills"))
        yield from _named(site, home, entries)
        yield from _enabled(_search(site, home / "skills"), home, entries)
        for shared in _shared_homes(site, home):
            yield from _enabled(_search(site, shared / "skills", is_shared=True), shared, entries)
    for home, settings in homes.items():
        packages = settings.get("packages")
        for package in packages if isinstance(packages, list) else []:
            yield from _in_package(site, home, package)


def _shared_homes(site: Site, home: Path) -> list[Path]:
    if home != site.folder / ".pi":
        return [Path.home() / ".agents"]
    above = [] if files.stamp(site.root / ".git") else site.root.parents
    return [folder / ".agents" for folder in (*site.chain[::-1], *above) if folder != Path.home()]


def _search(site: Site, top: Path, *, is_shared: bool = False) -> Iterator[Path]:
    """A folder with a SKILL.md is one skill. A loose Markdown file may be one too.

    In pi's own folders only those at the top count, and in `.agents` only those further down.
    """
    visited = set()

    def below(folder: Path) -> Iterator[Path]:
        if (real := os.path.realpath(folder)) in visited:
            return
        visited.add(real)
        children = [
            child
            for child in site.children(folder)
            if not child.name.startswith(".") and child.name != "node_modules"
            if not ignored_by_files(child, top, _IGNORE_FILES)
        ]
        if folder / "SKILL.md" in children:
            yield folder / "SKILL.md"
            return
        takes_loose_files = folder != top if is_shared else folder == top
        for child in children:
            if files.is_folder(child):
                yield from below(child)
            elif child.suffix == ".md" and takes_loose_files:
                yield child

    return below(top)


def _named(site: Site, base: Path, entries: Sequence[str]) -> Iterator[Path]:
    for entry in entries:
        if not entry.startswith(_SWITCHES):
            for match in globs.expand_for_agent(entry, base):
                path = Path(os.path.normpath(match))
                found = _search(site, path) if files.is_folder(path) else iter([path])
                yield from _enabled(found, base, entries)


def _enabled(paths: Iterator[Path], base: Path, entries: Sequence[str]) -> Iterator[Path]:
    """`!glob` turns skills off, `+path` turns one on again, and `-path` outranks both."""
    excluded, forced_on, forced_off = (
        [entry[1:].removeprefix("./") for entry in entries if entry.startswith(switch)]
        for switch in _SWITCHES
    )
    for path in paths:
        places = [path, path.parent] if path.name == "SKILL.md" else [path]
        exact = {name for place in places for name in (str(place), os.path.relpath(place, base))}
        names = exact | {place.name for place in places}
        is_excluded = any(fnmatchcase(name, pattern) for name in names for pattern in excluded)
        if exact.isdisjoint(forced_off) and (not is_excluded or exact.intersection(forced_on)):
            yield path


def _in_package(site: Site, home: Path, package: object) -> Iterator[Path]:
    source = text(package) or text(table(package).get("source"))
    chosen = table(package).get("skills")
    if not source or chosen == []:
        return
    if npm := _NPM_PACKAGE.match(source):
        folder = home / "npm/node_modules" / npm[1]
    elif git := _GIT_PACKAGE.fullmatch(source):
        folder = home / "git" / git[1] / git[2]
    else:
        folder = Path(os.path.normpath(files.joined(home, source)))
    manifest = table(site.settings(folder / "package.json").get("pi"))
    offered = _named(site, folder, texts(manifest.get("skills")) if manifest else ["skills"])
    yield from _enabled(offered, folder, texts(chosen))

"""What a source file imports from its own project."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.parsing import parse_settings
from ctxdu.io.values import table, tables, text, texts
from ctxdu.model.errors import CtxduError, InputError

_SCRIPT_ENDINGS = (
    ".ts",
    ".tsx",
    ".js",
    ".jsx",
    ".mjs",
    ".d.ts",
    "/index.ts",
    "/index.tsx",
    "/index.js",
    "/index.jsx",
    ".mts",
    ".cts",
    ".cjs",
    "",
)


_CONFIG_NAMES = ("tsconfig.json", "jsconfig.json")
_CONFIG_FOLDER = "${configDir}"


@dataclass(frozen=True)
class Import:
    path: Path
    names: frozenset[str] | None
    """None for everything."""


def imports_of(text: str, language: str, path: Path, root: Path) -> Iterator[Import]:
    finder = _FINDERS.get(language)
    if finder:
        yield from (found for found in finder(text, path, root) if found.path != path)


def _first(candidates: Iterable[Path]) -> Path | None:
    return next(filter(files.is_file, candidates), None)


def _folders_up(path: Path, root: Path) -> list[Path]:
    return [folder for folder in path.parents if folder.is_relative_to(root)]


def _used(text: str, alias: str, separator: str = ".") -> frozenset[str]:
    """The members that a file uses of a module that it imports whole."""
    return frozenset(re.findall(rf"(?<![\w.]){re.escape(alias + separator)}(\w+)", text))


def _names(listed: str) -> dict[str, str]:
    """Each imported name, and what it is called here."""
    entries = (
        re.findall(r"[\w$.*]+", entry)
        for entry in re.sub(r"#.*|//.*|\btype\s", "", listed).split(",")
    )
    return {words[0]: words[-1] for words in entries if words}


@lru_cache(256)
def _modules_in(folder: Path, stamp: files.Stamp) -> frozenset[str]:
    """The stamp is only for the cache, which must miss when the folder has changed."""
    with contextlib.suppress(CtxduError):
        return frozenset(child.stem for child in files.children(folder))
    return frozenset()


def _python(text: str, path: Path, root: Path) -> Iterator[Import]:
    # Most imports are of libraries; what each source root holds rules those out at once.
    roots = (folder for folder in _folders_up(path, root) if not (folder / "__init__.py").exists())
    tops = {top: _modules_in(top, files.stamp(top)) for top in (*roots, root, root / "src")}

    def module(dotted: str) -> Path | None:
        name = dotted.lstrip(".")
        dots = len(dotted) - len(name)
        if dots:
            bases = list(path.parents[dots - 1 : dots])
        else:
            package = name.partition(".")[0]
            bases = [top for top, modules in tops.items() if package in modules]
        relative = name.replace(".", "/")
        for base in bases:
            if found := _first((base / f"{relative}.py", base / relative / "__init__.py")):
                return found
        return None

    text = f"\n{text}"  # A pattern that starts with a newline is found much faster than ^.
    for dotted, listed in re.findall(
        r"\n[ \t]*from\s+([\w.]+)\s+import\s+(\([^)]*\)|.+)", text, re.M
    ):
        names = _names(listed)
        for name, alias in names.items():
            # The name may be a module itself. "from .. import a" needs no further dot.
            submodule = f"{dotted.removesuffix('.')}.{name}" if dotted.strip(".") else dotted + name
            if inner := module(submodule):
                yield Import(inner, _used(text, alias))
        if found := module(dotted):
            yield Import(found, None if "*" in names else frozenset(names))
    for listed in re.findall(r"\n[ \t]*import\s+(.+)", text):
        for name, alias in _names(listed).items():
            if found := module(name):
                yield Import(found, _used(text, alias))


def _script(text: str, path: Path, root: Path) -> Iterator[Import]:
    statements = re.findall(
        r"\b(?:import|export)\s++((?:(?!\b(?:import|export)\s)[\w\s$,{}*])+?)(?<!\s)\s*+"
        r"from\s*['\"]([^'\"]+)",
        text,
    )
    statements += re.findall(
        r"\b(?:const|let|var)\s++((?:(?!\b(?:const|let|var)\s)[\w\s$,{}:])+?)(?<!\s)\s*+"
        r"=\s*require\(['\"]([^'\"]+)",
        text,
    )
    folders = _folders_up(path, root)
    configs = aliases_for(folders)
    for clause, specifier in statements:
        if specifier.startswith("."):
            places = [path.parent / specifier]
        else:
            places = [place for aliases in configs for place in aliases.places(specifier)]
        if specifier.startswith(("@/", "~/")):
            places += [top / specifier[2:] for one in folders for top in (one / "src", one)]
        # TypeScript is imported by the name that it has once compiled.
        bases = [re.sub(r"\.[cm]?jsx?$", "", str(place)) for place in places]
        if found := _first(Path(f"{base}{ending}") for base in bases for ending in _SCRIPT_ENDINGS):
            outside, _, braced = clause.partition("{")
            names = set(_names(braced))
            for name, alias in _names(outside).items():
                names |= _used(text, alias)
                if name != "*":
                    names |= {"default", alias}
            yield Import(found, None if clause.strip() == "*" else frozenset(names))


def _go(text: str, path: Path, root: Path) -> Iterator[Import]:
    module = None
    if manifest := _first(folder / "go.mod" for folder in _folders_up(path, root)):
        with contextlib.suppress(CtxduError):
            module = re.search(r"^module\s+(\S+)", files.read_text(manifest), re.M)
    if manifest and module:
        pattern = rf"^(?:import)?[ \t]*+(\w*+)[ \t]*+\"{re.escape(module[1])}(/[^\"]*)?\""
        for alias, package in re.findall(pattern, text, re.M):
            names = _used(text, alias or (module[1] + package).rpartition("/")[2])
            for source in files.children(manifest.parent / package.lstrip("/")):
                if source.suffix == ".go" and not source.stem.endswith("_test"):
                    yield Import(source, names)


def _rust(text: str, path: Path, root: Path) -> Iterator[Import]:
    here = path.parent if path.stem in ("mod", "lib", "main") else path.with_suffix("")
    crate = next(
        (folder for folder in _folders_up(path, root) if folder.name == "src"), path.parent
    )

    def module(folder: Path) -> Path | None:
        return _first(
            (Path(f"{folder}.rs"), folder / "mod.rs", folder / "lib.rs", folder / "main.rs")
        )

    for tree in re.findall(
        r"^[ \t]*+(?:pub(?:\(\w+\))?\s+)?use\s++((?:(?!\buse\s)[^;])++);", text, re.M
    ):
        for *steps, name in _use_paths(re.findall(r"[\w*]+(?: as \w+)?|[{},]", tree)):
            folder = here
            for step in steps:
                keywords = {"crate": crate, "super": folder.parent, "self": folder}
                folder = keywords.get(step, folder / step)
            target = folder if name == "self" else folder / name
            if inner := module(target):
                yield Import(inner, _used(text, target.name, "::"))
            elif steps and (found := module(folder)):
                yield Import(found, None if name == "*" else frozenset({name}))


def _use_paths(tokens: list[str]) -> Iterator[list[str]]:
    """Flattens `a::{b, c::d}` into its paths."""
    current: list[str] = []
    depths = [0]
    for token in [*tokens, ","]:
        if token == "{":
            depths.append(len(current))
        elif token in ",}":
            if len(current) > depths[-1]:
                yield list(current)
            if token == "}" and len(depths) > 1:
                depths.pop()
            del current[depths[-1] :]
        else:
            current.append(token.split()[0])


def _java(text: str, path: Path, root: Path) -> Iterator[Import]:
    bases = [*_folders_up(path, root), root / "src/main/java"]
    for dotted in re.findall(r"^import\s+(?:static\s+)?((?:[a-z_]\w*\.)+[A-Z]\w*)", text, re.M):
        if found := _first(base / f"{dotted.replace('.', '/')}.java" for base in bases):
            yield Import(found, frozenset({found.stem}))
    # Classes of the same package need no import.
    mentioned = set(re.findall(r"\b[A-Z]\w+", text))
    for sibling in files.children(path.parent):
        if sibling.suffix == ".java" and sibling.stem in mentioned:
            yield Import(sibling, frozenset({sibling.stem}))


_FINDERS: dict[str, Callable[[str, Path, Path], Iterator[Import]]] = {
    "python": _python,
    "javascript": _script,
    "typescript": _script,
    "tsx": _script,
    "go": _go,
    "rust": _rust,
    "java": _java,
}


@dataclass
class Aliases:
    """Where tsconfig.json or jsconfig.json says that an import such as `@app/db` may be."""

    config_folder: Path
    base_url: Path | None = None
    paths: dict[str, Any] = field(default_factory=dict)
    paths_folder: Path = Path()
    """The folder of the file that sets `paths`. They start there if there is no `baseUrl`."""

    def places(self, specifier: str) -> Iterator[Path]:
        """Without an ending, and in the order in which TypeScript tries them."""
        for target in self._targets(specifier):
            yield self.resolved(self.base_url or self.paths_folder, target)
        if self.base_url:
            yield self.base_url / specifier

    def resolved(self, folder: Path, name: str) -> Path:
        return folder / name.replace(_CONFIG_FOLDER, str(self.config_folder))

    def _targets(self, specifier: str) -> list[str]:
        """An exact pattern wins, and then the one with the most before its star."""
        if specifier in self.paths:
            return texts(self.paths[specifier])
        for pattern in sorted(self.paths, key=lambda pattern: -pattern.find("*")):
            start, star, end = pattern.partition("*")
            if star and specifier.startswith(start) and specifier[len(start) :].endswith(end):
                middle = specifier.removeprefix(start).removesuffix(end)
                return [target.replace("*", middle) for target in texts(self.paths[pattern])]
        return []


def aliases_for(folders: Sequence[Path]) -> list[Aliases]:
    """Those of the nearest config in these folders, then of the projects that it refers to."""
    candidates = (folder / name for folder in folders for name in _CONFIG_NAMES)
    if (nearest := _first(candidates)) is None:
        return []
    # Vite's tsconfig.json, for one, only refers to the file that has the settings.
    listed = tables(_settings(nearest).get("references"))
    referred = (_config_at(nearest.parent / text(one.get("path"))) for one in listed)
    found = []
    for config in (nearest, *filter(None, referred)):
        found.append(Aliases(config_folder=config.parent))
        _apply(config, found[-1], folders, seen=set())
    return found


def _apply(config: Path, aliases: Aliases, folders: Sequence[Path], seen: set[Path]) -> None:
    """What a config extends comes first, so that its own settings replace those."""
    if config.resolve() in seen:
        return
    seen.add(config.resolve())
    settings = _settings(config)
    extended = settings.get("extends")
    for name in [extended] if isinstance(extended, str) else texts(extended):
        packages = [folder / "node_modules" for folder in folders]
        starts = [config.parent] if name.startswith(".") else packages
        if parent := next(filter(None, (_config_at(start / name) for start in starts)), None):
            _apply(parent, aliases, folders, seen)
    options = table(settings.get("compilerOptions"))
    if isinstance(base_url := options.get("baseUrl"), str):
        aliases.base_url = aliases.resolved(config.parent, base_url)
    if "paths" in options:
        aliases.paths = table(options["paths"])
        aliases.paths_folder = config.parent


def _config_at(path: Path) -> Path | None:
    return _first((path, Path(f"{path}.json"), path / "tsconfig.json"))


def _settings(config: Path) -> dict[str, Any]:
    try:
        return parse_settings(files.read_text(config), config)
    except InputError:
        return {}  # Imports are then found by convention alone.

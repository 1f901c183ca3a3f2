"""Where tsconfig.json or jsconfig.json says that an import such as `@app/db` may be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.settings_files import parse_settings
from ctxdu.io.values import table, tables, text, texts
from ctxdu.model.errors import InputError

_CONFIG_NAMES = ("tsconfig.json", "jsconfig.json")
_CONFIG_FOLDER = "${configDir}"


@dataclass
class Aliases:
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
    if (nearest := next(filter(files.is_file, candidates), None)) is None:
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
    return next(filter(files.is_file, (path, Path(f"{path}.json"), path / "tsconfig.json")), None)


def _settings(config: Path) -> dict[str, Any]:
    try:
        return parse_settings(files.read_text(config), config)
    except InputError:
        return {}  # Imports are then found by convention alone.

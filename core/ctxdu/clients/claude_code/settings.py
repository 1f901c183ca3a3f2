"""Claude Code's settings: the user's, the project's, the local and the managed ones."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ctxdu.clients.claude_code.home import claude_home, managed_folder
from ctxdu.clients.settings import ReadSettings, Settings, layered, settings_in
from ctxdu.io.values import table, text


def settings_for(
    folders: Iterable[Path], environment: Mapping[str, str], read: ReadSettings = settings_in
) -> Settings:
    """Every layer as one. Its `env` holds the environment too, which the files override."""
    paths = [claude_home() / "settings.json"]
    for folder in folders:
        paths += [folder / ".claude/settings.json", folder / ".claude/settings.local.json"]
    paths.append(managed_folder() / "managed-settings.json")
    paths += sorted(managed_folder().glob("managed-settings.d/*.json"))
    settings = layered(paths, read)
    settings["env"] = {**environment, **table(settings.get("env"))}
    return settings


def chosen_model(settings: Settings) -> str:
    """As the user spelled it. Empty if they chose none."""
    return text(settings["env"].get("ANTHROPIC_MODEL")) or text(settings.get("model"))

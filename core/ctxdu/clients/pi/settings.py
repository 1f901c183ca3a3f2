"""pi's settings: the user's, and those of the working folder unless the user distrusts it."""

from pathlib import Path

from ctxdu.clients.pi.discovery import pi_home
from ctxdu.clients.protocol import Run
from ctxdu.clients.settings import ReadSettings, project_folders, settings_in
from ctxdu.io.values import table


def is_trusted(folder: Path, read: ReadSettings = settings_in) -> bool:
    """Where nothing is decided pi asks, and the answer is taken to be yes."""
    decisions = read(pi_home() / "trust.json")
    for place in (folder, *folder.parents):
        if isinstance(decision := decisions.get(str(place)), bool):
            return decision
    return read(pi_home() / "settings.json").get("defaultProjectTrust") != "never"


def compaction_setting(key: str, run: Run) -> object:
    """One for the model outranks a general one, and then the project's outranks the user's."""
    trusted = [folder for folder in project_folders(run.folder)[-1:] if is_trusted(folder)]
    homes = [*(folder / ".pi" for folder in trusted), pi_home()]
    general = [table(settings_in(home / "settings.json").get("compaction")) for home in homes]
    for_model = [
        table(override)
        for layer in general
        for name, override in table(layer.get("modelOverrides")).items()
        if name == f"{run.route}/{run.model}"
    ]
    return next((layer[key] for layer in (*for_model, *general) if key in layer), None)

"""Where ctxdu keeps its own files, and how the environment moves a folder."""

import os
from pathlib import Path

from ctxdu.io.reusing import reusable


@reusable
def state_folder() -> Path:
    import platformdirs

    return platformdirs.user_state_path("ctxdu", appauthor=False)


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("ctxdu", appauthor=False)


def named_by(variable: str, otherwise: Path) -> Path:
    return Path(os.environ.get(variable) or otherwise)


def system_root() -> Path:
    """The root of the folders that an administrator fills. Tests point it elsewhere."""
    return named_by("CTXDU_SYSTEM_ROOT", Path("/"))

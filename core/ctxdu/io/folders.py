"""Where ctxdu keeps its own files, and how the environment moves a folder."""

import os
from pathlib import Path

from ctxdu.io.reusing import reusable
from ctxdu.model.errors import CtxduError

WORKING_FOLDER_IS_GONE = "the working folder has been deleted; go to another, or give a full path"


@reusable
def state_folder() -> Path:
    import platformdirs

    return platformdirs.user_state_path("ctxdu", appauthor=False)


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("ctxdu", appauthor=False)


def named_by(variable: str, otherwise: Path) -> Path:
    return Path(os.environ.get(variable) or otherwise)


def working_folder() -> Path | None:
    """None once it has been deleted, as a finished worktree often is."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def is_reachable(path: Path) -> bool:
    return path.is_absolute() or working_folder() is not None


def require_reachable(path: Path) -> None:
    if not is_reachable(path):
        raise CtxduError(WORKING_FOLDER_IS_GONE)

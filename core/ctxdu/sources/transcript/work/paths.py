"""Which files belong to the work, and their short names."""

import posixpath
import re

_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")
_PASSING = re.compile(
    r"^(?:/private)?/(?:tmp|var/tmp|var/folders|dev|proc)/|/AppData/Local/Temp/|/scratchpad/"
    r"|/\.(?:claude|codex|gemini|agents|cache)/|/(?:\.config|\.local/share)/opencode/"
)
_NOT_SOURCE = re.compile(r"(?:^|/)(?:node_modules|\.git|\.venv|site-packages)/|^\$|^\.?tmp/")
_WORKTREE = re.compile(r"^(?:.*/)?\.(?:claude|codex)/worktrees/[^/]+/")
_HOME = re.compile(r"^(?:[A-Za-z]:)?/(?:Users|home)/[^/]+/")


def project_path(path: str, folder: str) -> str:
    """Empty for a temporary file, a dependency's, or one of the agent's own."""
    path = _WORKTREE.sub("", path.replace("\\", "/"))
    folder = folder.replace("\\", "/")
    if _NOT_SOURCE.search(path):
        return ""
    if not _ABSOLUTE.match(path):
        return path
    if _PASSING.search(path):
        return ""
    parent = posixpath.dirname(folder)
    if len(parent) > 1 and path.startswith(f"{parent}/"):
        return "../" + path.removeprefix(f"{parent}/")
    return _HOME.sub("~/", path)

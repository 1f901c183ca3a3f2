"""Claude Code treats a git worktree as part of the repository that it was made from."""

import os
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.errors import InputError


def main_checkout(root: Path) -> Path | None:
    """None unless `root` is a worktree, whose .git is a file naming MAIN/.git/worktrees/NAME."""
    if not files.is_file(root / ".git"):
        return None
    try:
        named = files.read_text(root / ".git").removeprefix("gitdir:").strip()
    except InputError:
        return None
    worktrees = Path(os.path.realpath(root / named)).parent
    if worktrees.parts[-2:] != (".git", "worktrees"):
        return None  # A submodule has such a file too.
    return worktrees.parent.parent

"""Asks git about a repository, without touching its work tree or the network."""

import contextlib
import errno
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ctxdu.io import platforms
from ctxdu.io.files import SKIPPED_FOLDERS, describe
from ctxdu.io.limits import MEGABYTE
from ctxdu.model.errors import CtxduError, InputError

_LARGEST_BLOB = 8 * MEGABYTE
_SYMLINK = "120000"
# A name that this system forbids, or that differs from another only in case.
_IMPOSSIBLE_NAME = (errno.EINVAL, errno.EILSEQ, errno.EEXIST, errno.ENOTDIR)


def _git(folder: Path, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    # In a commit hook these name the hook's own repository, relative to another folder.
    environment = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_INDEX_FILE")}
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments]
    try:
        return subprocess.run(
            command,
            input=given,
            capture_output=True,
            check=False,
            env=environment | {"GIT_NO_LAZY_FETCH": "1"},
        )
    except OSError as error:
        raise CtxduError("git is not installed") from error


def is_ignored(path: Path) -> bool:
    with contextlib.suppress(CtxduError):
        return _git(path.parent, "check-ignore", "-q", "--", path.name).returncode == 0
    return False


@contextlib.contextmanager
def as_of(path: Path, ref: str) -> Iterator[Path]:
    """Where `path` is in a temporary copy of its repository at `ref`."""
    folder = path if path.is_dir() else path.parent
    top = _git(folder, "rev-parse", "--show-toplevel")
    if top.returncode:
        raise InputError(path, "--against needs a git repository")
    root = Path(os.fsdecode(top.stdout.rstrip(b"\n"))).resolve()
    listing = _git(root, "ls-tree", "-r", "-l", "-z", "--end-of-options", ref)
    if listing.returncode:
        raise InputError(path, f"git knows no commit {ref!r}; in a shallow clone, fetch it first")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch).resolve() / root.name
        (copy / ".git").mkdir(parents=True)
        _write_blobs(root, listing.stdout, copy)
        there = copy / folder.resolve().relative_to(root)
        there.mkdir(parents=True, exist_ok=True)
        yield there if path.is_dir() else there / path.name


def _write_blobs(root: Path, listing: bytes, copy: Path) -> None:
    """Straight from the object store: a checkout could run filters that download."""
    blobs = []
    for entry in filter(None, listing.split(b"\0")):
        details, _, name = entry.partition(b"\t")
        mode, _, id, size = details.decode().split()
        path = Path(os.fsdecode(name))
        if (
            size.isdecimal()
            and int(size) <= _LARGEST_BLOB
            and not {"..", *SKIPPED_FOLDERS} & set(path.parts)
        ):
            blobs.append((mode == _SYMLINK, id, int(size), copy / path))
    blobs.sort()  # Links come last, so that nothing is written through one.
    ids = "".join(f"{id}\n" for _, id, _, _ in blobs)
    data, position = _git(root, "cat-file", "--batch", given=ids.encode()).stdout, 0
    # Where the work tree has no links, the copy must have none, or the two would differ.
    has_links = _git(root, "config", "--bool", "core.symlinks").stdout.strip() != b"false"
    for is_link, _, length, path in blobs:
        start = data.find(b"\n", position) + 1
        content, position = data[start : start + length], start + length + 1
        if Path(os.path.realpath(path.parent)).is_relative_to(copy):
            _write_blob(path, content, as_link=is_link and has_links)


def _write_blob(path: Path, content: bytes, *, as_link: bool) -> None:
    """As in git's own checkout, a link that cannot be made is a file that holds its target."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (as_link and platforms.make_link(path, os.fsdecode(content))):
            with path.open("xb") as stream:
                stream.write(content)
    except OSError as error:
        if error.errno not in _IMPOSSIBLE_NAME:
            raise InputError(path, f"cannot write: {describe(error)}") from error

"""Asks git about a repository, without touching its work tree or the network."""

import contextlib
import errno
import hashlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ctxdu.io import platforms
from ctxdu.io.files import MEGABYTE, SKIPPED_FOLDERS, describe
from ctxdu.model.errors import CtxduError, InputError

_LARGEST_BLOB = 8 * MEGABYTE
_SYMLINK = "120000"
# A name that this system forbids, or that differs from another only in case.
_IMPOSSIBLE_NAME = (errno.EINVAL, errno.EILSEQ, errno.EEXIST, errno.ENOTDIR)
# A repository's settings can name programs to run: a monitor, hooks, and ways to fetch.
_RUN_NOTHING = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_FETCH_NOTHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# In a commit hook these name the hook's own repository, relative to another folder.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")


def _git(folder: Path, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    environment = {k: v for k, v in os.environ.items() if k not in _OF_ANOTHER_REPOSITORY}
    try:
        return subprocess.run(
            ["git", "-C", str(folder), *_RUN_NOTHING, *arguments],
            input=given,
            capture_output=True,
            check=False,
            env=environment | _FETCH_NOTHING,
        )
    except OSError as error:
        raise CtxduError("git is not installed") from error


def _answer(root: Path, *arguments: str) -> str:
    """Empty if git has none, or is not installed."""
    with contextlib.suppress(CtxduError):
        return os.fsdecode(_git(root, *arguments).stdout).removesuffix("\n")
    return ""


def exclude_files(root: Path) -> tuple[Path, Path]:
    """The user's file of ignore patterns, and then the repository's, which overrides it."""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    users = _answer(root, "config", "--path", "core.excludesFile") or settings / "git/ignore"
    own = _answer(root, "rev-parse", "--git-path", "info/exclude") or ".git/info/exclude"
    return root / users, root / own


def ignores_case(root: Path) -> bool:
    return _answer(root, "config", "--bool", "core.ignoreCase") == "true"


def tracked_despite_patterns(root: Path) -> list[Path]:
    names = _answer(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    return [Path(name) for name in names.split("\0") if name]


def is_ignored(path: Path) -> bool:
    with contextlib.suppress(CtxduError):
        return _git(path.parent, "check-ignore", "-q", "--", path.name).returncode == 0
    return False


def changed_files(folder: Path, ref: str | None) -> Iterator[tuple[Path, bytes | None]]:
    """The files below `folder` that differ from `ref` or the last commit, with what they held.

    Compared here, since `git diff` and `git status` run the filters that a repository names.
    """
    listing = _answer(folder, "ls-tree", "-r", "-z", "--end-of-options", ref or "HEAD")
    if not listing:
        if ref and _git(folder, "ls-tree", "--end-of-options", ref).returncode:
            raise InputError(folder, f"git knows no commit {ref!r} here")
        if not ref:
            return
    entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
    before = {name: about.split()[2] for about, _, name in entries if about.startswith("100")}
    present = _answer(folder, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
    tags = {entry[2:]: entry[0] for entry in present.split("\0") if entry}
    for name in sorted({*before, *tags}):
        path, id = folder / name, before.get(name)
        # S marks a file outside a sparse checkout.
        if tags.get(name) == "S" or path.is_symlink() or SKIPPED_FOLDERS & set(name.split("/")):
            continue
        if id is None and path.is_file():
            yield path, None
        elif id and not _has_id(path, id):
            yield path, _git(folder, "cat-file", "blob", id).stdout


def _has_id(path: Path, id: str) -> bool:
    with contextlib.suppress(OSError):
        if path.is_file():
            digest = hashlib.sha1() if len(id) == 40 else hashlib.sha256()
            digest.update(b"blob %d\0" % path.stat().st_size)
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, lambda: digest).hexdigest() == id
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
        _track(listing.stdout, copy)
        _write_blobs(root, listing.stdout, copy)
        there = copy / folder.resolve().relative_to(root)
        there.mkdir(parents=True, exist_ok=True)
        yield there if path.is_dir() else there / path.name


def _track(listing: bytes, copy: Path) -> None:
    """What a commit holds is tracked, so no ignore pattern may hide it in the copy."""
    names = (entry.partition(b"\t")[2] for entry in listing.split(b"\0") if entry)
    # Only the names are ever asked for, so any object id will do.
    entries = b"".join(b"100644 %s\t%s\0" % (b"1" * 40, name) for name in names)
    _git(copy, "init", "--template=", "--object-format=sha1")
    _git(copy, "update-index", "-z", "--index-info", given=entries)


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

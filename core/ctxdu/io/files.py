"""The one way in from disk, and the one way to write a file."""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from ctxdu.io.encoding import decode
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.text import well_formed

MEGABYTE = 1 << 20
MAX_FILE_BYTES = 64 * MEGABYTE  # Like every limit on input, far above real use.
WORKING_FOLDER_IS_GONE = "the working folder has been deleted; go to another, or give a full path"
SKIPPED_FOLDERS = frozenset({".git", "node_modules", "__pycache__", ".venv"})
_NOT_THE_PROJECTS_OWN = frozenset({"vendor", "target", "dist", "build", "venv", "site-packages"})
_MOST_FOLDERS_SEARCHED = 4000  # Chosen so that a search of a huge repository stays quick.
PRIVATE = 0o600  # Only the owner may read or write.
_BUFFER_BYTES = 65_536  # Chosen: with the default, system calls take most of the time on a log.

# A file's inode, size and time of change. None for a file that is not there.
Stamp = tuple[int, int, int] | None
_touched: ContextVar[dict[Path, Stamp] | None] = ContextVar("touched", default=None)
_filter: ContextVar[Callable[[str], str]] = ContextVar("filter", default=str)


@contextlib.contextmanager
def recording() -> Iterator[dict[Path, Stamp]]:
    """Collects every path that is read or looked for, with its stamp from before the reading."""
    stamps: dict[Path, Stamp] = {}
    token = _touched.set(stamps)
    try:
        yield stamps
    finally:
        _touched.reset(token)


def touch(path: Path) -> None:
    """Notes that the result depends on `path`, whether or not it exists."""
    if (stamps := _touched.get()) is not None and path not in stamps:
        stamps[path] = stamp(path)


def stamp(path: Path) -> Stamp:
    """Changes whenever the file does. None if it is not there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def is_file(path: Path) -> bool:
    touch(path)
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises on over-long names


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - as above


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


@contextlib.contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    touch(path)
    try:
        with path.open("rb", buffering=_BUFFER_BYTES) as stream:
            yield stream
    except OSError as error:
        raise InputError(path, describe(error)) from error


def describe(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        if not is_reachable(Path(str(error.filename))):
            return WORKING_FOLDER_IS_GONE
        return "no such file or folder"
    return (error.strerror or str(error)).lower()


def read_stream(stream: BinaryIO, name: object) -> bytes:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(name, f"larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB")
    return data


def text_in(stream: BinaryIO, name: object) -> str:
    return decode(read_stream(stream, name), name)


def read_text(path: Path) -> str:
    with opened(path) as stream:
        return _filter.get()(text_in(stream, path))


@contextlib.contextmanager
def filtering(change: Callable[[str], str]) -> Iterator[None]:
    """Passes all text that is read through `change`, so that no source can forget to."""
    token = _filter.set(change)
    try:
        yield
    finally:
        _filter.reset(token)


def natural_order(name: object) -> list[tuple[int, str]]:
    """A sort key that puts step-2 before step-10."""
    parts = re.findall(r"([0-9]{1,18})|([^0-9]+)", str(name))
    return [(int(digits) if digits else -1, words) for digits, words in parts]


def children(folder: Path) -> list[Path]:
    """What a folder holds, in order; nothing if there is no such folder."""
    touch(folder)
    try:
        return sorted(folder.iterdir(), key=lambda path: natural_order(path.name))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(folder, describe(error)) from error


def walk(folder: Path, problems: list[InputError] | None = None) -> Iterator[Path]:
    """Every file below `folder`, following links but entering no folder twice.

    A folder that cannot be listed is added to `problems`, or raised if there is no such list.
    """
    touch(folder)
    entered: set[str] = set()
    pending = [folder]
    while pending:
        path = pending.pop()
        if not is_folder(path):
            if path != folder:
                yield path
        elif (real := os.path.realpath(path)) not in entered:
            entered.add(real)
            try:
                inside = [child for child in children(path) if child.name not in SKIPPED_FOLDERS]
                pending += reversed(inside)  # The last one is taken first.
            except InputError as problem:
                if problems is None:
                    raise
                problems.append(problem)


def named_below(
    folder: Path, names: Collection[str], is_ignored: Callable[[Path, bool], bool]
) -> Iterator[Path]:
    """Files of these names in the project's own subfolders. The search is bounded and unwatched."""

    def is_searched(subfolder: Path) -> bool:
        name = subfolder.name
        if name.startswith(".") or name in SKIPPED_FOLDERS or name in _NOT_THE_PROJECTS_OWN:
            return False
        return not is_ignored(subfolder, True)

    for number, (parent, subfolders, file_names) in enumerate(os.walk(folder)):
        # os.walk enters only the folders that are left in this list.
        if number > _MOST_FOLDERS_SEARCHED:
            subfolders.clear()
        subfolders[:] = sorted(name for name in subfolders if is_searched(Path(parent, name)))
        if Path(parent) != folder:
            yield from (Path(parent, name) for name in names if name in file_names)


def up_to_repository(folder: Path) -> list[Path]:
    """From a folder up to the root of its git repository; outside one, just the folder."""
    chain = []
    for path in (folder, *folder.parents):
        chain.append(path)
        if stamp(path / ".git"):
            return chain
    return [folder]


def down_from(root: Path, folder: Path) -> list[Path]:
    """Each folder on the way from `root` down to `folder`, with both ends."""
    return [path for path in (*reversed(folder.parents), folder) if path.is_relative_to(root)]


def joined(base: Path, name: str) -> Path:
    """The path that a file's own text names. Unlike Path's, an unknown ~user is no error."""
    return base / os.path.expanduser(name)  # noqa: PTH111


def shown(path: Path, base: Path) -> str:
    """A path as a person would write it from `base`."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100 - links must stay as the user named them
    absolute_base = Path(os.path.abspath(base))  # noqa: PTH100
    if absolute.is_relative_to(absolute_base):
        return absolute.relative_to(absolute_base).as_posix()
    if absolute.is_relative_to(Path.home()):
        return "~/" + absolute.relative_to(Path.home()).as_posix()
    return absolute.as_posix()


def write_atomically(
    path: Path, text: str, *, is_shared: bool = False, is_new: bool = False
) -> None:
    """Readers see the old file or the whole new one, never a part.

    The file is private, whatever it was before, unless it is meant to be shared.
    With `is_new` it replaces nothing, not even a file that appears meanwhile.
    """
    data = well_formed(text).encode()
    try:
        mode = path.stat().st_mode if path.exists() and not is_new else None
        if mode is not None and not stat.S_ISREG(mode):
            path.write_bytes(data)  # A device or pipe must not be replaced by a file.
            return
        target = path if is_new else path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".ctxdu-{os.urandom(6).hex()}.tmp")
        try:
            draft.touch(0o666 if is_shared and mode is None else PRIVATE, exist_ok=False)
            draft.write_bytes(data)
            if is_shared and mode is not None:
                draft.chmod(stat.S_IMODE(mode))
            if is_new:
                target.touch(PRIVATE, exist_ok=False)  # Takes the name, or fails if it is taken.
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(path, f"cannot write: {describe(error)}") from error


def save_as_new(path: Path, text: str) -> None:
    """Writes a file, but never over one that exists, nor through a link that leads nowhere yet."""
    if os.path.lexists(path):
        raise InputError(path, "it exists already; choose another name")
    write_atomically(path, text, is_new=True)

"""What differs between Linux, macOS and Windows. Tests set `SYSTEM` to try the rules of each."""

import contextlib
import ntpath
import os
import shlex
import sys
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

SYSTEM: str = sys.platform

_LOCK_SECONDS = 5  # A writer holds the lock for milliseconds; one that holds it this long is stuck.
_SECONDS_BETWEEN_TRIES = 0.002
_SPECIAL_IN_BATCH_FILES = frozenset('&|<>^%!"\n')


def is_windows() -> bool:
    return SYSTEM == "win32"


def named_by(variable: str, otherwise: Path) -> Path:
    """A folder that the environment may move."""
    return Path(os.environ.get(variable) or otherwise)


def administrators_folder(*, linux: str, macos: str, windows: str) -> Path:
    """Each is given from the root of the system's disk. Tests point that root elsewhere."""
    if is_windows():
        return named_by("CTXDU_SYSTEM_ROOT", Path("C:/")) / windows
    root = named_by("CTXDU_SYSTEM_ROOT", Path("/"))
    return root / (macos if SYSTEM == "darwin" else linux)


def is_same_path(one: str, other: str) -> bool:
    """By their spelling alone. Agents record a folder with other slashes, or in lower case."""
    return _plainest_spelling(one) == _plainest_spelling(other)


def _plainest_spelling(path: str) -> str:
    if is_windows():
        return ntpath.normcase(ntpath.normpath(path)).removeprefix("\\\\?\\")
    if SYSTEM == "darwin":
        return unicodedata.normalize("NFC", path).lower()
    return path


def usual_editor() -> str:
    return "notepad" if is_windows() else "vi"


def command_words(setting: str) -> list[str]:
    """A setting such as EDITOR as a program and its flags. Its path may hold unquoted spaces."""
    from shutil import which

    lexer = shlex.shlex(setting, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if is_windows():
        lexer.escape = ""
        lexer.quotes = '"' if not setting.lstrip().startswith("'") else "'"
    words = list(lexer)
    for length in range(1, len(words) + 1):
        if program := which(" ".join(words[:length])):
            # Windows starts `code` only by its whole name, which ends in .cmd.
            return [program, *words[length:]]
    return words


def program_name(path: str) -> str:
    """`code`, for both `/usr/bin/code` and `C:\\bin\\Code.exe`."""
    return PureWindowsPath(path).stem.lower()


def is_safe_to_start(command: list[str]) -> bool:
    """Windows hands a batch file to its shell, which would run parts of an odd file name."""
    is_batch_file = is_windows() and command[0].lower().endswith((".bat", ".cmd"))
    return not is_batch_file or _SPECIAL_IN_BATCH_FILES.isdisjoint("".join(command[1:]))


def hook_command(program: str, *arguments: str) -> str:
    """A line for the shell that runs hooks. On Windows that is Git Bash, which wants slashes."""
    if is_windows():
        program = PureWindowsPath(program).as_posix()
    return shlex.join([program, *arguments])


def open_keyboard() -> int:
    """The terminal's own input, whatever standard input is."""
    if is_windows():
        return os.open("CONIN$", os.O_RDWR)  # Changing the console's mode needs both rights.
    return os.open("/dev/tty", os.O_RDONLY)


def make_link(path: Path, target: str) -> bool:
    """False where links are not allowed, as for most users of Windows."""
    if is_windows():
        target = target.replace("/", os.sep)
    try:
        path.symlink_to(target, target_is_directory=(path.parent / target).is_dir())
    except OSError:
        return False
    return True


def locked(stream: BinaryIO) -> contextlib.AbstractContextManager[object]:
    """Keeps other writers waiting. On Windows, locking the file itself would stop readers too."""
    if is_windows():
        from filelock import FileLock

        return FileLock(f"{stream.name}.lock", timeout=_LOCK_SECONDS)
    return _locked_in_place(stream)


@contextlib.contextmanager
def _locked_in_place(stream: BinaryIO) -> Iterator[None]:
    """Leaves no lock file in the user's folder."""
    import fcntl

    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise TimeoutError("another program keeps it locked") from None
            time.sleep(_SECONDS_BETWEEN_TRIES)
    try:
        yield
    finally:
        fcntl.flock(stream, fcntl.LOCK_UN)


def send_to_pipe(path: Path, data: bytes) -> None:
    """Fails at once on a pipe that nobody reads, where a plain open would wait for ever."""
    if is_windows():
        path.write_bytes(data)
        return
    descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(data)

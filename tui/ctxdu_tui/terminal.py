"""Standard input, output and error. The result goes to output; all else goes to error."""

import contextlib
import os
import stat
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from ctxdu.io import files, platforms
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.options import STDIN
from ctxdu.model.text import well_formed
from ctxdu.outputs.masking import outgoing
from ctxdu_tui.exit_status import TERMINAL_CLOSED
from ctxdu_tui.safe_text import inert, safe, safe_line

_SECONDS_BETWEEN_LOOKS = 0.5  # Chosen: soon enough after a terminal closes, and costs nothing.


class PipeClosedError(Exception):
    """The reader of standard output has gone, as `head` does."""


def is_interactive() -> bool:
    return sys.stdout.isatty()


def emit(text: str) -> None:
    """Exactly these bytes to a file or pipe; a harmless rendering of them to a terminal."""
    emit_styled(safe(text).removesuffix("\n") + "\n" if text and is_interactive() else text)


def emit_styled(text: str) -> None:
    """For text that was made safe before it was given colour."""
    data = memoryview(well_formed(outgoing(text)).encode())
    try:
        while data:
            data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError as error:
        raise PipeClosedError from error
    except OSError as error:
        raise InputError("standard output", f"cannot write: {files.describe(error)}") from error


def save(path: Path, text: str, *, overwrite: bool) -> None:
    write = files.write_atomically if overwrite else files.save_as_new
    write(path, outgoing(text))


def note(text: str) -> None:
    with contextlib.suppress(OSError):
        print(safe(outgoing(text)), file=sys.stderr)


def note_line(text: str) -> None:
    """For a note that holds a name. It stays one line, and is no command to a CI service."""
    note(inert(safe_line(outgoing(text))))


def warn(text: str) -> None:
    note_line(f"warning: {text}")


def complain(text: str) -> None:
    note_line(f"ctxdu: {text}")


def has_piped_input() -> bool:
    with contextlib.suppress(OSError, ValueError, AttributeError):
        return stat.S_ISFIFO(os.fstat(sys.stdin.fileno()).st_mode)
    return False


def is_standard_input(path: Path) -> bool:
    """Whether the shell opened this file for `<`."""
    with contextlib.suppress(OSError, ValueError, AttributeError):
        status = os.fstat(sys.stdin.fileno())
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, path.stat())
    return False


def read_input() -> str:
    return files.text_in(sys.stdin.buffer, STDIN)


def attach_keyboard() -> None:
    """After piped input, keys must come from the terminal itself."""
    if not sys.stdin.isatty():
        try:
            os.dup2(platforms.open_keyboard(), 0)
        except OSError as error:
            raise CtxduError("there is no keyboard to read; use `ctxdu report`") from error


@contextlib.contextmanager
def drawing_on_the_terminal() -> Iterator[None]:
    """Textual draws on standard error, which the user may have sent to a file."""
    saved = os.dup(2)
    os.dup2(1, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


@contextlib.contextmanager
def ending_with_the_terminal() -> Iterator[None]:
    """Where SIGHUP is ignored, as under `nohup`, Textual would read a closed terminal for ever."""
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(_SECONDS_BETWEEN_LOOKS):
            if not (os.isatty(0) and os.isatty(1)):
                # As abruptly as the signal would: an orderly exit waits to draw on the terminal.
                os._exit(TERMINAL_CLOSED)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def crash_report(error: BaseException) -> str:
    """Where it happened, without the message or the variables: they may hold private prompts."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    places = "".join(f"\n  {frame.filename}:{frame.lineno} in {frame.name}" for frame in frames)
    return f"ctxdu: internal error ({type(error).__name__}). Please report it with this:{places}"

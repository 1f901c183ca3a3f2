"""The only way to the clipboard: the desktop's, then tmux's, then the terminal's (OSC 52)."""

import base64
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

from ctxdu.io.encoding import decode
from ctxdu.model.errors import CtxduError
from ctxdu.model.text import well_formed
from ctxdu.outputs.masking import outgoing

_TIMEOUT_SECONDS = 4
_LONGEST_OSC52 = 74_000  # Terminals drop longer ones without a word.
_CONTROLS = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"  # Colours, movements, and the end of a paste.
    r"|\x1b[\]P_^X][^\a\x1b\n]*+(?:\a|\x1b\\)"  # Titles, links and other strings.
    r"|\x1b[()][0-B]"  # Character sets.
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
)
# pyperclip runs in a child, so that a stuck helper cannot hang ctxdu or hold its pipes open.
# It reports success even with a dead display, so the child reads the text back.
_COPY = """
import sys, time, pyperclip
text = sys.stdin.buffer.read().decode()
pyperclip.copy(text)
for _ in range(10):
    if pyperclip.paste().replace("\\r\\n", "\\n") == text.replace("\\r\\n", "\\n"):
        sys.exit(0)
    time.sleep(0.03)
sys.exit(1)
"""
_PASTE = "import sys, pyperclip; sys.stdout.buffer.write(pyperclip.paste().encode())"


@dataclass(frozen=True)
class Delivery:
    route: str | None
    confirmed: bool

    def describe(self, what: str) -> str:
        if self.confirmed:
            return f"Copied {what} to {self.route}."
        if self.route:
            return f"Sent {what} to {self.route}, which cannot confirm that it arrived."
        return f"No clipboard could take {what}."


def fit_to_paste(text: str) -> str:
    """Without secrets, and without anything that a terminal would obey when it is pasted."""
    plain = _CONTROLS.sub("", outgoing(text))
    plain = re.sub(r"\r(?!\n)", "\n", plain)
    # Taking out a colour code may join the halves of a secret.
    return well_formed(plain if plain == text else outgoing(plain))


def copy(text: str, write_to_terminal: Callable[[str], bool] | None = None) -> Delivery:
    data = fit_to_paste(text).encode()
    if _has_desktop() and _run([sys.executable, "-P", "-c", _COPY], data) is not None:
        return Delivery("the system clipboard", confirmed=True)
    if _copy_to_tmux(data):
        return Delivery("the tmux buffer", confirmed=True)
    sequence = f"\x1b]52;c;{base64.b64encode(data).decode()}\a"
    if len(data) <= _LONGEST_OSC52 and (write_to_terminal or _write_to_tty)(sequence):
        return Delivery("the terminal (OSC 52)", confirmed=False)
    return Delivery(None, confirmed=False)


def paste() -> str:
    data = _run([sys.executable, "-P", "-c", _PASTE]) if _has_desktop() else None
    if not data and os.environ.get("TMUX"):
        data = _run(["tmux", "save-buffer", "-"])
    if not data:
        raise CtxduError("the clipboard is empty or cannot be read; pipe the text in and use -")
    return decode(data, "clipboard")


def _has_desktop() -> bool:
    """Over SSH, this machine's clipboard is the user's only through a forwarded display."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    is_local = not (os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY"))
    return is_local and (sys.platform != "linux" or "WSL_DISTRO_NAME" in os.environ)


def _copy_to_tmux(data: bytes) -> bool:
    # -w also passes it to the outer terminal; tmux before 3.2 does not have it.
    commands = (["tmux", "load-buffer", "-w", "-"], ["tmux", "load-buffer", "-"])
    return (
        bool(os.environ.get("TMUX"))
        and any(_run(command, data) is not None for command in commands)
        and _run(["tmux", "save-buffer", "-"]) == data
    )


def _run(command: list[str], data: bytes = b"") -> bytes | None:
    """The command's output, or None if it failed. A file, unlike a pipe, never waits for xclip."""
    try:
        with tempfile.TemporaryFile() as output:
            subprocess.run(
                command,
                input=data,
                stdout=output,
                stderr=subprocess.DEVNULL,
                timeout=_TIMEOUT_SECONDS,
                check=True,
                start_new_session=True,
            )
            output.seek(0)
            return output.read()
    except (OSError, subprocess.SubprocessError):
        return None


def _write_to_tty(sequence: str) -> bool:
    if not sys.stderr.isatty():
        return False
    print(sequence, end="", file=sys.stderr, flush=True)
    return True

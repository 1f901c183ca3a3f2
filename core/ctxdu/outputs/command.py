"""The words that go with a `/compact` command."""

from collections.abc import Sequence

from ctxdu.compaction.command import LONGEST_COMMAND, LONGEST_FOLLOW_UP, Command, Phrase, clean
from ctxdu.model.amounts import counted
from ctxdu.outputs.wording import masking_in

COPIED = "Copied to clipboard. Paste and run:"
NOT_COPIED = "Copy and run:"
_LEFT_OUT_TO_NAME = 3


def remarks(command: Command) -> list[str]:
    """What the command hides, and what it could not hold."""
    return _remarks(command.line, command.left_out, LONGEST_COMMAND)


def follow_up_remarks(command: Command) -> list[str]:
    return _remarks(command.follow_up, command.left_out_of_follow_up, LONGEST_FOLLOW_UP)


def _remarks(text: str, left_out: Sequence[Phrase], longest: int) -> list[str]:
    lines = []
    if masking := masking_in(text):
        lines.append(f"{masking}.")
    if left_out:
        names = [_ends_of(clean(phrase.text)) for phrase in left_out[:_LEFT_OUT_TO_NAME]]
        if unnamed := len(left_out) - len(names):
            names.append(f"and {unnamed} more")
        entries = counted(len(left_out), "entry", "entries")
        lines.append(f"Left out to fit {longest:,} characters, {entries}: {'; '.join(names)}")
    return lines


def _ends_of(text: str) -> str:
    return text if len(text) <= 44 else f"{text[:20]}…{text[-23:]}"

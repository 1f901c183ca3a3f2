"""What to paste into this client to compact it, and in what steps."""

from dataclasses import dataclass

from ctxdu.compaction.command import Command
from ctxdu.compaction.gate import Gate
from ctxdu.compaction.phrase import Phrase


@dataclass(frozen=True)
class Paste:
    text: str
    name: str
    """What it is, such as "the command"."""
    instruction: str
    """What the user does with it."""


@dataclass(frozen=True)
class PasteSteps:
    """Enter copies the first paste. A second one is for when the compaction has ended."""

    pastes: tuple[Paste, ...]
    explanation: str = ""
    """Why there are two steps, where there are."""
    left_out: tuple[Phrase, ...] = ()
    """What these pastes have no room for."""


def delivery_for(gate: Gate, command: Command) -> PasteSteps:
    if not gate.bare_command:
        return PasteSteps(pastes=(_command_to_run(command.line),), left_out=command.left_out)
    if not command.follow_up:
        return PasteSteps(pastes=(_command_to_run(gate.bare_command),))
    follow_up = Paste(
        text=command.follow_up,
        name="the follow-up message",
        instruction="Once the compaction ends, paste it and send it.",
    )
    return PasteSteps(
        pastes=(_command_to_run(gate.bare_command), follow_up),
        explanation=gate.caveat,
        left_out=command.left_out_of_follow_up,
    )


def _command_to_run(text: str) -> Paste:
    return Paste(text=text, name="the command", instruction="Paste it into your agent and run it.")

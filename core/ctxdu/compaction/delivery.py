"""What to paste into this client to compact it, and in what steps."""

from dataclasses import dataclass

from ctxdu.compaction.command import Command
from ctxdu.compaction.gate import Gate


@dataclass(frozen=True)
class Paste:
    text: str
    name: str
    """What it is, such as "the command"."""
    instruction: str
    """What the user does with it."""


@dataclass(frozen=True)
class Delivery:
    """Enter copies the first paste. A second one is for when the compaction has ended."""

    pastes: tuple[Paste, ...]
    explanation: str = ""
    """Why there are two steps, where there are."""


def delivery_for(gate: Gate, command: Command) -> Delivery:
    if not gate.bare_command:
        return Delivery(pastes=(_command_to_run(command.line),))
    if not command.follow_up:
        return Delivery(pastes=(_command_to_run(gate.bare_command),))
    follow_up = Paste(
        text=command.follow_up,
        name="the follow-up message",
        instruction="Once the compaction ends, paste it and send it.",
    )
    return Delivery(pastes=(_command_to_run(gate.bare_command), follow_up), explanation=gate.caveat)


def _command_to_run(text: str) -> Paste:
    return Paste(text=text, name="the command", instruction="Paste it into your agent and run it.")

"""What commands and screens use of `ctxdu.compaction`."""

from ctxdu.compaction.command import LONGEST_COMMAND, Command, write_command
from ctxdu.compaction.delivery import Paste, PasteSteps, delivery_for
from ctxdu.compaction.gate import Gate, Wishes, gate_for
from ctxdu.compaction.phrase import Phrase
from ctxdu.compaction.presets import preset_named
from ctxdu.compaction.receipt import Receipt, receipt_of
from ctxdu.compaction.restoration import restoration
from ctxdu.sources.settings import Preset

__all__ = [
    "LONGEST_COMMAND",
    "Command",
    "Gate",
    "Paste",
    "PasteSteps",
    "Phrase",
    "Preset",
    "Receipt",
    "Wishes",
    "delivery_for",
    "gate_for",
    "preset_named",
    "receipt_of",
    "restoration",
    "write_command",
]

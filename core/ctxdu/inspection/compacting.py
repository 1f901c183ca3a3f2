"""What commands and screens use of `ctxdu.compaction`."""

from ctxdu.compaction.command import LONGEST_COMMAND, Command, Phrase, write_command
from ctxdu.compaction.delivery import Delivery, Paste, delivery_for
from ctxdu.compaction.gate import ALWAYS_KEPT, Gate, Wishes, gate_for
from ctxdu.compaction.presets import preset_named
from ctxdu.compaction.receipt import Receipt, receipt_of
from ctxdu.compaction.restoration import restoration
from ctxdu.sources.settings import Preset

__all__ = [
    "ALWAYS_KEPT",
    "LONGEST_COMMAND",
    "Command",
    "Delivery",
    "Gate",
    "Paste",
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

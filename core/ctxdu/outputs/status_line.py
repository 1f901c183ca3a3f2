"""The status line's text."""

from ctxdu.model.reading import Reading
from ctxdu.model.text import one_line
from ctxdu.outputs.verdict import action_words, thousands

_LABEL_WIDTH = 48


def status_line(reading: Reading | None) -> str:
    if reading is None:
        return "ctxdu: no usage yet"
    mark = "~" if reading.is_estimate else ""
    parts = [
        f"{mark}{reading.used * 100 // reading.window}% of {thousands(reading.window)} used",
        f"{mark}{thousands(reading.until_compaction)} until compaction",
    ]
    if reading.largest_label is not None:
        label = one_line(reading.largest_label, _LABEL_WIDTH)
        parts.append(f"largest: {label} (~{thousands(reading.largest_size)})")
    if reading.verdict:
        parts.append(action_words(reading.verdict).lower())
    return " · ".join(parts)

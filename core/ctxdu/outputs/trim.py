"""What a trim did, in words and as JSON."""

from typing import Any

from ctxdu.compaction.trim import frees_little
from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit
from ctxdu.outputs.json_report import SCHEMA, fields_of


def trim_data(preview: Fit, path: str, resume: str) -> dict[str, Any]:
    cuts = [
        fields_of(row.item, "id", "label") | fields_of(row, "action", "reason", "tokens", "fitted")
        for row in preview.cuts
    ]
    return {
        "schema": SCHEMA,
        "kind": "trim",
        "path": path,
        "resume": resume,
        "before": preview.used,
        "after": preview.fitted,
        "frees_little": frees_little(preview),
        "cuts": cuts,
    }


def trim_notes(preview: Fit, path: str) -> list[str]:
    sizes = f"about {preview.fitted:,} tokens, from {preview.used:,}"
    notes = [f"Wrote {path}: {sizes}, with {counted(len(preview.cuts), 'cut')}."]
    if frees_little(preview):
        notes.append("This trim frees little, and resuming the copy writes the cache anew.")
    return notes

"""The receipt in words, and as JSON data."""

from collections import Counter
from typing import Any

from ctxdu.compaction.receipt import Fate, Receipt

_FATES: dict[Fate, str] = {
    "missing": "✗ missing",
    "unchecked": "? unchecked",
    "named only": "~ named only",
    "kept": "✓ kept",
}


def headline(receipt: Receipt | None) -> str:
    if receipt is None:
        return "No compaction yet, so there is no receipt."
    if not receipt.is_checkable:
        return "The summary is encrypted or not logged, so it cannot be checked."
    if not receipt.checks:
        return "Nothing that can be checked was at stake in the last compaction."
    fates = Counter(check.fate for check in receipt.checks)
    return (
        f"Of {len(receipt.checks)} at stake: {fates['kept']} kept word for word, "
        f"{fates['named only']} named only, {fates['missing']} missing or reworded."
    )


def receipt_lines(receipt: Receipt | None) -> list[tuple[Fate, str]]:
    checks = sorted(receipt.checks if receipt else (), key=lambda one: list(_FATES).index(one.fate))
    return [(one.fate, f"{_FATES[one.fate]:<13} {one.kind:<9} {one.name}") for one in checks]


def receipt_data(receipt: Receipt | None) -> dict[str, Any] | None:
    if receipt is None:
        return None
    checks = [
        {
            "kind": check.kind,
            "name": check.name,
            "mentioned": None if check.fate == "unchecked" else check.fate != "missing",
            "fate": check.fate,
        }
        for check in receipt.checks
    ]
    return {"checkable": receipt.is_checkable, "checks": checks}

"""The receipt in words, and as JSON data."""

from typing import Any

from ctxdu.compaction.receipt import Receipt


def headline(receipt: Receipt | None) -> str:
    if receipt is None:
        return "No compaction yet, so there is no receipt."
    if not receipt.is_checkable:
        return "The summary is encrypted or not logged, so it cannot be checked."
    if not receipt.checks:
        return "No pin, open step or edited file was at stake in the last compaction."
    found = len(receipt.checks) - len(receipt.missing)
    return (
        f"The summary mentions {found} of {len(receipt.checks)} pins, open steps and edited files."
    )


def receipt_lines(receipt: Receipt | None) -> list[tuple[bool | None, str]]:
    verdicts = {True: "✓ mentioned", False: "✗ missing", None: "? unchecked"}
    checks = sorted(receipt.checks if receipt else (), key=lambda check: bool(check.mentioned))
    return [(c.mentioned, f"{verdicts[c.mentioned]:<12} {c.kind:<5} {c.name}") for c in checks]


def receipt_data(receipt: Receipt | None) -> dict[str, Any] | None:
    if receipt is None:
        return None
    checks = [{"kind": c.kind, "name": c.name, "mentioned": c.mentioned} for c in receipt.checks]
    return {"checkable": receipt.is_checkable, "checks": checks}

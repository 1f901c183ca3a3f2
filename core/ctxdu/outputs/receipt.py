"""The receipt in words, and as JSON data."""

from collections import Counter
from typing import Any

from ctxdu.compaction.receipt import Receipt
from ctxdu.model.amounts import counted

_NOUNS = {"todo": "open step", "file": "edited file"}
_VERDICTS = {True: "✓ mentioned", False: "✗ missing", None: "? unchecked"}


def headline(receipt: Receipt | None) -> str:
    if receipt is None:
        return "No compaction yet, so there is no receipt."
    if not receipt.is_checkable:
        return "The summary is encrypted or not logged, so it cannot be checked."
    if not receipt.checks:
        return "Nothing that can be checked was at stake in the last compaction."
    found = len(receipt.checks) - len(receipt.missing)
    sentence = f"The summary mentions {found} of {len(receipt.checks)} things that were at stake."
    lost = Counter(check.kind for check in receipt.missing)
    if not lost:
        return sentence
    amounts = [counted(number, _NOUNS.get(kind, kind)) for kind, number in lost.items()]
    return f"{sentence} Not found: {', '.join(amounts)}."


def receipt_lines(receipt: Receipt | None) -> list[tuple[bool | None, str]]:
    checks = sorted(receipt.checks if receipt else (), key=lambda check: bool(check.mentioned))
    width = max((len(check.kind) for check in checks), default=0) + 1
    return [
        (check.mentioned, f"{_VERDICTS[check.mentioned]:<12} {check.kind:<{width}} {check.name}")
        for check in checks
    ]


def receipt_data(receipt: Receipt | None) -> dict[str, Any] | None:
    if receipt is None:
        return None
    checks = [{"kind": c.kind, "name": c.name, "mentioned": c.mentioned} for c in receipt.checks]
    return {"checkable": receipt.is_checkable, "checks": checks}

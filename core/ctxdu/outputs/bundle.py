"""The words that go with a bundle: its size, and what went into it."""

from collections import Counter

from ctxdu.io.secrets import MASK
from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit
from ctxdu.model.text import title_of
from ctxdu.outputs.wording import figure


def size_of(bundle: Fit) -> str:
    size = f"{figure(bundle.fitted, bundle.is_estimate)} tokens"
    masking = masking_in(bundle.text)
    return f"{size}, {masking}" if masking else size


def masking_in(text: str) -> str:
    return f"{counted(text.count(MASK), 'secret')} masked" if MASK in text else ""


def task_summary(bundle: Fit, output: str) -> list[str]:
    """What a task's bundle is, and what went into it and did not."""
    if (assignment := bundle.context.facts.assignment) is None:
        return []
    included = (f"{title_of(c.name)} {c.fitted:,}" for c in bundle.components if c.fitted)
    savings: Counter[str] = Counter()
    for row in bundle.cuts:
        savings[f"{title_of(row.item.id.partition('/')[0])} ({row.reason})"] += row.saving
    pruned = ", ".join(f"{what} {saving:,}" for what, saving in savings.items())
    return [
        f"Task: {assignment.task or 'none'}",
        f"Output: {output}",
        f"Tokens: {figure(bundle.fitted, bundle.is_estimate)} of {figure(bundle.budget)}",
        f"Role: {assignment.role}",
        f"Included: {', '.join(included)}",
        f"Pruned: {pruned or 'nothing'}",
    ]

"""What deserves the user's attention first, and what they can do about it."""

from collections import Counter
from collections.abc import Sequence

from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.outputs.wording import figure

_CLEARED_BY_COMPACTING = ("request", "notice", "reply", "thinking", "call", "result")


def is_pruned(result: Fit) -> bool:
    return result.has_pruning and result.fitted != result.used


def leading_key(result: Fit) -> str | None:
    """The row to open on: the largest finding, else the component with the most to give."""
    if findings := result.context.facts.findings:
        return max(findings, key=lambda finding: finding.tokens).id
    leader = max(result.components, key=_room_for_action, default=None)
    return leader.name if leader else None


def _room_for_action(component: FittedComponent) -> tuple[int, int]:
    items = (row for row in component.items if not row.is_frame)
    movable = (row for row in items if row.saving or not row.item.protected)
    return component.excess, sum(row.tokens for row in movable)


def lever(result: Fit, members: Sequence[FittedItem]) -> str:
    """What shrinks these items most, in one sentence. Empty if nothing is known to."""
    if not result.context.is_window:
        saving = sum(row.saving for row in members)
        amount = figure(saving, result.is_estimate)
        return f"Pruning takes {amount} tokens from these; p shows what." if saving > 0 else ""
    is_estimate = any(row.basis == "estimated" for row in members)
    if members and all(row.item.role in _CLEARED_BY_COMPACTING for row in members):
        dead = sum(row.tokens for row in members if row.item.waste and not row.pinned)
        waste = f"; {figure(dead, is_estimate)} is dead weight" if dead else ""
        return f"These stay until a compaction or a handoff{waste}."
    remedies: Counter[str] = Counter()
    for row in members:
        if row.item.remedy and not row.pinned:
            remedies[row.item.remedy] += row.tokens
    if not remedies:
        return ""
    remedy, tokens = remedies.most_common(1)[0]
    return f"To shrink {figure(tokens, is_estimate)} of it: {remedy}"

"""What a compaction would leave: an estimate of the size, and what is reloaded, cut or lost."""

from dataclasses import dataclass

from ctxdu.clients import client_named
from ctxdu.clients.protocol import Survivors
from ctxdu.model.amounts import counted
from ctxdu.model.context import Context
from ctxdu.model.fitted import Fit, FittedItem

# Chosen near the summaries of real transcripts; `make constants` prints their median.
TYPICAL_SUMMARY = 3500
# Chosen near the handoffs that `ctxdu bundle` writes for real transcripts.
TYPICAL_HANDOFF = 2000


@dataclass(frozen=True, kw_only=True)
class Forecast:
    before: int
    after: int
    """To the nearest thousand, and never more than `before`."""
    window: int
    compacts_at: int
    reloaded: tuple[str, ...]
    cut: tuple[str, ...]
    lost: tuple[str, ...]


def size_after_compaction(context: Context) -> int:
    reloaded = _size_of(context, "system", "tools") + _survivors(context).tokens
    return _rounded(reloaded + TYPICAL_SUMMARY, context)


def size_after_handoff(context: Context) -> int:
    """A new session loads what this one began with, and then the handoff."""
    instructions = sum(item.size or 0 for item in context.items() if item.role == "instructions")
    at_start = _size_of(context, "system", "tools", "skill_index") + instructions
    return _rounded(at_start + TYPICAL_HANDOFF, context)


def _size_of(context: Context, *names: str) -> int:
    components = [component for component in context.components if component.name in names]
    return sum(item.size or 0 for component in components for item in component.items)


def _rounded(size: int, context: Context) -> int:
    """To the nearest thousand, and never more than there is now."""
    return min(round(size, -3), sum(item.size or 0 for item in context.items()))


def _survivors(context: Context) -> Survivors:
    """From the items as they are, because the status line has no time for a fit."""
    transcript = context.facts.transcript
    if transcript is None:
        return Survivors(tokens=0)
    rows = [
        FittedItem(
            item=item,
            text=item.text,
            tokens=item.size or 0,
            requested=item.size or 0,
            fitted=item.size or 0,
            basis=item.basis or "estimated",
            action="keep",
        )
        for item in context.items()
    ]
    return client_named(transcript.client).survivors(rows)


def forecast_of(result: Fit) -> Forecast | None:
    """None unless it is of a transcript."""
    facts = result.context.facts
    if facts.transcript is None:
        return None
    components = {component.name: component for component in result.components}
    survivors = _survivors(result.context)

    lost = [*survivors.lost, counted(len(components["tool_results"].items), "tool result")]
    if open_steps := sum(todo.is_open for todo in facts.work.todos):
        lost.append(f"{counted(open_steps, 'open step')} unless preserved")
    return Forecast(
        before=result.used,
        after=size_after_compaction(result.context),
        window=facts.transcript.window,
        compacts_at=result.context.budget or facts.transcript.window,
        reloaded=("system prompt and root instructions", *survivors.reloaded),
        cut=(*survivors.cut, "the conversation, to a summary"),
        lost=tuple(lost),
    )


def forecast(result: Fit) -> list[str]:
    """The forecast in words, or nothing if there is none."""
    if (expected := forecast_of(result)) is None:
        return []
    fates = {"Reloaded": expected.reloaded, "Cut": expected.cut, "Lost": expected.lost}
    sizes = f"about {expected.after:,} tokens afterwards, from {expected.before:,}"
    return [
        f"Forecast: {sizes} (an estimate).",
        f"The window is {expected.window:,}; it compacts at {expected.compacts_at:,}.",
        " ".join(f"{fate}: {'; '.join(phrases)}." for fate, phrases in fates.items()),
    ]

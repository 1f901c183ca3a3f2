"""What a compaction would leave: an estimate of the size, and what is reloaded, cut or lost."""

from ctxdu.clients import client_named
from ctxdu.clients.protocol import Survivors
from ctxdu.model.amounts import counted
from ctxdu.model.context import Context
from ctxdu.model.fitted import Fit, FittedItem

# Chosen near the summaries of real transcripts; `make constants` prints their median.
TYPICAL_SUMMARY = 3500
# Chosen near the handoffs that `ctxdu bundle` writes for real transcripts.
TYPICAL_HANDOFF = 2000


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
    rows = []
    for item in context.items():
        size, basis = item.size or 0, item.basis or "estimated"
        rows.append(
            FittedItem(
                item, item.text, size, requested=size, fitted=size, basis=basis, action="keep"
            )
        )
    return client_named(transcript.client).survivors(rows)


def forecast(result: Fit) -> list[str]:
    """In words. Nothing unless it is of a transcript."""
    context = result.context
    if context.facts.transcript is None:
        return []
    window = context.facts.transcript.window
    survivors = _survivors(context)
    results = next(one.items for one in result.components if one.name == "tool_results")
    lost = [*survivors.lost, counted(len(results), "tool result")]
    if open_steps := sum(todo.is_open for todo in context.facts.work.todos):
        lost.append(f"{counted(open_steps, 'open step')} unless preserved")
    fates = {
        "Reloaded": ["system prompt and root instructions", *survivors.reloaded],
        "Cut": [*survivors.cut, "the conversation, to a summary"],
        "Lost": lost,
    }
    sizes = f"about {size_after_compaction(context):,} tokens afterwards, from {result.used:,}"
    return [
        f"Forecast: {sizes} (an estimate).",
        f"The window is {window:,}; it compacts at {context.budget or window:,}.",
        " ".join(f"{fate}: {'; '.join(phrases)}." for fate, phrases in fates.items()),
    ]

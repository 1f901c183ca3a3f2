"""What a compaction would leave: an estimate of the size, and what is reloaded, cut or lost."""

from dataclasses import dataclass

from ctxdu.clients import client_named
from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit

# Chosen near the summaries of real transcripts; `make constants` prints their median.
TYPICAL_SUMMARY = 3500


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


def forecast_of(result: Fit) -> Forecast | None:
    """None unless it is of a transcript."""
    facts = result.context.facts
    if facts.transcript is None:
        return None
    components = {component.name: component for component in result.components}
    items = [row for component in result.components for row in component.items]
    survivors = client_named(facts.transcript.client).survivors(items)
    fixed_part = components["system"].used + components["tools"].used
    after = fixed_part + TYPICAL_SUMMARY + survivors.tokens

    lost = [*survivors.lost, counted(len(components["tool_results"].items), "tool result")]
    if open_steps := sum(todo.is_open for todo in facts.work.todos):
        lost.append(f"{counted(open_steps, 'open step')} unless preserved")
    return Forecast(
        before=result.used,
        after=min(round(after, -3), result.used),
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

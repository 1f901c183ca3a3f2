"""The words and figures that the screen, the table and Markdown share."""

from collections.abc import Sequence

from ctxdu.model import Item
from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.outputs.calls import call_summary

ESTIMATE_MARK = "~"
CARRIED = "Carried"


def figure(tokens: int | None, is_estimate: bool = False) -> str:
    if tokens is None:
        return "–"
    return f"{ESTIMATE_MARK if is_estimate and tokens else ''}{tokens:,}"


def is_estimate(component: FittedComponent) -> bool:
    return any(row.basis == "estimated" and row.tokens for row in component.items)


def columns(result: Fit) -> list[str]:
    """The size after verbosity has a column only while a verbosity is set."""
    middle = [result.verbosity.value.capitalize()] if result.verbosity else []
    return ["Used", *middle, "Budget", "After"]


def figures(result: Fit, subject: Fit | FittedComponent | FittedItem) -> list[str]:
    """The cells under `columns` for the total, a component or an item."""
    if isinstance(subject, FittedItem):
        used = subject.tokens
        budget = ""
        estimate = subject.basis == "estimated"
    else:
        used = subject.used
        budget = figure(subject.budget)
        estimate = subject.is_estimate if isinstance(subject, Fit) else is_estimate(subject)
    middle = [figure(subject.requested, estimate)] if result.verbosity else []
    return [figure(used, estimate), *middle, budget, figure(subject.fitted, estimate)]


def standing(result: Fit, subject: Fit | FittedComponent) -> str:
    if subject.budget is None:
        return "" if subject is result else f"{subject.used * 100 // max(1, result.used)}%"
    if subject.excess:
        return f"{subject.excess:,} over"
    return f"{subject.budget - subject.requested:,} free"


def fate(row: FittedItem, width: int | None = None) -> str:
    """What happens to an item, and why. If that is wider than `width`, the why matters more."""
    if row.action == "keep":
        what = ""
    elif row.action == "shorten":
        what = "shortened: "
    else:
        what = "dead weight: " if row.item.waste else "dropped: "
    why = row.item.note if row.action == "keep" else row.reason
    whole = " · ".join(filter(None, (_guard_of(row), what + why)))
    if width is None or len(whole) <= width:
        return whole
    return " · ".join(filter(None, (_guard_of(row), why)))


def _guard_of(row: FittedItem) -> str:
    if row.pinned:
        return "pinned"
    return "protected" if row.item.protected else ""


def settings(result: Fit) -> list[str]:
    tokenizer = result.context.tokenizer
    counting = tokenizer.name if tokenizer.exact else f"{tokenizer.name} (estimate)"
    if transcript := result.context.facts.transcript:
        counting = transcript.model or transcript.client
    words = [counting, f"verbosity: {result.verbosity.value if result.verbosity else 'full'}"]
    review = result.context.facts.review
    return [review.client, *words] if review else words


def has_carried(result: Fit) -> bool:
    return result.context.facts.transcript is not None


def carried(subject: Fit | FittedComponent | FittedItem) -> str:
    """Rounded, as it runs to millions. The JSON has it in full."""
    if isinstance(subject, FittedItem):
        rows: Sequence[FittedItem] = [subject]
    else:
        rows = list(subject.items()) if isinstance(subject, Fit) else subject.items
    tokens = sum(row.item.carried or 0 for row in rows)
    is_estimated = any(row.basis == "estimated" and row.item.carried for row in rows)
    return (ESTIMATE_MARK if is_estimated else "") + _rounded(tokens)


def _rounded(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    if tokens < 999_500:
        return f"{tokens / 1000:.0f}k"
    return f"{tokens / 1e6:.1f}M" if tokens < 99_950_000 else f"{tokens / 1e6:.0f}M"


def most_carried_first(component: FittedComponent) -> list[FittedItem]:
    return sorted(component.items, key=lambda row: -(row.item.carried or 0))


def largest_first(component: FittedComponent) -> list[FittedItem]:
    return sorted(component.items, key=lambda row: -row.tokens)


def excesses(result: Fit) -> list[str]:
    """Each share that is exceeded, and then the total."""
    subjects: list[tuple[str, Fit | FittedComponent]] = [(c.name, c) for c in result.components]
    return [
        f"{name}: {figure(subject.requested, result.is_estimate)} tokens is "
        f"{subject.excess:,} over {subject.budget:,}"
        for name, subject in [*subjects, ("total", result)]
        if subject.excess
    ]


def has_own_limit(result: Fit) -> bool:
    return any(
        limit is not None for limit in (result.budget, *(c.budget for c in result.components))
    )


def summed(rows: Sequence[FittedItem], label: str) -> FittedItem:
    """One row that stands for several."""
    has_estimate = any(row.basis == "estimated" for row in rows)
    return FittedItem(
        item=Item(
            id=label,
            label=label,
            text="",
            note=counted(len(rows), "item"),
            carried=sum(row.item.carried or 0 for row in rows),
        ),
        text="",
        tokens=sum(row.tokens for row in rows),
        requested=sum(row.requested for row in rows),
        fitted=sum(row.fitted for row in rows),
        basis="estimated" if has_estimate else rows[0].basis,
        action="keep",
    )


def fullness(result: Fit) -> str:
    """Empty unless it is of a running agent."""
    usage = result.context.facts.usage
    return f"{usage.percent}% of the window" if usage and usage.total else ""


def assumption(result: Fit) -> str:
    """Which model a review's caps are for. Empty if that makes no difference."""
    review = result.context.facts.review
    if review is None or review.assumed is None:
        return ""
    chosen = review.assumed.chosen
    model = f"{chosen}, from the settings" if chosen else "the default model"
    return f"Assuming {model}: a window of {review.assumed.window:,} tokens"


def window_summary(result: Fit) -> str:
    """The line above a timeline: a trace's call, or a transcript's room until it compacts."""
    if result.context.facts.trace:
        mark = ESTIMATE_MARK if result.is_estimate else ""
        return call_summary(result.context.facts, mark)
    if (transcript := result.context.facts.transcript) is None:
        return ""
    room = figure(max(0, (result.context.budget or 0) - result.used), result.is_estimate)
    return (
        f"{room} until auto-compaction · window {transcript.window:,}, {transcript.window_source}"
    )

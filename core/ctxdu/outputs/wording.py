"""The words and figures that the screen, the table and Markdown share."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from ctxdu.io.secrets import MASK
from ctxdu.model.amounts import counted
from ctxdu.model.context import Item
from ctxdu.model.facts import Facts
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.spend import Bill, BreakCause, PricedBreak, Spend, dollars
from ctxdu.model.text import title_of

ESTIMATE_MARK = "~"
CARRIED = "Carried"
LIST_PRICE = "list price, not a subscription's bill"
CAUSES: dict[BreakCause, str] = {
    "expired": "the cache had expired",
    "compaction": "after a compaction",
    "model_changed": "the model changed",
    "tools_changed": "the tools changed",
    "system_changed": "the system prompt changed",
    "messages_changed": "earlier messages changed",
    "unknown": "cause unknown",
}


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
    if subject is result and result.choices.spared is not None:
        return ""  # The size that a trim aims for by default is no limit of the user's.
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
    guard = "pinned" if row.pinned else "protected" if row.item.protected else ""
    whole = " · ".join(filter(None, (guard, what + why)))
    if width is None or len(whole) <= width:
        return whole
    return " · ".join(filter(None, (guard, why)))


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
    in_all = sum(row.item.carried or 0 for row in rows)
    return FittedItem(
        item=Item(id=label, label=label, text="", note=counted(len(rows), "item"), carried=in_all),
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
        return _call_summary(result.context.facts, mark)
    if (transcript := result.context.facts.transcript) is None:
        return ""
    room = figure(max(0, (result.context.budget or 0) - result.used), result.is_estimate)
    return (
        f"{room} until auto-compaction · window {transcript.window:,}, {transcript.window_source}"
    )


def shown_call(facts: Facts) -> int:
    """The number of the call that the context is, from 1."""
    return (facts.timeline and facts.timeline.at) or len(facts.trace)


def _call_summary(facts: Facts, mark: str) -> str:
    """`mark` goes before each figure."""
    number = shown_call(facts)
    call = facts.trace[number - 1]
    parts = [f"call {number}: sent {mark}{call.tokens:,} of {mark}{call.given_tokens:,} given"]
    if call.cuts:
        parts.append(counted(len(call.cuts), "cut"))
    if call.cache_break:
        parts.append(f"{mark}{call.cache_break.tokens:,} written again")
    breaks = sum(one.cache_break is not None for one in facts.trace)
    parts.append(f"{counted(breaks, 'cache break')} in all")
    return " · ".join(parts)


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


def cost_words(spend: Spend) -> str:
    return marked(dollars(spend.cost), spend)


def marked(price: str, spend: Spend) -> str:
    """With a tilde where it is an estimate, and a plus where it leaves something out."""
    if spend.cost is None:
        return price
    before = "~" if spend.estimated_calls and not price.startswith("<") else ""
    return before + price + ("+" if spend.unpriced_calls or spend.fast_calls else "")


def cost_note(spend: Spend) -> str:
    if spend.cost is None:
        return "ctxdu knows no list price for this model"
    unpriced = [f"no price for {counted(spend.unpriced_calls, 'call')}"]
    return "; ".join([LIST_PRICE, *(unpriced if spend.unpriced_calls else []), *doubts(spend)])


def doubts(spend: Spend) -> list[str]:
    """Why the calls that have a price may have cost something else."""
    phrases = []
    if spend.estimated_calls:
        phrases.append(f"usage estimated for {counted(spend.estimated_calls, 'call')}")
    if spend.fast_calls:
        phrases.append(f"fast mode's surcharge left out for {counted(spend.fast_calls, 'call')}")
    return phrases


def break_words(found: PricedBreak) -> str:
    price = "" if found.cost is None else f"{dollars(found.cost)} extra, "
    return f"cache break: {price}{CAUSES[found.cause]}"


def bill_summary(bill: Bill) -> list[str]:
    """Phrases for the line above a timeline, the most important first."""
    phrases = []
    if bill.spend and bill.spend.cost is not None:
        phrases.append(f"{cost_words(bill.spend)} at list price")
    if bill.breaks:
        costs = [found.cost for found in bill.breaks if found.cost is not None]
        price = f", {dollars(sum(costs))}" if costs else ""
        phrases.append(counted(len(bill.breaks), "cache break") + price)
    return phrases


def utc_time(seconds: float | None) -> datetime | None:
    """None also for a damaged time, beyond the calendar."""
    if seconds is None:
        return None
    try:
        return datetime.fromtimestamp(seconds, UTC)
    except (OverflowError, ValueError, OSError):
        return None


def iso_time(seconds: float | None) -> str | None:
    moment = utc_time(seconds)
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}" if moment else None


def local_time(seconds: float | None) -> datetime | None:
    moment = utc_time(seconds)
    try:
        return moment.astimezone() if moment else None
    except (OverflowError, ValueError, OSError):
        return None

"""A call of `fit_messages`: the request that it returned, beside the one before."""

from dataclasses import replace
from typing import Any

from ctxdu.fit import fit
from ctxdu.model import Context, Item
from ctxdu.model.errors import InputError
from ctxdu.model.facts import CacheBreak, RecordedCut
from ctxdu.model.fitted import Fit
from ctxdu.model.options import Options
from ctxdu.sources import messages
from ctxdu.sources.trace.records import RecordedCall
from ctxdu.tokens import tokenizer_named

_VERBS = {"shorten": "shortened", "drop": "dropped"}


def context_of(call: RecordedCall, name: str, options: Options) -> Context:
    tokenizer = options.tokenizer or tokenizer_named(call.tokenizer)
    context = messages.read(_body(call.given, call.sent), name, Options(tokenizer=tokenizer))
    # It was sent like this, so nothing in it is cut again until the user asks.
    components = tuple(
        replace(component, items=tuple(replace(item, waste=None) for item in component.items))
        for component in context.components
    )
    return replace(
        context,
        components=components,
        budget=call.budget,
        is_window=True,
        cut_earlier=tuple(map(_cut_item, call.cuts)),
    )


def cause_of(call: RecordedCall, before: RecordedCall | None) -> str:
    """The largest thing that entered since the call before."""
    added = call.sent[len(before.sent) :] if before else call.sent
    return _largest_label(call, added)


def cache_break(call: RecordedCall, before: RecordedCall) -> CacheBreak | None:
    """A provider caches the tools, then the system prompt, then the messages."""
    tools = {"tools": call.given.get("tools")}
    if _differ(call.given.get("tools"), before.given.get("tools")):
        return CacheBreak(message=None, place="the tools", tokens=call.tokens)
    if _differ(call.given.get("system"), before.given.get("system")):
        rewritten = _tokens_after(call, tools, [])
        return CacheBreak(message=None, place="the system prompt", tokens=rewritten)

    pairs = enumerate(zip(call.sent, before.sent, strict=False))
    index = next((index for index, (new, old) in pairs if _differ(new, old)), None)
    if index is None:
        return None
    label = _largest_label(call, call.sent[index : index + 1])
    place = f"message {index + 1} ({label})" if label else f"message {index + 1}"
    rewritten = _tokens_after(call, call.given, call.sent[:index])
    return CacheBreak(message=index + 1, place=place, tokens=rewritten)


def _differ(new: Any, old: Any) -> bool:
    return bool(new != old and _without_cache_marks(new) != _without_cache_marks(old))


def _without_cache_marks(value: Any) -> Any:
    """Callers move `cache_control` to the newest message on every call, which breaks nothing."""
    if isinstance(value, list):
        return [_without_cache_marks(child) for child in value]
    if isinstance(value, dict):
        return {k: _without_cache_marks(v) for k, v in value.items() if k != "cache_control"}
    return value


def _tokens_after(call: RecordedCall, given: dict[str, Any], unchanged: list[Any]) -> int:
    start = _sized(call, given, unchanged)
    return max(0, call.tokens - start.used) if start else call.tokens


def _largest_label(call: RecordedCall, some: list[Any]) -> str:
    result = _sized(call, {}, some)
    rows = [row for row in result.items() if not row.is_frame] if result else []
    return max(rows, key=lambda row: row.tokens).item.label if rows else ""


def _sized(call: RecordedCall, given: dict[str, Any], some: list[Any]) -> Fit | None:
    """None if these messages are no request by themselves."""
    options = Options(tokenizer=tokenizer_named(call.tokenizer))
    try:
        return fit(messages.read(_body(given, some), "", options))
    except InputError:
        return None


def _body(given: dict[str, Any], sent: list[Any]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if value} | {"messages": sent}


def _cut_item(cut: RecordedCut) -> Item:
    fate = f"{_VERBS.get(cut.action, cut.action)}: {cut.reason}"
    return Item(
        id=f"cut/{cut.id}",
        label=cut.label,
        text=f"This call saved {cut.saving:,} tokens here. The row's size is that saving.",
        size=cut.saving,
        note=fate,
    )

"""A call of `fit_messages`: the request that it returned, beside the one before."""

from dataclasses import replace
from typing import Any

from ctxdu.fit import fit
from ctxdu.model.context import Context, Item
from ctxdu.model.errors import InputError
from ctxdu.model.facts import CacheBreak, RecordedCut
from ctxdu.model.fitted import FittedItem
from ctxdu.model.options import Options
from ctxdu.sources import messages
from ctxdu.sources.trace.lines import RecordedCall
from ctxdu.tokens import tokenizer_named

_VERBS = {"shorten": "shortened", "drop": "dropped"}


def context_of(call: RecordedCall, name: str, options: Options) -> Context:
    tokenizer = options.tokenizer or tokenizer_named(call.tokenizer)
    context = messages.read(_body(call.given, call.sent), name, Options(tokenizer=tokenizer))
    # As a window, it is not cut again until the user asks.
    return replace(
        context,
        budget=call.budget,
        is_window=True,
        cut_earlier=tuple(map(_cut_item, call.cuts)),
    )


def cause_of(call: RecordedCall, before: RecordedCall | None) -> str:
    """The largest thing that entered since the call before."""
    added = call.sent[len(before.sent) :] if before else call.sent
    return _largest_label(_rows(call, {}, added))


def cache_break(call: RecordedCall, before: RecordedCall) -> CacheBreak | None:
    """A provider caches the tools, then the system prompt, then the messages."""
    tools = {"tools": call.given.get("tools")}
    if _differ(call.given.get("tools"), before.given.get("tools")):
        return CacheBreak(message=None, place="the tools", tokens=call.tokens)
    if _differ(call.given.get("system"), before.given.get("system")):
        rewritten = _tokens_after(call, _rows(call, tools, []))
        return CacheBreak(message=None, place="the system prompt", tokens=rewritten)

    pairs = enumerate(zip(call.sent, before.sent, strict=False))
    index = next((index for index, (new, old) in pairs if _differ(new, old)), None)
    if index is None:
        return None
    # A result is named after its call, so the message is read along with those before it.
    unchanged = _rows(call, call.given, call.sent[:index])
    known = {row.item.id for row in unchanged}
    with_message = _rows(call, call.given, call.sent[: index + 1])
    label = _largest_label([row for row in with_message if row.item.id not in known])
    place = f"message {index + 1} ({label})" if label else f"message {index + 1}"
    return CacheBreak(message=index + 1, place=place, tokens=_tokens_after(call, unchanged))


def _differ(new: Any, old: Any) -> bool:
    return bool(new != old and _without_cache_marks(new) != _without_cache_marks(old))


def _without_cache_marks(value: Any) -> Any:
    """Callers move `cache_control` to the newest message on every call, which breaks nothing."""
    if isinstance(value, list):
        return [_without_cache_marks(child) for child in value]
    if isinstance(value, dict):
        return {k: _without_cache_marks(v) for k, v in value.items() if k != "cache_control"}
    return value


def _tokens_after(call: RecordedCall, unchanged: list[FittedItem]) -> int:
    return max(0, call.tokens - sum(row.tokens for row in unchanged))


def _largest_label(rows: list[FittedItem]) -> str:
    named = [row for row in rows if not row.is_frame]
    return max(named, key=lambda row: row.tokens).item.label if named else ""


def _rows(call: RecordedCall, given: dict[str, Any], some: list[Any]) -> list[FittedItem]:
    """These messages with their sizes; nothing if they are no request by themselves."""
    options = Options(tokenizer=tokenizer_named(call.tokenizer))
    try:
        return list(fit(messages.read(_body(given, some), "", options)).items())
    except InputError:
        return []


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

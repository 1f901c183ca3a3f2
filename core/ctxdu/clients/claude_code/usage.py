"""The usage that Claude Code logs with each response."""

from ctxdu.clients.events import Call, Record, time_in
from ctxdu.io.values import number, table, tables, text

_PROMPT_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def prompt_size(usage: Record) -> int:
    return sum(number(usage.get(key)) for key in _PROMPT_KEYS)


def call_in(record: Record) -> Call | None:
    message = table(record.get("message"))
    whole_usage = table(message.get("usage"))
    usage = _last_pass(whole_usage)
    call = _call_with(usage, record)
    if not call.prompt:
        return None
    if usage is not whole_usage:
        call.billed = _call_with(whole_usage, record)
    if not message.get("stop_reason"):
        call.billed = call.billed or _call_with(usage, record)
        call.output = None
    return call


def merge_usage(first: Call, later: Call) -> None:
    """Adds to `first` what a later line of the same response tells."""
    if (later.as_billed.output or 0) > (first.as_billed.output or 0):
        first.billed = later.as_billed
    if later.output is not None:
        first.output = max(first.output or 0, later.output)
        first.reasoning = later.reasoning
    first.cache_miss_reason = first.cache_miss_reason or later.cache_miss_reason


def _call_with(usage: Record, record: Record) -> Call:
    message = table(record.get("message"))
    whole_usage = table(message.get("usage"))
    thinking = table(whole_usage.get("output_tokens_details")).get("thinking_tokens")
    for_an_hour = table(usage.get("cache_creation")).get("ephemeral_1h_input_tokens")
    cache_miss = table(table(message.get("diagnostics")).get("cache_miss_reason"))
    cache_read = number(usage.get("cache_read_input_tokens"))
    cache_write = number(usage.get("cache_creation_input_tokens"))
    return Call(
        id=text(message.get("id")),
        cache_miss_reason=text(cache_miss.get("type")),
        prompt=number(usage.get("input_tokens")) + cache_read + cache_write,
        output=number(usage.get("output_tokens")),
        model=text(message.get("model")),
        reasoning=None if thinking is None else number(thinking),
        time=time_in(record.get("timestamp")),
        cache_read=cache_read,
        cache_write=cache_write,
        cache_write_hour=None if for_an_hour is None else number(for_an_hour),
    )


def _last_pass(usage: Record) -> Record:
    """A response made in several passes reports their sum, which is not the window's size."""
    if "iterations" not in usage:
        return usage
    iterations = tables(usage.get("iterations"))
    passes = [one for one in iterations if one.get("type") == "message"]
    return passes[-1] if passes and len(iterations) > 1 else usage

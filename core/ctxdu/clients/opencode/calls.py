"""What both versions of OpenCode log alike: usage, times and the results of tools."""

from collections.abc import Sequence

from ctxdu.clients.answers import quoted_answers
from ctxdu.clients.events import Call, Entry, Record
from ctxdu.clients.tools import ToolUse
from ctxdu.io.values import number, table, text
from ctxdu.tokens.images import pixel_size

_REFUSALS = (
    "The user rejected",
    "The user dismissed",
    "Tool execution aborted",
    "Tool execution interrupted",
)
_NO_ANSWER = "Unanswered"


def time_of(holder: Record, name: str) -> float:
    """In milliseconds since the epoch, or 0."""
    when = table(holder.get("time")).get(name)
    return when if isinstance(when, int | float) else 0


def call_of(message: Record, session: Record) -> Call | None:
    tokens = table(message.get("tokens"))
    cache = table(tokens.get("cache"))
    prompt = number(tokens.get("input")) + number(cache.get("read")) + number(cache.get("write"))
    if not prompt:
        return None
    output = number(tokens.get("output"))
    reasoning = number(tokens.get("reasoning"))
    # Version 2 leaves reasoning out of `output`. Earlier ones differ, and the total settles it.
    is_version_2 = "content" in message or "type" in message
    if is_version_2 or number(tokens.get("total")) > prompt + output or reasoning > output:
        output += reasoning
    created = time_of(message, "created")
    return Call(
        # In an export that was redacted for sharing, several messages can have one id.
        id=f"{text(message.get('id'))}:{created}:{prompt}",
        prompt=prompt,
        output=output,
        model=text(message.get("modelID")) or text(table(message.get("model")).get("id")),
        reasoning=reasoning or None,
        time=created / 1000 or None,
        cache_read=number(cache.get("read")),
        cache_write=number(cache.get("write")),
        # A fork copies its parent's messages with new ids, but with their old times.
        is_inherited=0 < created < time_of(session, "created"),
    )


def result_of(
    id: str, tool: ToolUse, state: Record, *, output: str, images: Sequence[object]
) -> Entry:
    metadata = table(state.get("metadata"))
    failed = state.get("status") == "error" or bool(metadata.get("exit"))
    return Entry(
        id=id,
        kind="result",
        text=output,
        tool=tool,
        call_id=id,
        failed=failed,
        images=[pixel_size(image) for image in images],
        answers=[pair for pair in quoted_answers(output) if pair[1] != _NO_ANSWER],
        is_interruption=failed and output.startswith(_REFUSALS),
        agent=text(metadata.get("sessionID")) or text(metadata.get("sessionId")),
    )

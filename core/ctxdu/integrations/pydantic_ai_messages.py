"""pydantic-ai's messages as views, and back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import messages as ai
from pydantic_core import to_json

from ctxdu.integrations import views
from ctxdu.integrations.fitter import Json

# A prompt's items are blocks of the message itself, where POSITION already names the part.
_ITEM = "ctxdu_item"


def show(message: ai.ModelMessage) -> list[Json]:
    role = "assistant" if isinstance(message, ai.ModelResponse) else "user"
    show_part = _show_reply_part if role == "assistant" else _show_part
    blocks = views.show_all(list[Any](message.parts), show_part)
    return [{"role": role, "content": blocks}] if blocks else []


def edit(message: ai.ModelMessage, shown: list[Json], kept: list[Json]) -> list[ai.ModelMessage]:
    parts: Any = views.restore_all(
        list[Any](message.parts),
        views.blocks_in(shown),
        views.blocks_in(kept),
        edit=_edit_part,
    )
    return [replace(message, parts=parts)] if parts else []


def loads_tools(message: ai.ModelMessage) -> bool:
    """pydantic-ai reads these calls and results back, to know which tools are available."""
    kinds = [getattr(part, "tool_kind", None) for part in message.parts]
    return "tool-search" in kinds or "capability-load" in kinds


def standing_texts(history: Sequence[ai.ModelMessage]) -> Iterator[str]:
    """The text of the parts that have no view and so are never cut, such as system prompts."""
    for message in history:
        for part in message.parts:
            if isinstance(message, ai.ModelRequest) and not _show_part(part):
                content = getattr(part, "content", None)
                if content:
                    yield _as_text(content)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else to_json(value, fallback=str).decode()


def _show_reply_part(part: Any) -> list[Json]:
    """A kind that is new to ctxdu counts whole, and goes only with its turn."""
    return _show_part(part) or [{"type": "unknown", "value": _as_text(part)}]


def _show_part(part: Any) -> list[Json]:
    match part:
        case ai.UserPromptPart():
            return views.show_all(_items(part), _show_item, key=_ITEM)
        case ai.TextPart() | ai.FilePart():
            return _show_item(part.content)
        case ai.ThinkingPart():
            return [_show_thinking(part)]
        case ai.ToolCallPart():
            return [views.call_block(part.tool_call_id, part.tool_name, part.args_as_dict())]
        case ai.ToolReturnPart():
            content = views.show_all(_items(part), _show_item, key=_ITEM)
            failed = part.outcome in ("failed", "retried")
            return [views.result_block(part.tool_call_id, content, failed=failed)]
        case ai.RetryPromptPart(tool_name=str()):
            return [views.result_block(part.tool_call_id, part.model_response(), failed=True)]
        case ai.RetryPromptPart() | ai.RetryFeedbackPart():
            return _show_item(_as_text(part.content))
        case ai.CompactionPart():
            return [{"type": "compaction", "content": part.content}]
        # The provider checks what its own tools wrote, so these stay whole or go with their turn.
        case ai.NativeToolCallPart():
            return [{"type": "native_call", "arguments": part.args}]
        case ai.NativeToolReturnPart():
            return [{"type": "native_return", "value": part.model_response_object()}]
        case ai.SpeechPart():
            return [{"type": "speech", "transcript": part.transcript}]
    return []


def _show_thinking(part: ai.ThinkingPart) -> Json:
    if part.id == "redacted_thinking":
        return {"type": "redacted_thinking", "data": part.signature}
    if part.id:  # As in OpenAI's Responses, where it must stay with the call after it.
        summary = [{"type": "summary_text", "text": part.content}]
        return {"type": "reasoning", "summary": summary, "encrypted_content": part.signature}
    return {"type": "thinking", "thinking": part.content, "signature": part.signature}


def _items(part: ai.UserPromptPart | ai.ToolReturnPart[Any, Any]) -> list[Any]:
    if isinstance(part, ai.UserPromptPart):
        return [part.content] if isinstance(part.content, str) else list(part.content)
    if part.files:
        return part.content_items(mode="str", wrap_if_error=False)
    return [part.model_response_str(wrap_if_error=False)]


def _show_item(item: Any) -> list[Json]:
    match item:
        case str():
            return [views.text_block(item)]
        case ai.TextContent():
            return [views.text_block(item.content)]
        case ai.BinaryContent():
            return [views.media_block(item.media_type, item.base64)]
        case ai.FileUrl():
            kind = "image" if isinstance(item, ai.ImageUrl) else "document"
            return [{"type": kind, "source": {"type": "url", "url": item.url}}]
        case ai.UploadedFile():
            return [{"type": "document", "source": {"type": "file", "file_id": item.file_id}}]
    return []


def _edit_part(part: Any, shown: list[Json], kept: list[Json]) -> list[Any]:
    if not kept:
        return []
    match part:
        case ai.UserPromptPart():
            return [replace(part, content=_edit_content(part, shown, kept))]
        case ai.ToolReturnPart():
            content = _edit_content(part, views.blocks_in(shown), views.blocks_in(kept))
            return [replace(part, content=content)]
        case ai.ToolCallPart():
            return [replace(part, args=kept[0]["input"])]
        case ai.RetryPromptPart(tool_name=str()):
            return [replace(part, content=views.text_in(kept[0]))]
        case ai.TextPart() | ai.RetryPromptPart() | ai.RetryFeedbackPart():
            return [replace(part, content=kept[0]["text"])]
    return [part]


def _edit_content(
    part: ai.UserPromptPart | ai.ToolReturnPart[Any, Any], shown: list[Json], kept: list[Json]
) -> str | list[Any]:
    items = views.restore_all(_items(part), shown, kept, edit=_edit_item, key=_ITEM)
    is_plain = all(isinstance(item, str) for item in items)
    return "\n".join(items) if is_plain else items


def _edit_item(item: Any, shown: list[Json], kept: list[Json]) -> list[Any]:
    if isinstance(item, ai.TextContent):
        return [ai.TextContent(block["text"], metadata=item.metadata) for block in kept]
    return [block.get("text", item) for block in kept]

"""Middleware for LangChain's agents."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from ctxdu.integrations import views
from ctxdu.integrations.fitter import BudgetWarning, Fitter, Json, needs_extra, tool_definition
from ctxdu.sources.messages.forms.langchain import CALL_BLOCKS

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
    from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
    from langchain_core.utils.function_calling import convert_to_openai_tool

__all__ = ["BudgetWarning", "FitMiddleware"]

_ROLES = {"ai": "assistant", "AIMessageChunk": "assistant", "system": "system"}


class FitMiddleware(AgentMiddleware[Any, Any, Any]):
    """Keeps each request within `budget` tokens. The agent's own state stays whole.

    Use it as `create_agent(model, tools, middleware=[FitMiddleware(32_000)])`.
    """

    def __init__(
        self,
        budget: int,
        *,
        tokenizer: str | None = None,
        pin: Callable[[AnyMessage], bool] | None = None,
        trace: str | Path | None = None,
    ) -> None:
        super().__init__()
        self._fitter = Fitter(budget=budget, tokenizer=tokenizer, trace=trace)
        self._pin = pin

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._fit(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._fit, request))

    def _fit(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        def is_pinned(view: Json) -> bool:
            return bool(self._pin and self._pin(request.messages[view[views.POSITION]]))

        shown = views.show_all(request.messages, _show)
        kept = self._fitter.fit(
            shown,
            system=request.system_message.text if request.system_message else None,
            tools=_tools(request),
            model=_model_name(request.model),
            pin=is_pinned,
        )
        messages = views.restore_all(request.messages, shown, kept, edit=_edit)
        return request.override(messages=messages)


def _model_name(model: object) -> str | None:
    names = (getattr(model, field, None) for field in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str)), None)


def _tools(request: ModelRequest[Any]) -> list[Json]:
    tools = [t if isinstance(t, dict) else convert_to_openai_tool(t) for t in request.tools]
    output = request.response_format
    if isinstance(output, ToolStrategy):
        specs = output.schema_specs
    elif isinstance(output, ProviderStrategy):
        specs = [output.schema_spec]
    elif output is not None:  # The strategy is yet to be chosen; the schema is sent either way.
        specs = ToolStrategy(output.schema).schema_specs
    else:
        specs = []
    return tools + [tool_definition(s.name, s.description, s.json_schema) for s in specs]


def _parts(message: AnyMessage) -> list[Any]:
    return [message.content] if isinstance(message.content, str) else message.content


def _show(message: AnyMessage) -> list[Json]:
    blocks = views.show_all(_parts(message), _show_part)
    if isinstance(message, ToolMessage):
        failed = message.status == "error"
        blocks = [views.result_block(message.tool_call_id, blocks, failed=failed)]
    if isinstance(message, AIMessage):
        blocks += [views.call_block(c["id"], c["name"], c["args"]) for c in message.tool_calls]
        for call in message.invalid_tool_calls:
            blocks.append(views.call_block(call["id"], call["name"], {"text": call["args"]}))
    role = getattr(message, "role", _ROLES.get(message.type, "user"))
    view = {"role": role, "content": blocks}
    if reasoning := message.additional_kwargs.get("reasoning_content"):
        view["reasoning_content"] = reasoning
    return [view] if blocks else []


def _show_part(part: str | Json) -> list[Json]:
    if isinstance(part, str):
        return [views.text_block(part)] if part else []
    if part.get("type") in CALL_BLOCKS:
        return []
    if isinstance(part.get("base64"), str):
        return [views.media_block(part.get("mime_type", ""), part["base64"])]
    return [part]


def _edit(message: AnyMessage, shown: list[Json], kept: list[Json]) -> list[AnyMessage]:
    if not kept:
        return []
    before = _content_blocks(shown)
    after = _content_blocks(kept)
    content: Any = views.restore_all(_parts(message), before, after, edit=_edit_part)
    if isinstance(message.content, str):
        content = "\n".join(part if isinstance(part, str) else part["text"] for part in content)
    edited = message.model_copy(update={"content": content})
    if isinstance(edited, AIMessage):
        _copy_reply_cuts(edited, kept[0])
    return [edited]


def _content_blocks(message_views: list[Json]) -> list[Json]:
    """The blocks that stand for a message's `content`: those in its result, and not its calls."""
    blocks = []
    for block in views.blocks_in(message_views):
        if block.get("type") == "tool_result":
            blocks += views.blocks_in([block])
        elif block.get("type") != "tool_use":
            blocks.append(block)
    return blocks


def _edit_part(part: Any, shown: list[Json], kept: list[Json]) -> list[Any]:
    if isinstance(part, str):
        return [block["text"] for block in kept]
    return [{key: value for key, value in b.items() if key != views.POSITION} for b in kept]


def _copy_reply_cuts(reply: AIMessage, kept: Json) -> None:
    """`reply` is a shallow copy: its fields may be replaced, but not changed in place."""
    given = {call["id"]: call["args"] for call in reply.tool_calls}
    calls = [block for block in views.blocks_in([kept]) if block.get("type") == "tool_use"]
    cut = {c["id"]: c["input"] for c in calls if c["id"] in given and c["input"] != given[c["id"]]}
    reply.tool_calls = [{**c, "args": cut.get(c["id"], c["args"])} for c in reply.tool_calls]
    if isinstance(reply.content, list):
        reply.content = [_with_arguments(part, cut) for part in reply.content]

    reply.additional_kwargs = dict(reply.additional_kwargs)
    if reasoning := kept.get("reasoning_content"):
        reply.additional_kwargs["reasoning_content"] = reasoning
    else:
        reply.additional_kwargs.pop("reasoning_content", None)


def _with_arguments(part: Any, cut: dict[str | None, Json]) -> Any:
    if isinstance(part, str) or part.get("type") not in CALL_BLOCKS:
        return part
    arguments = cut.get(part.get("call_id", part.get("id")))
    if arguments is None:
        return part
    key = CALL_BLOCKS[part["type"]]
    if isinstance(part.get(key), str):
        return {**part, key: json.dumps(arguments, ensure_ascii=False)}
    return {**part, key: arguments}

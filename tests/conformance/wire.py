"""A reply in each provider's form: as one body, and as the events of a stream."""

import base64
import json


def server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def signature(request):
    return base64.b64encode(f"signed reply {request.number}".encode()).decode()


def anthropic(request):
    reply, number = request.reply, request.number
    blocks = []
    if reply.thinking:
        blocks.append(
            {"type": "thinking", "thinking": reply.thinking, "signature": signature(request)}
        )
    if reply.text:
        blocks.append({"type": "text", "text": reply.text})
    for n, call in enumerate(reply.calls):
        use = {"id": f"toolu_{number:04}_{n}", "name": call.name, "input": call.arguments}
        blocks.append({"type": "tool_use", **use, **call.extra})
    blocks += reply.items
    usage = {
        "input_tokens": reply.usage.input,
        "cache_read_input_tokens": reply.usage.cache_read,
        "cache_creation_input_tokens": reply.usage.cache_write,
        "output_tokens": reply.usage.output,
    }
    message = {
        "id": f"msg_{number:04}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "usage": usage,
    }
    ending = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
    events = [{"type": "message_start", "message": {**message, "content": []}}]
    for index, block in enumerate(blocks):
        emptied, deltas = _anthropic_deltas(block)
        events.append(
            {"type": "content_block_start", "index": index, "content_block": block | emptied}
        )
        events += [{"type": "content_block_delta", "index": index, "delta": one} for one in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]
    return {**message, **ending, "content": blocks}, events


def _anthropic_deltas(block):
    """The keys that a block starts without, and the deltas that fill them."""
    match block["type"]:
        case "text":
            return {"text": ""}, [{"type": "text_delta", "text": block["text"]}]
        case "tool_use":
            arguments = json.dumps(block["input"])
            return {"input": {}}, [{"type": "input_json_delta", "partial_json": arguments}]
        case "thinking":
            keys = ("thinking", "signature")
            return dict.fromkeys(keys, ""), [
                {"type": f"{key}_delta", key: block[key]} for key in keys
            ]
    return {}, []


def responses(request):
    reply, number = request.reply, request.number
    items = []
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        signed = {"summary": summary, "encrypted_content": signature(request)}
        items.append({"type": "reasoning", "id": f"rs_{number}", **signed})
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        items.append(
            {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
        )
    for n, call in enumerate(reply.calls):
        if isinstance(call.arguments, str):
            item = {"type": "custom_tool_call", "input": call.arguments}
        else:
            item = {"type": "function_call", "arguments": json.dumps(call.arguments)}
        names = {"id": f"fc_{number}_{n}", "call_id": f"call_{number}_{n}", "name": call.name}
        items.append(item | names | call.extra)
    items += reply.items
    usage = {
        "input_tokens": reply.usage.prompt,
        "input_tokens_details": {"cached_tokens": reply.usage.cache_read},
        "output_tokens": reply.usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.usage.prompt + reply.usage.output,
    }
    started = {"id": f"resp_{number}", "created_at": 0, "model": request.body["model"]}
    whole = {**started, "status": "completed", "output": items, "usage": usage}
    events = [{"type": "response.created", "response": started}]
    for index, item in enumerate(items):
        for stage in ("added", "done"):
            events.append(
                {"type": f"response.output_item.{stage}", "output_index": index, "item": item}
            )
    return whole, [*events, {"type": "response.completed", "response": whole}]


def gemini(request):
    reply = request.reply
    parts = [{"text": reply.text}] if reply.text else []
    for call in reply.calls:
        parts.append({"functionCall": {"name": call.name, "args": call.arguments}, **call.extra})
    if reply.thinking:
        # The signature rides on the first call, or else on the text.
        signed = next((part for part in parts if "functionCall" in part), parts[0])
        signed["thoughtSignature"] = signature(request)
    usage = {
        "promptTokenCount": reply.usage.prompt,
        "cachedContentTokenCount": reply.usage.cache_read,
        "candidatesTokenCount": reply.usage.output,
        "totalTokenCount": reply.usage.prompt + reply.usage.output,
    }
    candidate = {
        "content": {"role": "model", "parts": [*parts, *reply.items]},
        "finishReason": "STOP",
    }
    whole = {"candidates": [candidate], "usageMetadata": usage}
    if not reply.thinking:
        return whole, [whole]
    thought = {"role": "model", "parts": [{"text": reply.thinking, "thought": True}]}
    return whole, [{"candidates": [{"content": thought}]}, whole]


FORMS = {
    "/messages": anthropic,
    "/responses": responses,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}
"""By how the request's path ends."""

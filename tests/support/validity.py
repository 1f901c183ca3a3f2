"""The providers' rules for a request, written from their documentation and with no ctxdu code."""

import json
from itertools import pairwise

_THINKING = ("thinking", "redacted_thinking")
_OLDER_CLAUDE = ("claude-3", "claude-opus-4", "claude-sonnet-4", "claude-haiku-4")


def messages_of(request):
    if isinstance(request, list):
        return request
    return next(request[key] for key in ("messages", "input", "contents") if key in request)


def assert_valid(request, original=None):
    """`request` is a body or a list. With the `original` it was cut from, more is checked."""
    messages = messages_of(request)
    assert messages, "no messages"
    if any("parts" in message for message in messages):
        _check_parts(messages)
    elif any(message.get("type", "message") != "message" for message in messages):
        _check_responses(messages, messages_of(original or request))
    elif any(message["role"] == "tool" or "tool_calls" in message for message in messages):
        _check_chat(messages)
    else:
        _check_anthropic(messages)
    if isinstance(request, dict):
        _check_tools(request)
    if original is not None:
        _check_thinking(request, original)


def _blocks(message, *kinds):
    content = message.get("content")
    return [b for b in content if b.get("type") in kinds] if isinstance(content, list) else []


def _check_turns(roles):
    spoken = [role for role in roles if role not in ("system", "developer")]
    assert spoken[0] == "user", "the first message is not the user's"
    for before, after in pairwise(spoken):
        assert before != after or after == "tool", f"two {after} messages in a row"


def _check_anthropic(messages):
    roles = [message["role"] for message in messages]
    _check_turns(roles)
    for before, after in pairwise(roles if roles[0] == "user" else []):
        assert before != "system" or after == "assistant", "a system message is misplaced"
    waiting = []
    for message in messages:
        assert message["content"], "an empty message"
        assert all(block["text"].strip() for block in _blocks(message, "text")), "an empty block"
        results = _blocks(message, "tool_result")
        assert sorted(block["tool_use_id"] for block in results) == waiting, "a pair was parted"
        assert not results or message["content"][: len(results)] == results, "results go first"
        calls = _blocks(message, "tool_use")
        assert all(isinstance(call["input"], dict) for call in calls), "input is not a map"
        assert not any("cache_control" in block for block in _blocks(message, *_THINKING))
        waiting = sorted(call["id"] for call in calls)
    assert not waiting, "a call has no result"


def _check_chat(messages):
    _check_turns([message["role"] for message in messages])
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] in waiting, "a result has no call"
            waiting.remove(message["tool_call_id"])
            continue
        assert not waiting, "a call has no result"
        assert message.get("content") or message.get("tool_calls"), "an empty message"
        for call in message.get("tool_calls") or []:
            assert isinstance(json.loads(call["function"]["arguments"]), dict)
            waiting.append(call["id"])
    assert not waiting, "a call has no result"


def _check_responses(items, original):
    spoken = [item for item in items if item.get("role") not in ("system", "developer")]
    assert spoken[0].get("role") == "user", "the first message is not the user's"
    waiting = set()
    for item in items:
        if item.get("type", "").endswith("_output"):
            assert item["call_id"] in waiting, "a result has no call"
            waiting.remove(item["call_id"])
        elif "call_id" in item:
            waiting.add(item["call_id"])
        if item.get("type") == "function_call":
            assert isinstance(json.loads(item["arguments"]), dict)
    assert not waiting, "a call has no result"
    ids = [item.get("id") or item.get("call_id") for item in items]
    kept_pairs = set(pairwise(ids))
    for reasoning, item in pairwise(original):
        pair = (reasoning.get("id"), item.get("id") or item.get("call_id"))
        if reasoning.get("type") == "reasoning" and set(pair) & set(ids):
            assert pair in kept_pairs, "reasoning was parted from the item after it"
            assert reasoning in items, "reasoning was edited"


def _check_parts(messages):
    _check_turns([message["role"] for message in messages])
    waiting = []
    for message in messages:
        assert message["parts"], "an empty message"
        if message["role"] in ("assistant", "model"):
            assert not waiting, "a call has no result"
        for part in message["parts"]:
            if part.get("type") == "tool_call":
                waiting.append(part["id"])
            elif "functionCall" in part:
                assert isinstance(part["functionCall"]["args"], dict)
                waiting.append(part["functionCall"]["name"])
            elif part.get("type") == "tool_call_response":
                assert part["id"] in waiting, "a result has no call"
                waiting.remove(part["id"])
            elif "functionResponse" in part:
                assert isinstance(part["functionResponse"]["response"], dict)
                assert part["functionResponse"]["name"] in waiting, "a result has no call"
                waiting.remove(part["functionResponse"]["name"])
    assert not waiting, "a call has no result"


def _maps_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for child in value if isinstance(value, list) else []:
        yield from _maps_in(child)


def _check_tools(body):
    tools = body.get("tools", [])
    assert not tools or not all(tool.get("defer_loading") for tool in tools), "all are deferred"
    for block in _maps_in(messages_of(body)):
        if block.get("type") == "tool_reference":
            assert block["tool_name"] in [tool.get("name") for tool in tools], "a lost definition"
    for server in body.get("mcp_servers", []):
        assert server["name"] in [tool.get("mcp_server_name") for tool in tools], "a lost toolset"
    assert all(tool.get("functionDeclarations") != [] for tool in tools)


def _in_order(request):
    """What the model is shown, block by block, without the marks for the cache."""
    body = request if isinstance(request, dict) else {}
    shown = [body.get("system"), *body.get("tools", [])]
    for message in messages_of(request):
        content = message.get("content")
        shown += content if isinstance(content, list) else [{"type": "text", "text": content}]
    return [
        {k: v for k, v in b.items() if k != "cache_control"} if isinstance(b, dict) else b
        for b in shown
    ]


def _is_thinking(block):
    return isinstance(block, dict) and block.get("type") in _THINKING


def _check_thinking(request, original):
    now, before = _in_order(request), _in_order(original)
    kept, given = list(filter(_is_thinking, now)), list(filter(_is_thinking, before))
    assert all(block in given for block in kept), "signed thinking was edited"
    model = original.get("model", "") if isinstance(original, dict) else ""
    if model.startswith(_OLDER_CLAUDE):
        if _blocks(messages_of(original)[-1], "tool_result"):
            latest = _blocks(messages_of(original)[-2], *_THINKING)
            assert _blocks(messages_of(request)[-2], *_THINKING) == latest, "the open turn's went"
    elif kept:
        assert given[-len(kept) :] == kept, "thinking went from the middle"
        prefixes = [blocks[: blocks.index(kept[-1])] for blocks in (now, before)]
        cut, whole = ([b for b in prefix if not _is_thinking(b)] for prefix in prefixes)
        assert cut == whole, "thinking was kept after an edit"

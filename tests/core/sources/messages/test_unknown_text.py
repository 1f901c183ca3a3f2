"""The text of an item or block counts, whether or not ctxdu knows its kind."""

import pytest

import ctxdu
from support import recount

CODE = "\n".join(f"const row{n} = await tools.lookup({n});" for n in range(300))
ASK = {"role": "user", "content": "Go on"}


def reply(block):
    return {"role": "assistant", "content": [block]}


def answer(**more):
    return {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {}, **more}}]}


HOLDERS = {
    "program": {"type": "program", "id": "p", "call_id": "c", "code": CODE, "fingerprint": "f"},
    "unknown call": {"type": "new_call", "call_id": "c", "script": CODE},
    "beside arguments": {"type": "new_call", "call_id": "c", "input": "x", "body": {"a": [CODE]}},
    "beside an output": {"type": "new_output", "call_id": "c", "output": "ok", "log": CODE},
    "no type or role": {"note": CODE},
    "beside a text": reply({"type": "new", "text": "See below", "body": CODE}),
    "named like a file": reply({"type": "profile", "content": CODE}),
    "named like a call": reply({"type": "new_tool_use", "id": "c", "name": "f", "code": CODE}),
    "named like a result": reply({"type": "new_tool_result", "tool_use_id": "c", "log": CODE}),
    "a document's context": reply(
        {"type": "document", "source": {"type": "text", "data": "x"}, "context": CODE}
    ),
    "a Chat call": {"role": "assistant", "tool_calls": [{"id": "c", "new": {"code": CODE}}]},
    "reasoning details": {"role": "assistant", "content": "Yes", "reasoning_details": [{"text": CODE}]},
    "a typed part": {"role": "assistant", "parts": [{"type": "new_file", "content": CODE}]},
    "a part of Gemini's result": answer(parts=[{"text": CODE}]),
    "pydantic-ai's request": {"kind": "request", "parts": [{"part_kind": "new", "body": CODE}]},
    "pydantic-ai's response": {"kind": "response", "parts": [{"part_kind": "new", "body": CODE}]},
    "LangChain's block": {"type": "ai", "content": [{"type": "new", "text": "", "body": CODE}]},
}  # fmt: skip


@pytest.mark.parametrize("holder", HOLDERS)
def test_the_text_counts_once(holder):
    fitted = ctxdu.fit_messages([ASK, HOLDERS[holder]], 100_000, tokenizer="o200k_base")
    assert recount(CODE) <= fitted.tokens < 1.5 * recount(CODE)


@pytest.mark.parametrize("holder", ["program", "unknown call", "beside arguments"])
def test_such_a_call_goes_whole_and_with_its_result(holder):
    result = {"type": "program_output", "call_id": "c", "result": "ok"}
    last = [{"role": "assistant", "content": "Done"}, ASK]
    fitted = ctxdu.fit_messages([ASK, HOLDERS[holder], result, ASK, *last], 500)
    assert [message.get("role") for message in fitted.messages] == ["user", "assistant", "user"]
    assert fitted.tokens <= 500

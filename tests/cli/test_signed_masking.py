"""A masked request keeps no signature on anything that a mask changed."""

import json

import pytest

from support import write

SECRET = "DB_PASSWORD=hunter2x9q"
SIGNATURE = "c2lnbmVk"
ASK = {"role": "user", "content": "Deploy it."}
REPLY = {"type": "text", "text": "Done."}
THINKING = {"type": "thinking", "thinking": f"Use {SECRET}", "signature": SIGNATURE}
HARMLESS = THINKING | {"thinking": "Plan it."}
OLDER, BOUND = "claude-opus-4-6", "claude-fable-5-1"
REPLIES = {
    "Anthropic": {"content": [THINKING, REPLY]},
    "LiteLLM": {"content": "Done.", "thinking_blocks": [THINKING], "reasoning_content": SECRET},
    "OpenRouter": {
        "content": "Done.",
        "reasoning_details": [{"type": "reasoning.text", "text": SECRET, "signature": SIGNATURE}],
    },
    "Converse": {
        "content": [
            {"reasoningContent": {"reasoningText": {"text": SECRET, "signature": SIGNATURE}}},
            {"text": "Done."},
        ]
    },
    "Gemini": {
        "parts": [
            {"text": SECRET, "thought": True, "thoughtSignature": SIGNATURE},
            {"text": "Done."},
        ]
    },
}


def bundled(ctxdu, body, *flags):
    outcome = ctxdu("bundle", write("request.json", body), *flags)
    assert outcome.status == 0
    assert "hunter2" not in outcome.out
    return outcome.out


@pytest.mark.parametrize("model", [OLDER, BOUND])
@pytest.mark.parametrize("form", REPLIES)
def test_a_signature_goes_with_the_secret_that_it_signed(ctxdu, form, model):
    messages = [ASK, {"role": "assistant", **REPLIES[form]}, ASK]
    text = bundled(ctxdu, {"model": model, "messages": messages})
    assert SIGNATURE not in text
    assert "Done." in text


SAVED_REPLIES = {
    "LangChain": {
        "type": "ai",
        "content": [
            {"type": "reasoning", "reasoning": SECRET, "extras": {"signature": SIGNATURE}},
            REPLY,
        ],
    },
    "pydantic-ai": {
        "kind": "response",
        "parts": [
            {"part_kind": "thinking", "content": SECRET, "signature": SIGNATURE},
            {
                "part_kind": "text",
                "content": f"Done. {SECRET}",
                "provider_details": {"thought_signature": SIGNATURE},
            },
        ],
    },
}


@pytest.mark.parametrize("form", SAVED_REPLIES)
def test_so_does_one_in_a_saved_history(ctxdu, form):
    text = bundled(ctxdu, [SAVED_REPLIES[form]])
    assert SIGNATURE not in text
    assert "Done." in text


@pytest.mark.parametrize(("model", "is_kept"), [(OLDER, True), (BOUND, False)])
def test_a_mask_elsewhere_spoils_only_thinking_that_is_bound_to_it(ctxdu, model, is_kept):
    asked = {"role": "user", "content": SECRET}
    messages = [asked, {"role": "assistant", "content": [HARMLESS, REPLY]}, ASK]
    assert (SIGNATURE in bundled(ctxdu, {"model": model, "messages": messages})) == is_kept


def test_an_open_turn_that_loses_its_thinking_goes_on_without_it(ctxdu):
    call = {"type": "tool_use", "id": "t1", "name": "run", "input": {"command": "ls"}}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1"}]}
    messages = [ASK, {"role": "assistant", "content": [THINKING, call]}, result]
    body = {"model": OLDER, "thinking": {"type": "enabled"}, "messages": messages}
    expected = [ASK, {"role": "assistant", "content": [call]}, result]
    assert json.loads(bundled(ctxdu, body)) == {"model": OLDER, "messages": expected}


def test_a_masked_gemini_call_gets_the_signature_of_a_foreign_call(ctxdu):
    call = {"name": "run", "args": {"command": SECRET}}
    contents = [
        {"role": "user", "parts": [{"text": "Deploy it."}]},
        {"role": "model", "parts": [{"functionCall": call, "thoughtSignature": SIGNATURE}]},
    ]
    (part,) = json.loads(bundled(ctxdu, {"contents": contents}))["contents"][1]["parts"]
    assert part["thoughtSignature"] == "skip_thought_signature_validator"


def test_encrypted_reasoning_stays_beside_its_masked_summary(ctxdu):
    summary = [{"type": "summary_text", "text": SECRET}]
    reasoning = {"type": "reasoning", "summary": summary, "encrypted_content": SIGNATURE}
    items = [ASK, reasoning, {"role": "assistant", "content": "Done."}]
    kept = json.loads(bundled(ctxdu, {"model": "gpt-5", "input": items}))["input"]
    assert kept[1]["encrypted_content"] == SIGNATURE

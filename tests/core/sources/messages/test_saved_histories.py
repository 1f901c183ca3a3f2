"""What frameworks and exporters save opens as a conversation."""

import json

import pytest

from support import items_of, prose, recount, write
from support.histories import Call, Turn, parts, responses

CALLS = [Call(f"c{n}", "write", {"text": prose(60, f"In {n}")}, prose(60)) for n in range(4)]
TURNS = [Turn(calls=(call,)) for call in CALLS]


def langchain_fields():
    messages = [{"type": "human", "content": "Go."}]
    for call in CALLS:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        listed = {"type": "tool_call", "id": call.id, "name": call.name, "args": call.arguments}
        messages += [
            {"type": "ai", "content": [block], "tool_calls": [listed]},
            {
                "type": "tool",
                "content": call.result,
                "tool_call_id": call.id,
                "artifact": prose(99),
            },
        ]
    return messages


def langchain_dicts():
    return [{"type": fields["type"], "data": fields} for fields in langchain_fields()]


def langchain_constructors():
    names = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
    return [
        {"lc": 1, "type": "constructor", "id": ["langchain", names[each["type"]]], "kwargs": each}
        for each in langchain_fields()
    ]


def pydantic_ai():
    def request(**part):
        return {"kind": "request", "instructions": "Be brief.", "parts": [part]}

    messages = [request(part_kind="user-prompt", content="Go.")]
    for call in CALLS:
        named = {"tool_name": call.name, "tool_call_id": call.id}
        asked = {"part_kind": "tool-call", "args": call.arguments, **named}
        messages += [
            {"kind": "response", "parts": [asked], "usage": {"input_tokens": 9}},
            request(part_kind="tool-return", content=call.result, **named),
        ]
    return messages


def responses_list():
    return responses(TURNS)


SAVED = (langchain_fields, langchain_dicts, langchain_constructors, pydantic_ai, responses_list)
SEEN = sum(recount(call.result) + recount(call.arguments["text"]) for call in CALLS)


def report(ctxdu, content, name="saved.json"):
    return ctxdu("report", write(name, content), "--json", "--tokenizer", "o200k_base").json


@pytest.mark.parametrize("saved", SAVED)
def test_a_saved_history_counts_what_the_model_sees_once(ctxdu, saved):
    found = report(ctxdu, saved())
    assert found["kind"] == "request"
    assert SEEN < found["used"] < SEEN + 120
    assert items_of(found)[-1]["label"].startswith("result: write")
    assert ctxdu("bundle", "saved.json").json == saved()


@pytest.mark.parametrize("saved", SAVED)
def test_a_saved_history_is_cut_in_its_own_form(ctxdu, saved):
    cut = ctxdu("bundle", write("saved.json", saved()), "--budget", 400).json
    assert report(ctxdu, cut)["used"] <= 400
    assert cut[-1].keys() == saved()[-1].keys()


def test_both_of_langchains_copies_of_a_call_are_shortened(ctxdu):
    reply = ctxdu("bundle", write("saved.json", langchain_fields()), "--budget", 300).json[-2]
    assert reply["content"][0]["input"] == reply["tool_calls"][0]["args"] != CALLS[-1].arguments


def test_reported_usage_sizes_encrypted_reasoning(ctxdu):
    messages = pydantic_ai()
    hidden = {"part_kind": "thinking", "content": "", "signature": "x", "provider_name": "openai"}
    messages[1]["parts"].insert(0, hidden)
    assert len(report(ctxdu, messages)["unsized"]) == 1
    messages[1]["usage"]["output_reasoning_tokens"] = 777
    found = report(ctxdu, messages)
    assert found["unsized"] == []
    assert (777, "measured") in [(item["tokens"], item["basis"]) for item in items_of(found)]


def attributes(turns):
    return {
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.system_instructions": json.dumps([{"type": "text", "content": "Be brief."}]),
        "gen_ai.tool.definitions": json.dumps([{"type": "function", "name": "write"}]),
        "gen_ai.input.messages": json.dumps(parts(TURNS[:turns])),
    }


def span(turns):
    return {
        "name": "chat",
        "start_time": f"2026-01-0{turns}T00:00Z",
        "attributes": attributes(turns),
    }


def otlp_line(turns):
    pairs = [{"key": k, "value": {"stringValue": v}} for k, v in attributes(turns).items()]
    spans = [{"startTimeUnixNano": str(turns * 3), "attributes": pairs}]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


EXPORTS = {
    "span.json": span(4),
    "spans.json": [span(4), span(2)],
    "otlp.jsonl": "\n".join(map(otlp_line, (1, 4, 2))),
    "otlp.json": "\n".join(map(otlp_line, (1, 4))),
    "console.log": "\n".join(json.dumps(span(n), indent=2) for n in (1, 4)),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_spans_open_at_their_latest_call(ctxdu, name):
    found = report(ctxdu, EXPORTS[name], name)
    assert all(component["used"] for component in found["components"])
    assert SEEN < found["used"] < SEEN + 120
    assert ctxdu("bundle", name).json["messages"] == parts(TURNS)


@pytest.mark.parametrize("data", [[{"type": "ai", "size": 3}], [{"kind": "request", "n": 1}]])
def test_other_data_is_still_text(ctxdu, data):
    assert report(ctxdu, data)["kind"] == "text"


def test_a_list_needs_no_suffix_but_prose_after_it_makes_it_text(ctxdu):
    text = json.dumps(parts(TURNS))
    assert report(ctxdu, text, "saved")["kind"] == "request"
    assert report(ctxdu, text + "\nSee above.", "notes")["kind"] == "text"

import json

import pytest

from support import assert_adds_up, items_of, prose, recount, write

SCHEMA = {"type": "object", "properties": {"path": {"type": "string", "description": prose(5)}}}
TURNS = range(6)


def arguments(n):
    return {"path": f"src/{n}.py", "content": prose(30)}


def anthropic():
    messages = [{"role": "user", "content": "Fix the build."}]
    for n in TURNS:
        calls = [f"call-{n}-{side}" for side in "ab"]
        uses = [
            {"type": "tool_use", "id": id, "name": "edit", "input": arguments(n)} for id in calls
        ]
        thinking = {"type": "thinking", "thinking": prose(2), "signature": "sig"}
        results = [{"type": "tool_result", "tool_use_id": id, "content": prose(40)} for id in calls]
        messages += [
            {"role": "assistant", "content": [thinking, {"type": "text", "text": prose(3)}, *uses]},
            {"role": "user", "content": results},
        ]
    tools = [{"name": name, "input_schema": SCHEMA} for name in ("idle", "edit")]
    return {"model": "claude-opus-4-7", "system": prose(9), "tools": tools, "messages": messages}


def chat():
    messages = [
        {"role": "system", "content": prose(9)},
        {"role": "user", "content": "Fix the build."},
    ]
    for n in TURNS:
        function = {"name": "edit", "arguments": json.dumps(arguments(n))}
        call = {"id": f"call-{n}", "type": "function", "function": function}
        messages += [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": f"call-{n}", "content": prose(80)},
        ]
    tools = [{"type": "function", "function": {"name": "edit", "parameters": SCHEMA}}]
    return {"model": "gpt-4o", "tools": tools, "messages": messages}


def responses():
    entries = [{"role": "user", "content": [{"type": "input_text", "text": "Fix the build."}]}]
    for n in TURNS:
        call = {"name": "edit", "arguments": json.dumps(arguments(n)), "call_id": f"call-{n}"}
        entries += [
            {"type": "function_call", **call},
            {"type": "function_call_output", "call_id": f"call-{n}", "output": prose(80)},
        ]
    return {"model": "gpt-5", "instructions": prose(9), "input": entries}


def maps_in(value):
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value:
        if isinstance(child, dict | list):
            yield from maps_in(child)


@pytest.mark.parametrize("make", [anthropic, chat, responses])
@pytest.mark.parametrize("budget", [1, 450, 600, 800, 2000, 4000])
def test_a_fitted_request_is_valid_and_keeps_calls_with_their_results(ctxdu, make, budget):
    flags = (write("body.json", make()), "--budget", budget, "--tokenizer", "o200k_base")
    outcome, report = ctxdu("bundle", *flags), ctxdu("report", *flags, "--json").json
    maps = list(maps_in(outcome.json))
    kinds = ("tool_use", "function", "function_call")
    calls = [m.get("id") or m.get("call_id") for m in maps if m.get("type") in kinds]
    answered = [m.get("tool_use_id") or m.get("tool_call_id") for m in maps]
    answered += [m["call_id"] for m in maps if "output" in m]
    assert list(filter(None, calls)) == list(filter(None, answered))
    assert "call-5" in outcome.out and "Fix the build." in outcome.out
    assert all(m.get("content") not in ([], "") for m in maps)
    assert all(isinstance(json.loads(m["arguments"]), dict) for m in maps if "arguments" in m)
    assert all(m["thinking"] == prose(2) for m in maps if "thinking" in m)
    assert outcome.status == (budget == 1) == (report["fitted"] > budget)
    seen = [v for m in maps for k, v in m.items() if k in ("text", "content", "output", "system")]
    assert sum(recount(text) for text in seen if isinstance(text, str)) <= report["fitted"]
    assert_adds_up(report)


@pytest.mark.parametrize("make", [anthropic, chat, responses])
def test_a_request_that_fits_is_unchanged(ctxdu, make):
    assert ctxdu("bundle", write("body.json", make())).json == make()


def test_the_model_picks_the_tokenizer_and_claude_is_always_an_estimate(ctxdu):
    report = ctxdu("report", write("body.json", anthropic()), "--json").json
    assert (report["kind"], report["tokenizer"]) == ("request", "claude")
    assert {item["basis"] for item in items_of(report)} == {"estimated"}


def test_dropping_a_result_drops_its_call(ctxdu):
    out = ctxdu("bundle", write("body.json", chat()), "--drop", "result: edit src/1.py").out
    assert ("call-0" in out, "call-1" in out) == (True, False)


def test_an_image_is_not_counted_by_its_base64(ctxdu):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "QUJD" * 90_000}}
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": [image]}]}
    assert 500 < ctxdu("report", write("body.json", body), "--json").json["used"] < 2000


def test_a_malformed_message_is_named(ctxdu):
    outcome = ctxdu("report", write("b.json", {"model": "x", "messages": [{"content": 4}]}))
    assert (
        outcome.err == "ctxdu: b.json: messages[0].content: expected text or a list, not a number\n"
    )


def test_a_bare_list_of_messages_keeps_its_newest_turn(ctxdu):
    messages = ctxdu("bundle", write("m.json", chat()["messages"]), "--budget", "300").json
    assert messages[-1]["tool_call_id"] == "call-5"
    assert messages[0]["content"] == prose(9)

"""The providers' rules that a bundle must keep, whatever is cut."""

import pytest
from pydantic import BaseModel

from ctxdu.sources.messages.request import ModelRequest
from ctxdu.tokens import tokenizer_named
from support import assert_adds_up, items_of, prose, write
from support.histories import Call, Turn, anthropic, responses
from support.validity import assert_valid

MARK = {"type": "ephemeral"}


def steps(number=4, thinking=""):
    calls = [Call(f"c{n}", "look", {"n": n}, prose(40, f"Row {n}")) for n in range(number)]
    return [Turn(thinking=thinking and f"{thinking} {call.id}", calls=(call,)) for call in calls]


def tool(name, **more):
    return {"name": name, "description": prose(20), "input_schema": {"type": "object"}, **more}


def bundle(ctxdu, body, *flags):
    cut = ctxdu("bundle", write("body.json", body), "--tokenizer", "o200k_base", *flags).json
    assert_valid(cut, body)
    return cut


def thoughts(body):
    blocks = [b for m in body["messages"][1:] for b in m["content"]]
    return [block["thinking"] for block in blocks if block["type"] == "thinking"]


@pytest.mark.parametrize("model", ["claude-fable-5-1", "claude-opus-5-5", "my-gateway"])
def test_after_a_cut_a_binding_model_gets_no_thinking_and_the_report_says_so(ctxdu, model):
    body = {"model": model, "messages": anthropic(steps(thinking="Hm"))}
    assert thoughts(bundle(ctxdu, body, "--drop", "messages/4-tool")) == []
    report = ctxdu("report", "body.json", "--drop", "messages/4-tool", "--json").json
    rows = [row for row in items_of(report) if row["label"] == "assistant: thinking"]
    assert [(row["action"], row["fitted"]) for row in rows] == [("drop", 0)] * 4
    assert_adds_up(report)


def test_dropping_one_thinking_block_drops_those_before_it(ctxdu):
    body = {"model": "claude-fable-5-1", "messages": anthropic(steps(thinking="Hm"))}
    assert thoughts(bundle(ctxdu, body, "--drop", "messages/3-assistant")) == ["Hm c2", "Hm c3"]


@pytest.mark.parametrize("model", ["claude-sonnet-4-5-20250929", "claude-3-7-sonnet-latest"])
def test_an_older_model_keeps_the_first_and_latest_thinking_of_the_open_turn(ctxdu, model):
    body = {"model": model, "messages": anthropic(steps(thinking="Hm"))}
    assert thoughts(bundle(ctxdu, body, "--budget", 1)) == ["Hm c0", "Hm c3"]


def test_a_budget_leaves_tools_alone(ctxdu):
    body = {"tools": [tool("idle"), tool("look")], "messages": anthropic(steps())}
    assert bundle(ctxdu, body, "--budget", 1)["tools"] == body["tools"]


def test_a_share_cuts_only_the_tools_that_the_request_can_do_without(ctxdu):
    messages = anthropic(steps(1))
    messages[2]["content"][0]["content"] = [{"type": "tool_reference", "tool_name": "found"}]
    tools = [
        tool("look"),
        tool("idle", cache_control=MARK),
        tool("found", defer_loading=True),
        {"type": "mcp_toolset", "mcp_server_name": "wiki"},
    ]
    body = {"tools": tools, "mcp_servers": [{"name": "wiki"}], "messages": messages}
    kept = bundle(ctxdu, body, "--share", "tools=1")["tools"]
    assert [each.get("name") for each in kept] == ["look", "found", None]
    assert kept[0]["cache_control"] == MARK


def test_one_tool_always_stays_loaded(ctxdu):
    tools = [tool("look", defer_loading=True), tool("idle")]
    body = {"tools": tools, "messages": anthropic(steps(1))}
    assert bundle(ctxdu, body, "--drop", "tools/idle")["tools"] == tools


def test_system_messages_in_mid_conversation_stay_before_a_reply(ctxdu):
    messages = anthropic(steps())
    for index in (5, 3):
        messages.insert(index, {"role": "system", "content": "Be brief."})
    cut = bundle(ctxdu, messages, "--budget", 1)
    assert [message["role"] for message in cut].count("system") == 2
    assert len(cut) < len(messages)


def test_a_compaction_block_stays_and_what_it_replaced_is_not_counted(ctxdu):
    messages = anthropic(steps())
    summary = {"type": "compaction", "content": prose(9)}
    messages[5]["content"].insert(0, summary)
    assert bundle(ctxdu, messages, "--budget", 1)[5]["content"][0] == summary
    whole = ctxdu("report", "body.json", "--json").json["used"]
    assert whole == ctxdu("report", write("rest.json", messages[5:]), "--json").json["used"]


@pytest.mark.parametrize(("dropped", "holder"), [(2, 0), (4, 2)])
def test_a_cache_mark_moves_to_the_block_before(ctxdu, dropped, holder):
    messages = anthropic(steps())
    messages[dropped]["content"][0]["cache_control"] = MARK
    cut = bundle(ctxdu, messages, "--drop", f"messages/{dropped}-tool")
    assert (len(cut), cut[holder]["content"][-1]["cache_control"]) == (7, MARK)


@pytest.mark.parametrize("kind", ["apply_patch_call", "computer_call", "custom_tool_call"])
def test_a_late_result_of_any_type_goes_with_its_call(ctxdu, kind):
    items = responses(steps())
    items.insert(1, {"type": kind, "call_id": "late", "input": "go"})
    items.insert(6, {"type": f"{kind}_output", "call_id": "late", "output": "done"})
    assert "late" not in str(bundle(ctxdu, items, "--drop", "messages/6-tool"))


class Block(BaseModel):
    type: str = "text"
    text: str
    citations: None = None


def test_an_sdks_objects_are_read_and_come_back_unless_cut():
    blocks = [Block(text="First."), Block(text=prose(9))]
    messages = [{"role": "user", "content": "Go."}, {"role": "assistant", "content": blocks}]
    request = ModelRequest(messages, "request", tokenizer_named("o200k_base"))
    renditions = {piece.id: piece.text for piece in request.pieces}
    assert request.rebuilt(renditions)[1] is messages[1]
    first, second = request.rebuilt(renditions | {"messages/1-assistant#2": "Cut."})[1]["content"]
    assert first is blocks[0]
    assert second == {"type": "text", "text": "Cut."}


def test_the_checker_rejects_what_a_provider_would():
    messages = anthropic(steps(thinking="Hm"))
    items = responses(steps(thinking="Hm"))
    for cut, original in (
        (messages[:2] + messages[4:], None),
        (messages[1:], None),
        (messages[:1] + messages[3:], messages),
        (items[:1] + items[2:], items),
    ):
        with pytest.raises(AssertionError):
            assert_valid(cut, original)

import asyncio
import base64
import copy
import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import ToolException, tool

from ctxdu.integrations.fitter import BudgetWarning
from ctxdu.integrations.langchain import FitMiddleware
from support import agent_runs as run
from support import prose


class Scripted(BaseChatModel):
    seen: list

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *_, **options):
        step = len(self.seen)
        self.seen.append(messages)
        call = {"id": f"call-{step}", "name": "check", "args": run.arguments(step)}
        reply = AIMessage("", tool_calls=[call]) if step < run.STEPS else AIMessage(run.ANSWER)
        return ChatResult(generations=[ChatGeneration(message=reply)])


@tool(description=run.DESCRIPTION, response_format="content_and_artifact")
def check(path: str, step: int):
    if step == run.FAILING_STEP:
        raise ToolException(run.ERROR)
    return run.log_of(step), {"step": step}


check.handle_tool_error = True


def as_request(messages):
    request = run.Request(fixed=[messages[0].text, run.DESCRIPTION])
    for message in messages[1:]:
        if message.type == "tool":
            request.parts.append(("result", message.tool_call_id, message.text))
        elif message.text:
            request.parts.append(("text", None, message.text))
        for call in getattr(message, "tool_calls", ()):
            request.parts.append(("call", call["id"], json.dumps(call["args"])))
    return request


def run_agent(middleware, *, in_event_loop=False):
    model = Scripted(seen=[])
    agent = create_agent(model, [check], system_prompt=run.SYSTEM, middleware=[middleware])
    task = {"messages": [HumanMessage(run.TASK)]}
    state = asyncio.run(agent.ainvoke(task)) if in_event_loop else agent.invoke(task)
    return model.seen, state["messages"]


def send(middleware, messages, **fields):
    request = ModelRequest(model=Scripted(seen=[]), messages=messages, **fields)
    return middleware.wrap_model_call(request, lambda fitted: fitted.messages)


@pytest.mark.parametrize("in_event_loop", [False, True], ids=["sync", "async"])
def test_an_agent_works_through_a_long_incident(in_event_loop):
    seen, history = run_agent(
        FitMiddleware(run.BUDGET, tokenizer="o200k_base"), in_event_loop=in_event_loop
    )
    run.assert_fitted_well([as_request(messages) for messages in seen])
    assert history[-1].text == run.ANSWER
    assert history[2].text == run.log_of(0)

    stored = {message.id: message for message in history}
    results = [message for message in seen[-1] if message.type == "tool"]
    assert any(result.content != stored[result.id].content for result in results)
    for result in results:
        original = stored[result.id]
        assert result.model_copy(update={"content": original.content}) == original


def test_a_pinned_message_stays_whole_and_the_run_is_traced(ctxdu):
    def pin(message):
        return isinstance(message, ToolMessage) and message.artifact == {"step": run.PINNED_STEP}

    seen, _ = run_agent(FitMiddleware(run.BUDGET, pin=pin, trace="trace.jsonl"))
    assert run.log_of(run.PINNED_STEP) in as_request(seen[-1]).texts
    assert ctxdu("report", "trace.jsonl", "--json").json["budget"] == run.BUDGET


def test_a_history_that_fits_is_sent_as_the_same_objects():
    thinking = {"type": "thinking", "thinking": "Look first.", "signature": "abc"}
    history = [
        HumanMessage("Hello"),
        AIMessage([thinking, "Hi"]),
        AIMessage(""),
        HumanMessage("Go"),
    ]
    assert list(map(id, send(FitMiddleware(500), history))) == list(map(id, history))


def test_a_shortened_result_keeps_its_image_and_its_status():
    image = {
        "type": "image",
        "base64": base64.b64encode(run.PNG).decode(),
        "mime_type": "image/png",
    }
    text = {"type": "text", "text": prose(900), "id": "block-1"}
    history = [
        HumanMessage(run.TASK),
        AIMessage("", tool_calls=[{"id": "a", "name": "look", "args": {}}]),
        ToolMessage([text, image], tool_call_id="a", status="error", artifact=b"raw"),
    ]
    untouched = copy.deepcopy(history)
    result = send(FitMiddleware(2_000), history)[-1]
    assert len(result.content[0]["text"]) < len(text["text"])
    assert result.content[0].keys() == text.keys()
    assert (result.content[1], result.status, result.artifact) == (image, "error", b"raw")
    assert history == untouched


@pytest.mark.parametrize(
    ("repeat", "read"),
    [
        (lambda args: {"type": "tool_use", "id": "a", "input": args}, lambda block: block["input"]),
        (
            lambda args: {
                "type": "function_call",
                "id": "fc",
                "call_id": "a",
                "arguments": json.dumps(args),
            },
            lambda block: json.loads(block["arguments"]),
        ),
    ],
    ids=["anthropic", "responses"],
)
def test_shortened_arguments_are_shortened_where_the_provider_repeats_them(repeat, read):
    args = {"path": "notes.md", "text": prose(900)}
    history = [
        HumanMessage(run.TASK),
        AIMessage([repeat(args)], tool_calls=[{"id": "a", "name": "write", "args": args}]),
        ToolMessage("Written.", tool_call_id="a"),
    ]
    reply = send(FitMiddleware(2_000), history)[1]
    assert read(reply.content[0]) == reply.tool_calls[0]["args"] != args
    assert read(history[1].content[0]) == history[1].tool_calls[0]["args"] == args


def test_a_shortfall_is_warned_of_once():
    middleware = FitMiddleware(100, pin=lambda message: True)
    with pytest.warns(BudgetWarning, match="over") as caught:
        for sentences in (50, 60, 200):
            send(middleware, [HumanMessage(prose(sentences))])
    assert len(caught) == 1


def test_what_cannot_be_sized_is_warned_of_once():
    middleware = FitMiddleware(5_000)
    history = [HumanMessage([{"type": "file", "file_id": "file-1"}, "Read this."])]
    with pytest.warns(BudgetWarning) as caught:
        for _ in range(3):
            assert send(middleware, history) == history
    assert len(caught) == 1


def test_the_schema_of_the_answer_counts():
    schema = {"title": "Answer", "type": "object", "description": run.DESCRIPTION}
    agent = create_agent(
        Scripted(seen=[None] * run.STEPS), response_format=schema, middleware=[FitMiddleware(300)]
    )
    with pytest.warns(BudgetWarning, match="over"):
        next(agent.stream({"messages": [HumanMessage(run.TASK)]}))


def test_a_mistaken_setting_fails_before_the_run():
    with pytest.raises(ValueError, match="o300k"):
        FitMiddleware(1_000, tokenizer="o300k")


def test_an_error_stands_though_the_tool_later_passes_with_other_arguments():
    history = [HumanMessage(run.TASK)]
    for step in range(run.STEPS):
        call = {"id": f"call-{step}", "name": "check", "args": {"step": step}}
        history.append(AIMessage("", tool_calls=[call]))
        history.append(ToolMessage(run.log_of(step), tool_call_id=call["id"]))
    history[2] = ToolMessage(run.ERROR, tool_call_id="call-0", status="error")
    assert any(run.ERROR in message.text for message in send(FitMiddleware(3_500), history))


def test_signed_thinking_stays_until_a_cut_makes_it_invalid():
    thinking = {"type": "thinking", "thinking": prose(20), "signature": "abc"}
    history = [HumanMessage(run.TASK)]
    for step in range(8):
        call = {"id": f"call-{step}", "name": "check", "args": run.arguments(step)}
        history.append(AIMessage([thinking, "Checking."], tool_calls=[call], id=f"reply-{step}"))
        history.append(ToolMessage(run.log_of(step), tool_call_id=call["id"]))
    assert send(FitMiddleware(9_000), history) == history
    oldest = send(FitMiddleware(4_500), history)[1]
    original = next(message for message in history if message.id == oldest.id)
    assert oldest == original.model_copy(update={"content": ["Checking."]})

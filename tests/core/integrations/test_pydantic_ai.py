import asyncio
from dataclasses import replace

import pytest
from pydantic_ai import Agent, ModelRetry, ToolReturn
from pydantic_ai import messages as ai
from pydantic_ai.models.function import FunctionModel

from ctxdu.integrations.fitter import BudgetWarning
from ctxdu.integrations.pydantic_ai import FitHistory
from support import agent_runs as run
from support import prose


def check(path: str, step: int):
    if step == run.FAILING_STEP:
        raise ModelRetry(run.ERROR)
    return ToolReturn(run.log_of(step), metadata={"step": step})


def parts_of(messages, kind=object):
    return [part for message in messages for part in message.parts if isinstance(part, kind)]


def as_request(messages, info):
    request = run.Request(fixed=[info.function_tools[0].description, info.instructions or ""])
    for part in parts_of(messages):
        if isinstance(part, ai.SystemPromptPart):
            request.fixed.append(part.content)
        elif isinstance(part, ai.ToolCallPart):
            request.parts.append(("call", part.tool_call_id, part.args_as_json_str()))
        elif isinstance(part, ai.ToolReturnPart):
            request.parts.append(("result", part.tool_call_id, part.model_response_str()))
        elif isinstance(part, ai.UserPromptPart | ai.TextPart):
            request.parts.append(("text", None, part.content))
    return request


def run_agent(capability, **prompt):
    seen = []

    async def reply(messages, info):
        step = len(seen)
        seen.append((messages, info))
        call = ai.ToolCallPart("check", run.arguments(step), f"call-{step}")
        return ai.ModelResponse([call if step < run.STEPS else ai.TextPart(run.ANSWER)])

    agent = Agent(FunctionModel(reply), capabilities=[capability], **prompt)
    agent.tool_plain(check, description=run.DESCRIPTION)
    return seen, asyncio.run(agent.run(run.TASK))


def send(capability, history, prompt=None):
    seen = []

    async def reply(messages, info):
        seen.extend(messages)
        return ai.ModelResponse([ai.TextPart(run.ANSWER)])

    agent = Agent(FunctionModel(reply), capabilities=[capability])
    asyncio.run(agent.run(prompt, message_history=history))
    return seen


@pytest.mark.parametrize("given_as", ["instructions", "system_prompt"])
def test_an_agent_works_through_a_long_incident(given_as):
    seen, result = run_agent(
        FitHistory(run.BUDGET, tokenizer="o200k_base"), **{given_as: run.SYSTEM}
    )
    run.assert_fitted_well([as_request(*request) for request in seen])
    assert result.output == run.ANSWER

    stored = {
        part.tool_call_id: part for part in parts_of(result.all_messages(), ai.ToolReturnPart)
    }
    assert len(stored) == run.STEPS
    assert stored["call-0"].content == run.log_of(0)
    sent = parts_of(seen[-1][0], ai.ToolReturnPart)
    assert any(part.content != stored[part.tool_call_id].content for part in sent)
    for part in sent:
        original = stored[part.tool_call_id]
        assert replace(part, content=original.content) == original


def test_a_pinned_message_stays_whole_and_the_run_is_traced(ctxdu):
    def pin(message):
        results = parts_of([message], ai.ToolReturnPart)
        return any(part.metadata == {"step": run.PINNED_STEP} for part in results)

    seen, _ = run_agent(FitHistory(run.BUDGET, pin=pin, trace="trace.jsonl"))
    assert run.log_of(run.PINNED_STEP) in as_request(*seen[-1]).texts
    assert ctxdu("report", "trace.jsonl", "--json").json["budget"] == run.BUDGET


def test_a_shortened_result_keeps_its_image_and_the_thinking_before_it():
    image = ai.BinaryImage(run.PNG, media_type="image/png")
    thinking = ai.ThinkingPart("Look first.", id="rs_1", signature="abc", provider_name="openai")
    rows = [{"row": n, "state": "fine"} for n in range(900)]
    history = [
        ai.ModelRequest([ai.UserPromptPart([run.TASK, image, ai.CachePoint()])]),
        ai.ModelResponse([thinking, ai.ToolCallPart("look", "{}", "a")]),
        ai.ModelRequest([ai.ToolReturnPart("look", [{"rows": rows}, image], "a", metadata=7)]),
    ]
    with pytest.warns(BudgetWarning, match="cannot be sized.*reasoning"):
        sent = send(FitHistory(2_000), history)
    assert parts_of(sent[:2]) == parts_of(history[:2])
    (result,) = parts_of(sent, ai.ToolReturnPart)
    assert len(result.model_response_str()) < 8_000
    assert (result.files, result.metadata) == ([image], 7)
    assert history[-1].parts[0].content[0] == {"rows": rows}


def test_a_system_prompt_outlives_the_turn_that_it_came_in():
    history = [ai.ModelRequest([ai.UserPromptPart(run.TASK)])]
    for step in range(60):
        history.append(
            ai.ModelResponse([ai.ToolCallPart("check", run.arguments(step), f"c{step}")])
        )
        history.append(ai.ModelRequest([ai.ToolReturnPart("check", run.log_of(step), f"c{step}")]))
    history[2].parts.append(ai.SystemPromptPart("Never restart the ledger."))
    sent = send(FitHistory(700), history)
    assert "c0" not in [part.tool_call_id for part in parts_of(sent, ai.ToolCallPart)]
    assert "Never restart the ledger." in repr(sent)


def test_what_a_providers_own_tool_wrote_is_never_edited():
    found = ai.NativeToolReturnPart("search", [{"page": prose(300)}], "s", provider_name="function")
    search = ai.NativeToolCallPart("search", {"query": "ledger"}, "s", provider_name="function")
    history = [ai.ModelRequest([ai.UserPromptPart(run.TASK)]), ai.ModelResponse([search, found])]
    history += [
        ai.ModelRequest([ai.UserPromptPart("Well?")]),
        ai.ModelResponse([ai.TextPart("Found.")]),
    ]
    kinds = ai.NativeToolCallPart | ai.NativeToolReturnPart
    assert parts_of(send(FitHistory(9_000), history, "Go on."), kinds) == [search, found]
    assert parts_of(send(FitHistory(500), history, "Go on."), kinds) == []


def test_a_file_given_by_its_address_is_warned_of():
    with pytest.warns(BudgetWarning):
        send(FitHistory(5_000), [], ["Read this.", ai.DocumentUrl("https://example.com/a.pdf")])

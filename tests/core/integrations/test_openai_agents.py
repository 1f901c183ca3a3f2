import asyncio

import pytest
from agents import Agent, RunConfig, Runner, WebSearchTool, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from ctxdu.integrations.fitter import BudgetWarning
from ctxdu.integrations.openai_agents import FitInputFilter
from support import agent_runs as run


@function_tool(description_override=run.DESCRIPTION)
async def check(path: str, step: int) -> str:
    return run.ERROR if step == run.FAILING_STEP else run.log_of(step)


def as_request(call):
    request = run.Request(fixed=[call.system_instructions, call.tools[0].description])
    for item in call.input:
        if item.get("type") == "function_call":
            request.parts.append(("call", item["call_id"], item["arguments"]))
        elif item.get("type") == "function_call_output":
            request.parts.append(("result", item["call_id"], item["output"]))
        else:
            request.parts.append(("text", None, str(item["content"])))
    return request


def run_agent(input_filter, steps=run.STEPS, **fields):
    script = [[function_call("check", run.arguments(n), call_id=f"call-{n}")] for n in range(steps)]
    model = ScriptedModel([*script, [assistant_message(run.ANSWER)]])
    agent = Agent(
        name="On call", model=model, **{"instructions": run.SYSTEM, "tools": [check], **fields}
    )
    config = RunConfig(call_model_input_filter=input_filter, tracing_disabled=True)
    result = asyncio.run(Runner.run(agent, run.TASK, run_config=config, max_turns=steps + 1))
    return [as_request(call) for call in model.calls], result


def test_an_agent_works_through_a_long_incident():
    requests, result = run_agent(FitInputFilter(run.BUDGET, tokenizer="o200k_base"))
    run.assert_fitted_well(requests)
    assert result.final_output == run.ANSWER
    assert result.to_input_list()[2]["output"] == run.log_of(0)


def test_a_pinned_item_stays_whole_and_the_run_is_traced(ctxdu):
    def pin(item):
        return item.get("call_id") == f"call-{run.PINNED_STEP}"

    requests, _ = run_agent(FitInputFilter(run.BUDGET, pin=pin, trace="trace.jsonl"))
    assert run.log_of(run.PINNED_STEP) in requests[-1].texts
    assert ctxdu("report", "trace.jsonl", "--json").json["budget"] == run.BUDGET


def test_a_handoff_counts():
    colleague = Agent(name="Billing", handoff_description=run.DESCRIPTION)
    with pytest.warns(BudgetWarning, match="over"):
        run_agent(FitInputFilter(1_000), steps=0, instructions="Help.", handoffs=[colleague])


def test_a_tool_whose_definition_is_hidden_is_warned_of_once():
    with pytest.warns(BudgetWarning, match="web_search") as caught:
        run_agent(FitInputFilter(run.BUDGET), steps=2, tools=[check, WebSearchTool()])
    assert len(caught) == 1

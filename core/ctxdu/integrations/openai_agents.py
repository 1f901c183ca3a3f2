"""An input filter for the OpenAI Agents SDK, whose input is already a Responses list."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from ctxdu.integrations.fitter import BudgetWarning, Fitter, Json, needs_extra, tool_definition

with needs_extra("openai-agents"):
    from agents import (
        Agent,
        AgentOutputSchema,
        AgentOutputSchemaBase,
        FunctionTool,
        Handoff,
        TResponseInputItem,
        handoff,
    )
    from agents.run import CallModelData, ModelInputData

__all__ = ["BudgetWarning", "FitInputFilter"]


class FitInputFilter:
    """Keeps each request within `budget` tokens. The run's own history stays whole.

    Use it as `RunConfig(call_model_input_filter=FitInputFilter(32_000))`.
    """

    def __init__(
        self,
        budget: int,
        *,
        tokenizer: str | None = None,
        pin: Callable[[TResponseInputItem], bool] | None = None,
        trace: str | Path | None = None,
    ) -> None:
        self._fitter = Fitter(budget=budget, tokenizer=tokenizer, trace=trace)
        self._pin = cast("Callable[[Json], bool] | None", pin)

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        agent = data.agent
        if hidden := _hidden_tools(agent):
            self._fitter.warn(f"The budget leaves out the definitions of {', '.join(hidden)}.")
        kept = await asyncio.to_thread(
            self._fitter.fit,
            cast("list[Json]", data.model_data.input),
            system=data.model_data.instructions,
            tools=[*_function_tools(agent), *_handoffs(agent), *_output_schema(agent)],
            model=_model_name(agent),
            pin=self._pin,
        )
        items = cast("list[TResponseInputItem]", kept)
        return ModelInputData(input=items, instructions=data.model_data.instructions)


def _model_name(agent: Agent[Any]) -> str | None:
    name = getattr(agent.model, "model", agent.model)
    return name if isinstance(name, str) else None


def _hidden_tools(agent: Agent[Any]) -> list[str]:
    """A filter is not told of these, and asking an MCP server would cost a request each call."""
    hosted = [tool.name for tool in agent.tools if not isinstance(tool, FunctionTool)]
    return hosted + [f"MCP server {server.name}" for server in agent.mcp_servers]


def _function_tools(agent: Agent[Any]) -> list[Json]:
    # Where `is_enabled` is a function, the tool may be sent, so it counts.
    return [
        tool_definition(tool.name, tool.description, tool.params_json_schema)
        for tool in agent.tools
        if isinstance(tool, FunctionTool) and tool.is_enabled and not tool.defer_loading
    ]


def _handoffs(agent: Agent[Any]) -> list[Json]:
    handoffs = [to if isinstance(to, Handoff) else handoff(to) for to in agent.handoffs]
    return [
        tool_definition(each.tool_name, each.tool_description, each.input_json_schema)
        for each in handoffs
        if each.is_enabled
    ]


def _output_schema(agent: Agent[Any]) -> list[Json]:
    schema = agent.output_type
    if schema is None:
        return []
    if not isinstance(schema, AgentOutputSchemaBase):
        schema = AgentOutputSchema(schema)
    if schema.is_plain_text():
        return []
    return [tool_definition(schema.name(), None, schema.json_schema())]

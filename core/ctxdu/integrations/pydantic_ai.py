"""A capability for pydantic-ai's agents."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctxdu.integrations import views
from ctxdu.integrations.fitter import BudgetWarning, Fitter, Json, needs_extra, tool_definition

with needs_extra("pydantic-ai"):
    from pydantic_ai import ModelMessage, RunContext
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import ModelRequestContext, ModelRequestParameters

    from ctxdu.integrations import pydantic_ai_messages as translation

__all__ = ["BudgetWarning", "FitHistory"]


class FitHistory(AbstractCapability[Any]):
    """Keeps each request within `budget` tokens. The run's own history stays whole.

    Use it as `Agent(model, capabilities=[FitHistory(32_000)])`.
    """

    def __init__(
        self,
        budget: int,
        *,
        tokenizer: str | None = None,
        pin: Callable[[ModelMessage], bool] | None = None,
        trace: str | Path | None = None,
    ) -> None:
        super().__init__()
        self._fitter = Fitter(budget=budget, tokenizer=tokenizer, trace=trace)
        self._pin = pin

    # `process_history` is not told of the tools, and its result overwrites the stored history.
    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        history = request_context.messages
        parameters = request_context.model_request_parameters

        def is_pinned(view: Json) -> bool:
            message = history[view[views.POSITION]]
            return translation.loads_tools(message) or bool(self._pin and self._pin(message))

        if native := [tool.kind for tool in parameters.native_tools]:
            self._fitter.warn(f"The budget leaves out the definitions of {', '.join(native)}.")
        shown = views.show_all(history, translation.show)
        kept = self._fitter.fit(
            shown,
            system="\n\n".join([*_instructions(parameters), *translation.standing_texts(history)]),
            tools=_tools(parameters),
            model=request_context.model.model_name,
            pin=is_pinned,
        )
        messages = views.restore_all(history, shown, kept, edit=translation.edit)
        return replace(request_context, messages=messages)


def _instructions(parameters: ModelRequestParameters) -> list[str]:
    """Those of the prefix. The others are in the history, and are counted from there."""
    return [
        part.content
        for part in parameters.instruction_parts or ()
        if parameters.instruction_visibility_of(part) == "prefix"
    ]


def _tools(parameters: ModelRequestParameters) -> list[Json]:
    tools = [
        tool_definition(tool.name, tool.description, tool.parameters_json_schema)
        for tool in (*parameters.function_tools, *parameters.output_tools)
        if not tool.defer_loading or tool.name in parameters.revealed_tool_names
    ]
    output = parameters.output_object
    if output and not parameters.output_tools:
        tools.append(tool_definition("output", output.description, output.json_schema))
    return tools

"""ctxdu: what is in an agent's context, and what would go if it had to fit a budget."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctxdu.api.cuts import Cut
    from ctxdu.api.manager import ContextAllocation, PreparedContext, SkillContextManager
    from ctxdu.api.messages import FittedMessages, fit_messages
    from ctxdu.model.context import SummaryVerbosity
    from ctxdu.sources.context_file.agents import (
        ORCHESTRATOR_BUDGET,
        SKILL_INDEX_BUDGET,
        SUBAGENT_BUDGET,
        WORKING_MEMORY_BUDGET,
    )
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that quick commands do not pay for it.
        if name not in __all__:
            raise AttributeError(f"module 'ctxdu' has no attribute {name!r}")
        from importlib import import_module

        module = "messages" if name in ("FittedMessages", "fit_messages") else "manager"
        return getattr(import_module(f"ctxdu.api.{module}"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "ORCHESTRATOR_BUDGET",
    "SKILL_INDEX_BUDGET",
    "SUBAGENT_BUDGET",
    "WORKING_MEMORY_BUDGET",
    "ContextAllocation",
    "Cut",
    "FittedMessages",
    "PreparedContext",
    "SkillContextManager",
    "SummaryVerbosity",
    "fit_messages",
]

"""ctxdu: what is in an agent's context, and what would go if it had to fit a budget."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctxdu.api.cuts import Cut
    from ctxdu.api.manager import ContextAllocation, PreparedContext, SkillContextManager
    from ctxdu.model import SummaryVerbosity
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
        from ctxdu.api import manager

        return getattr(manager, name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "ORCHESTRATOR_BUDGET",
    "SKILL_INDEX_BUDGET",
    "SUBAGENT_BUDGET",
    "WORKING_MEMORY_BUDGET",
    "ContextAllocation",
    "Cut",
    "PreparedContext",
    "SkillContextManager",
    "SummaryVerbosity",
]

"""The work in hand as JSON data. Its keys are a contract: add to them, never change them."""

from typing import Any

from ctxdu.io.secrets import masked
from ctxdu.model.work import Statement, Work


def work_data(work: Work, *, redact: bool) -> dict[str, Any]:
    mask = masked if redact else str

    def stated(statement: Statement | None) -> str | None:
        return mask(statement.text) if statement else None

    return {
        "goal": stated(work.goal),
        "branch": work.branch or None,
        "steps": [mask(todo.title) for todo in work.todos if todo.is_open],
        "decisions": [stated(decision) for decision in work.decisions],
        "constraints": [stated(constraint) for constraint in work.constraints],
        "errors": [mask(f"{error.command}: {error.line}") for error in work.errors],
        "edited": list(work.ever_edited),
        "latest_request": stated(work.latest_request),
        "approved": stated(work.approved),
        "awaiting": stated(work.awaiting),
        "phase": work.phase,
    }

"""The work in hand as JSON data. Its keys are a contract: add to them, never change them."""

from typing import Any

from ctxdu.compaction.quoting import last_lines
from ctxdu.io.secrets import masked
from ctxdu.model.fitted import Fit
from ctxdu.model.work import Quote, Work


def work_data(result: Fit, *, redact: bool) -> dict[str, Any]:
    mask = masked if redact else str
    facts = result.context.facts
    work = facts.work
    requests = [mask(quote.text) for quote in work.quotes("request")]
    pinned = {pin.id for pin in result.pinned}
    plans = [plan.text for plan in work.quotes("plan") if not plan.outcome]
    return {
        "goal": mask(facts.title) or next(iter(requests), None),
        "branch": work.branch or None,
        "steps": [mask(todo.title) for todo in work.todos if todo.is_open],
        "requests": requests,
        "decisions": [mask(answer.with_question) for answer in work.quotes("answer")],
        "constraints": [
            mask(one.with_question)
            for one in work.quotes("request", "answer")
            if one.item in pinned
        ],
        "errors": [
            f"{mask(step.about.removeprefix('$ '))}: {last_lines(mask(step.text), failed=True)}"
            for step in _failures(work)
        ],
        "edited": [edit.text for edit in work.edited],
        "latest_request": requests[-1] if requests else None,
        "approved": mask(plans[-1]) if plans else None,
        "awaiting": mask(work.awaiting) or None,
        "phase": facts.transcript.phase if facts.transcript else "idle",
    }


def _failures(work: Work) -> list[Quote]:
    """The steps since the latest request whose last run the client logged as failed."""
    last_runs: dict[str, Quote] = {}
    for quote in reversed(work.conversation):
        if quote.kind == "request" and not quote.about:
            break
        if quote.kind == "step":
            last_runs.setdefault(quote.about, quote)
    return [step for step in last_runs.values() if step.outcome == "failed"]

"""The report as JSON data. Its keys are a contract: add to them, never change them."""

from dataclasses import asdict
from typing import Any

from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.review import Review
from ctxdu.model.verdict import Verdict
from ctxdu.outputs.calls import trace_data
from ctxdu.outputs.spend import cache_data, spend_data
from ctxdu.outputs.verdict import verdict_data

SCHEMA = 1


def report_data(result: Fit, verdict: Verdict | None = None) -> dict[str, Any]:
    context = result.context
    data: dict[str, Any] = {
        "schema": SCHEMA,
        "kind": context.kind,
        "source": context.name,
        "tokenizer": context.tokenizer.name,
        "verbosity": result.verbosity.value if result.verbosity else None,
        "budget": result.budget,
        "used": result.used,
        "requested": result.requested,
        "fitted": result.fitted,
        "shortfall": result.shortfall,
        "warnings": list(result.warnings),
        "unsized": list(context.unsized),
        "components": [_component(component) for component in result.components],
    }
    if transcript := context.facts.transcript:
        data["transcript"] = {
            "client": transcript.client,
            "model": transcript.model,
            "reported": transcript.reported,
            "window": transcript.window,
            "window_source": transcript.window_source,
            "until_compaction": max(0, (context.budget or 0) - result.used),
            "compactions": transcript.compactions,
            "at": context.facts.timeline.at if context.facts.timeline else None,
            "subagents": [link._asdict() for link in transcript.subagents],
        }
    if bill := context.facts.bill:
        data["spend"] = spend_data(bill)
        data["cache"] = cache_data(bill.cache)
    if verdict:
        data["verdict"] = verdict_data(verdict)
    if context.facts.trace:
        data["trace"] = trace_data(context.facts)
    if assignment := context.facts.assignment:
        data["task"] = {
            "id": assignment.task,
            "role": assignment.role,
            "work_folder": assignment.work_folder,
        }
    if review := context.facts.review:
        data |= _review(result, review)
    return data


def _review(result: Fit, review: Review) -> dict[str, Any]:
    basis = "counted" if result.context.tokenizer.exact else "estimated"
    later = [
        {"id": i.id, "label": i.label, "tokens": i.size, "basis": basis, "note": i.note}
        for i in result.context.on_demand
    ]
    keys = (
        "id",
        "kind",
        "code",
        "place",
        "message",
        "tokens",
        "remedy",
        "breaks_cap",
        "settings",
        "saving",
    )
    return {
        "project": {
            "client": review.client,
            "rules": review.rules,
            "assumed": asdict(review.assumed) if review.assumed else None,
            "transcripts_examined": review.transcripts_examined,
            "listing": [asdict(skill) for skill in review.listing],
        },
        "findings": [{key: getattr(one, key) for key in keys} for one in review.findings],
        "on_demand": later,
    }


def _component(component: FittedComponent) -> dict[str, Any]:
    return {
        "name": component.name,
        "budget": component.budget,
        "used": component.used,
        "requested": component.requested,
        "fitted": component.fitted,
        "items": [_item(row) for row in component.items],
    }


def _item(row: FittedItem) -> dict[str, Any]:
    return {
        "id": row.item.id,
        "label": row.item.label,
        "origin": row.item.origin or None,
        "tokens": row.tokens,
        "requested": row.requested,
        "fitted": row.fitted,
        "carried": row.item.carried,
        "basis": row.basis,
        "action": row.action,
        "reason": row.reason or None,
        "protected": row.item.protected,
        "pinned": row.pinned,
        "note": row.item.note or None,
        "remedy": row.item.remedy if row.item.remedy and not row.pinned else None,
        "facets": dict(row.item.facets),
    }

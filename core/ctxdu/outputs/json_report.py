"""Reports as JSON. The keys are a contract: add to them, never change them."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import msgspec

from ctxdu.compaction.verdict import Verdict
from ctxdu.model.facts import Facts
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.spend import Bill, CacheState, rounded_cost
from ctxdu.model.text import well_formed
from ctxdu.outputs.wording import LIST_PRICE, iso_time, shown_call, utc_time

if TYPE_CHECKING:
    from ctxdu.model.review import Finding, OwnPart, Review
    from ctxdu.outputs.check import Change
    from ctxdu.sessions.rows import Ranking, SessionRow, Sessions

SCHEMA = 1
_FINDING_KEYS = (
    "id", "kind", "code", "place", "message", "tokens", "remedy", "breaks_cap", "settings",
    "saving",
)  # fmt: skip


def fields_of(record: object, *names: str) -> dict[str, Any]:
    """Each under its own name, so that renaming one fails instead of changing a key."""
    return {name: getattr(record, name) for name in names}


def report_data(result: Fit, verdict: Verdict | None = None) -> dict[str, Any]:
    context = result.context
    data: dict[str, Any] = {
        "schema": SCHEMA,
        "kind": context.kind,
        "source": context.name,
        "tokenizer": context.tokenizer.name,
        "verbosity": result.verbosity.value if result.verbosity else None,
        **fields_of(result, "budget", "used", "requested", "fitted", "shortfall"),
        "warnings": list(result.warnings),
        "unsized": list(context.unsized),
        "components": [_component(component) for component in result.components],
    }
    if transcript := context.facts.transcript:
        data["transcript"] = {
            **fields_of(transcript, "client", "model", "reported", "window", "window_source"),
            "until_compaction": max(0, (context.budget or 0) - result.used),
            "compactions": transcript.compactions,
            "at": context.facts.timeline.at if context.facts.timeline else None,
            "subagents": [link._asdict() for link in transcript.subagents],
        }
    if bill := context.facts.bill:
        data["spend"] = _spend(bill)
        data["cache"] = _cache(bill.cache)
    if verdict:
        data["verdict"] = _verdict(verdict)
    if context.facts.trace:
        data["trace"] = _trace(context.facts)
    if assignment := context.facts.assignment:
        data["task"] = {"id": assignment.task} | fields_of(assignment, "role", "work_folder")
    if review := context.facts.review:
        data |= _review(result, review)
    return data


def _review(result: Fit, review: "Review") -> dict[str, Any]:
    basis = "counted" if result.context.tokenizer.exact else "estimated"
    later = [
        {"id": i.id, "label": i.label, "tokens": i.size, "basis": basis, "note": i.note}
        for i in result.context.on_demand
    ]
    return {
        "project": {
            "client": review.client,
            "rules": review.rules,
            "assumed": asdict(review.assumed) if review.assumed else None,
            "transcripts_examined": review.transcripts_examined,
            "listing": [asdict(skill) for skill in review.listing],
        },
        "findings": [_finding(one) for one in review.causes],
        "on_demand": later,
        "first_prompt": _first_prompt(result, review.own_part) if review.own_part else None,
    }


def _finding(finding: "Finding") -> dict[str, Any]:
    return fields_of(finding, *_FINDING_KEYS) | {
        "parts": [_finding(part) for part in finding.parts]
    }


def _first_prompt(result: Fit, own: "OwnPart") -> dict[str, Any]:
    return {
        "tokens": result.used + own.tokens,
        "own": own.tokens,
        "basis": "estimated",
        "source": own.source,
        "origin": own.origin,
        "items": [{"id": item.id, "label": item.label, "tokens": item.size} for item in own.items],
    }


def _component(component: FittedComponent) -> dict[str, Any]:
    data = fields_of(component, "name", "budget", "used", "requested", "fitted")
    return data | {"items": [_item(row) for row in component.items]}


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


def _advice(verdict: Verdict) -> dict[str, Any]:
    """Where a trim is best, `action` is for a program that cannot make one."""
    is_trim = verdict.way == "trim"
    action = "compact" if is_trim else verdict.way
    return {"action": action, "trim": is_trim, "reason": verdict.reason}


def _verdict(verdict: Verdict) -> dict[str, Any]:
    figures = "size_after_compaction", "size_after_handoff", "calls_left", "payback_calls"
    why = {"cause": verdict.cause, "urgent": verdict.is_urgent}
    return _advice(verdict) | why | fields_of(verdict, *figures)


def _spend(bill: Bill) -> dict[str, Any] | None:
    if bill.spend is None:
        return None
    breaks = [found._asdict() | {"cost": rounded_cost(found.cost)} for found in bill.breaks]
    return bill.spend.as_json() | {"cost_basis": LIST_PRICE, "cache_breaks": breaks}


def _cache(cache: CacheState | None) -> dict[str, Any] | None:
    if cache is None:
        return None
    until = utc_time(cache.expires_at)
    return {
        "lifetime": cache.lifetime,
        "expires_at": until.isoformat(timespec="seconds") if until else None,
        "warm_cost": rounded_cost(cache.warm_cost),
        "expired_cost": rounded_cost(cache.expired_cost),
    }


def _trace(facts: Facts) -> dict[str, Any]:
    calls = [
        {"call": number}
        | call._asdict()
        | {
            "cuts": [cut._asdict() for cut in call.cuts],
            "cache_break": call.cache_break._asdict() if call.cache_break else None,
        }
        for number, call in enumerate(facts.trace, start=1)
    ]
    return {"at": shown_call(facts), "calls": calls}


def growth_data(total: "Change") -> dict[str, Any]:
    components = [
        _change_data(component) | {"items": [_change_data(item) for item in component.parts]}
        for component in total.parts
    ]
    return _change_data(total) | {"components": components}


def _change_data(change: "Change") -> dict[str, Any]:
    return fields_of(change, "name", "before", "after") | {"change": change.difference}


def sessions_json(sessions: "Sessions", ranking: "Ranking | None" = None) -> str:
    """Indented by msgspec: the standard library's indenting would be a tenth of a warm run."""
    data = {
        "schema": SCHEMA,
        "kind": "sessions",
        "sessions": [_row_data(row) for row in sessions.rows],
        "spend": sessions.spend.as_json(),
    }
    if ranking is not None:
        data["ranking"] = [
            expense._asdict() | {"cost": rounded_cost(expense.cost)} for expense in ranking.expenses
        ]
    compact = json.dumps(data, ensure_ascii=False)
    return msgspec.json.format(well_formed(compact), indent=2) + "\n"


def _row_data(row: "SessionRow") -> dict[str, Any]:
    verdict = None if row.is_finished_subagent else row.verdict
    return {
        "path": row.link.path,
        "session": row.link.session,
        **fields_of(row, "client", "cwd", "title", "model"),
        "last_active": iso_time(row.last_active),
        "working": row.is_working,
        **fields_of(row, "reported", "window", "compacts_at", "until_compaction"),
        "verdict": _advice(verdict) if verdict else None,
        "cache_warm_until": iso_time(row.warm_until),
        "spend": row.spend.as_json() if row.spend else None,
        "error": row.error,
        "subagents": [_row_data(subagent) for subagent in row.subagents],
    }

"""What the sessions screen says of a row, and of the whole table."""

from collections.abc import Sequence

from ctxdu.model.amounts import counted, thousands
from ctxdu.model.sessions import IN_USE_SECONDS, SessionRow
from ctxdu.outputs import sessions as output
from ctxdu_tui.ui.advice import Advice


def duration(seconds: float) -> str:
    """The screen does not count seconds, so that it can rest."""
    return "<1m" if seconds < 60 else output.duration(seconds)


def tokens_in_brief(tokens: int) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M")):
        if tokens >= size:
            return f"{tokens / size:.1f}{unit}"
    return thousands(tokens)


def is_current(row: SessionRow, now: float) -> bool:
    return row.is_working or now - row.last_active < IN_USE_SECONDS


def needs_room(row: SessionRow, now: float) -> bool:
    if row.verdict is None or row.is_finished_subagent:
        return False
    return is_current(row, now) and row.verdict.action != "continue"


def needs_handoff(row: SessionRow | None) -> bool:
    return bool(row and row.verdict and row.verdict.action == "handoff")


def advice_on_sessions(
    rows: Sequence[SessionRow], selected: SessionRow | None, now: float
) -> Advice:
    working = sum(row.is_working for row in rows)
    standing = f"{counted(len(rows), 'session')}, {working or 'none'} working."
    crowded = [row for row in rows if needs_room(row, now)]
    if crowded:
        is_urgent = any(row.verdict and row.verdict.is_urgent for row in crowded)
        return Advice(
            headline=counted(len(crowded), "needs room", "need room"),
            tone="bad" if is_urgent else "warning",
            reason=f"{standing} {_offer_for(selected)}",
        )
    reason = f"{standing} `Tab` shows what cost most."
    if working:
        return Advice(headline="Carry on", tone="good", reason=reason)
    return Advice(headline="All quiet", tone="neutral", reason=reason)


def _offer_for(selected: SessionRow | None) -> str:
    if selected and selected.is_finished_subagent:
        return "This subagent has finished."
    if needs_handoff(selected):
        return "`b` copies this one's handoff."
    return "`c` compacts the selected one."

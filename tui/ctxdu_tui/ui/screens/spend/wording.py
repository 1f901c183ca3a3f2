"""The words of the spend screen: the total, the rows' names, the changes and the keys."""

import time
from collections.abc import Sequence
from datetime import date

from rich.text import Text

from ctxdu.model.amounts import counted
from ctxdu.model.facts import Link
from ctxdu.model.spend import dollars
from ctxdu.outputs.sessions import row_price
from ctxdu.outputs.wording import CAUSES, cost_words, local_time
from ctxdu.sessions.advice import AdvisedChange
from ctxdu.sessions.breakdown import Breakdown, Row
from ctxdu.sessions.quota import QuotaWindow
from ctxdu_tui.cells import clipped, clipped_path
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.advice import Advice
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.screens.sessions.feed import SessionFeed
from ctxdu_tui.ui.screens.sessions.wording import duration, on_an_empty_table

LEGEND = [
    ("Cost", "At list price, which is not a subscription's bill."),
    ("A cause", "Is paid for by every call that sends it again."),
    ("Cache breaks", "The extra paid when the cache no longer held the history."),
    ("Before", "In the period of the same length before this one."),
    ("Subagents", "Their part of the cost, and the low part of the bar."),
    ("~  +", "An estimate; some calls have no price."),
]
_BREAKS = {str(cause): words for cause, words in CAUSES.items()}


def total_for(feed: SessionFeed) -> Advice:
    breakdown = feed.breakdown
    if breakdown is None:
        return Advice("Adding up", "neutral", "Reading each session's calls…")
    if not breakdown.spend.calls:
        return on_an_empty_table(feed)
    period = "in all" if feed.since == "all" else f"in the {feed.period}"
    theirs = f", {dollars(breakdown.subagents)} of it by subagents" if breakdown.subagents else ""
    reason = f"{period}{theirs}."
    if breakdown.before:
        before = cost_words(breakdown.before) if breakdown.before.calls else "no calls"
        reason += f" Previous {feed.since}: {before}."
    return Advice(cost_words(breakdown.spend), "neutral", reason)


def omissions(breakdown: Breakdown) -> list[str]:
    """In one line, since this screen has no list of warnings."""
    phrases = []
    if unpriced := breakdown.spend.unpriced_calls:
        phrases.append(f"The figures with a + leave out {counted(unpriced, 'call')} with no price")
    if breakdown.failed:
        phrases.append(f"{counted(breakdown.failed, 'transcript')} could not be read")
    return ["; ".join(phrases)] if phrases else []


def share_of(cost: float | None, total: float) -> str:
    if not (cost and total):
        return ""
    return f"{cost / total:.0%}" if cost >= total / 100 else "<1%"


def name_of(row: Row, *, is_day: bool = False) -> str:
    if is_day and row.name[0].isdigit():
        return f"{date.fromisoformat(row.name):%a} {row.name}"
    if row.call and row.time:
        return f"{row.name}, {_clock(row.time)}"
    return _BREAKS.get(row.name, row.name)


def place_line(
    view: str, views: Sequence[str], path: Sequence[Row], palette: Palette, width: int
) -> Text:
    """The views to choose from, or the way down to the rows that are shown."""
    if not path:
        tabs = [Text(one, "bold underline" if one == view else palette.muted) for one in views]
        return Text("   ").join([*tabs, Text.assemble(("g", f"bold {palette.accent}"), " next")])
    cost = f"  {row_price(path[-1])}"
    room = (width - len(cost)) // len(path) - len(" › ")
    *above, here = (clipped_path(safe_line(name_of(row)), room).rstrip() for row in path)
    way = "".join(f"{name} › " for name in above)
    return Text.assemble((way, palette.muted), (here, "bold"), cost)


def change_lines(breakdown: Breakdown, palette: Palette, width: int) -> list[Text]:
    if breakdown.spend.cost and not breakdown.advice:
        return [Text("ctxdu found no change that would have saved much.", palette.muted)]
    lines = []
    for number, advice in enumerate(breakdown.advice, 1):
        saving = f"  saves up to {dollars(advice.saving):>6}"
        change = clipped(safe_line(advice.change), width - len(f"{number} {saving}"))
        key = (f"{number} ", f"bold {palette.accent}")
        lines.append(Text.assemble(key, change, (saving, palette.good)))
    return lines


def explained(advice: AdvisedChange) -> str:
    saving = f"It would have saved up to {dollars(advice.saving)} in this period."
    return f"{advice.change}. {saving}\n{advice.reason}\n\nThis goes in {advice.where}:"


def _window_words(window: QuotaWindow, now: float) -> str:
    reset = "resets" if window.resets_at > now else "was reset"
    return f"{window.name}: {reset} {_clock(window.resets_at)}"


def _clock(seconds: float | None) -> str:
    moment = local_time(seconds)
    return f"{moment:%a %d %b %H:%M}" if moment else "at an unknown time"


def quota_table(breakdown: Breakdown, now: float) -> list[Row]:
    """Each window, and under it the estimates of what used it."""
    rows = []
    for window in breakdown.quota:
        if window.is_latest:
            rows.append(Row(name=_window_words(window, now), cost=window.used_percent))
            for part in window.parts:
                link = Link(part.path) if part.path else None
                rows.append(Row(name=part.title, cost=part.percent, is_estimate=True, link=link))
    return rows


def quota_lines(breakdown: Breakdown | None, is_its_view: bool, palette: Palette) -> list[Text]:
    """The fullest window that is still running."""
    if breakdown is None:
        return []
    now = time.time()
    windows = [window for window in breakdown.quota if window.is_latest]
    if is_its_view and not windows:
        hint = "No quota was noted. For Claude Code, use ctxdu's status line: ctxdu setup"
        return [Text(hint, palette.muted)]
    running = [window for window in windows if window.resets_at > now]
    if not running:
        return []
    fullest = max(running, key=lambda window: window.used_percent)
    left = duration(fullest.resets_at - now)
    words = f"Quota ({fullest.name}): {fullest.used_percent:.0f}% used, resets in {left}"
    return [Text(safe_line(words), palette.muted)]


def hints_for(selected: Row | None, changes: int, *, is_inside: bool) -> list[str]:
    hints = ["enter inspect" if selected and selected.call else "enter open"]
    if is_inside:
        hints.append("esc up")
    if changes:
        hints.append("1 copy change" if changes == 1 else f"1-{changes} copy a change")
    return [*hints, "a period", "tab sessions"]

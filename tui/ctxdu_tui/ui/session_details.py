"""The pane under the sessions table and the ranking: the selected row in full."""

from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from ctxdu.model.amounts import counted
from ctxdu.model.sessions import Expense, SessionRow
from ctxdu.model.spend import Spend
from ctxdu.outputs.sessions import fullness_words, price, price_of, spend_of
from ctxdu.outputs.spend import doubts
from ctxdu.outputs.verdict import calls_left, headline
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.session_words import duration
from ctxdu_tui.ui.widgets.bars import bar
from ctxdu_tui.ui.widgets.pane import PaneLine
from ctxdu_tui.ui.widgets.session_table import verdict_colour

_BAR_WIDTH = 30


def session_lines(
    row: SessionRow, now: float, palette: Palette, width: int
) -> Iterator[PaneLine | Text]:
    """What matters most comes first, since a small terminal shows only a few lines."""
    if row.error:
        yield PaneLine(f"✗ {row.error}", palette.bad)
    if row.is_finished_subagent:
        yield PaneLine("This subagent has finished, so there is nothing to compact.", palette.muted)
    elif row.verdict:
        yield PaneLine(headline(row.verdict), verdict_colour(row, now, palette))
    if row.reported is not None:
        yield PaneLine(f"{_size(row.reported, row.window)} · {_cache(row, now)}")
    if row.until_compaction is not None and not row.is_finished_subagent:
        yield PaneLine(_room(row))
    spend = spend_of([row])
    if spend.calls:
        yield PaneLine(_bill(row, spend))
        yield PaneLine("")
        yield from _token_bars(spend, palette)
        yield PaneLine("")
    yield PaneLine(" · ".join(filter(None, (row.cwd, row.client, row.model))), palette.muted)
    yield PaneLine(_from_home(Path(row.link.path)), palette.muted)


def _from_home(path: Path) -> str:
    if path.is_relative_to(Path.home()):
        return str("~" / path.relative_to(Path.home()))
    return str(path)


def _size(reported: int, window: int | None) -> str:
    size = f"Last call: {reported:,} tokens"
    return f"{size}, {reported * 100 // window}% of the window" if window else size


def _room(row: SessionRow) -> str:
    room = f"{fullness_words(row)} of the way to auto-compaction, {row.until_compaction:,} to go"
    calls = calls_left(row.verdict) if row.verdict else ""
    return f"{room} · {calls}" if calls else room


def _cache(row: SessionRow, now: float) -> str:
    if row.warm_until is None:
        return "cache lifetime unknown"
    if row.warm_until > now:
        return f"cache warm for {duration(row.warm_until - now)}"
    return f"cache cold for {duration(now - row.warm_until)}"


def _bill(row: SessionRow, spend: Spend) -> str:
    calls = counted(spend.calls, "call")
    if spend.cost is None:
        return f"{calls}. No list price is known for {row.model or 'its model'}."
    bill = f"{price_of(spend)} at list price for {calls}"
    if row.subagents:
        subagents = counted(len(row.subagents), "subagent")
        bill += f", of which {price_of(spend_of(row.subagents))} by {subagents}"
    if spend.unpriced_calls:
        bill += f"; {spend.unpriced_calls:,} without a price"
    return "; ".join([bill, *doubts(spend)])


def _token_bars(spend: Spend, palette: Palette) -> Iterator[Text]:
    kinds = {
        "read from the cache": spend.cache_read,
        "written to the cache": spend.cache_write,
        "uncached input": spend.input,
        "output": spend.output,
    }
    scale = max(kinds.values())
    for name, tokens in kinds.items():
        drawn = bar([("", tokens)], limit=None, scale=scale, width=_BAR_WIDTH, palette=palette)
        yield Text.assemble((f"{name:<21}", palette.muted), f"{tokens:>13,} ", drawn)


def expense_lines(expense: Expense, palette: Palette, width: int) -> Iterator[PaneLine]:
    yield PaneLine(f"To reduce it, {expense.lever}.", palette.accent)
    cost = "No list price is known."
    if expense.cost is not None:
        cost = f"About {price(expense.cost)} at list price."
    sessions = counted(expense.transcripts, "transcript")
    yield PaneLine(f"~{expense.carried:,} tokens carried in {sessions}. {cost}")

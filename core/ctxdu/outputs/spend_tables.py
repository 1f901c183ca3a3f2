"""A transcript's spend and cache breaks, as tables."""

from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit
from ctxdu.model.spend import Bill
from ctxdu.outputs.spend import CAUSES, cost_note, cost_words, dollars
from ctxdu.outputs.table import Table, TableRow, first_rows
from ctxdu.outputs.wording import figure


def spend_tables(result: Fit, top: int | None) -> list[Table]:
    bill = result.context.facts.bill
    if bill is None:
        return []
    found = [
        Table("Spend", ["Whole log"], _spend_rows(bill)),
        Table("Cache breaks", ["Paid again", "Extra cost"], first_rows(_break_rows(bill), top)),
    ]
    return [table for table in found if table.rows]


def _spend_rows(bill: Bill) -> list[TableRow]:
    spend = bill.spend
    if spend is None:
        return [TableRow("not read", [figure(None)], "--spend reads all of a long log", True)]
    if not spend.calls:
        return []
    tokens = {
        "uncached input": figure(spend.input),
        "cache reads": figure(spend.cache_read),
        "cache writes": figure(spend.cache_write),
        "output": ("~" if spend.estimated_calls else "") + figure(spend.output),
    }
    rows = [TableRow(name, [count], "", is_item=True) for name, count in tokens.items()]
    total = f"cost of {counted(spend.calls, 'call')}"
    return [*rows, TableRow(total, [cost_words(spend)], cost_note(spend))]


def _break_rows(bill: Bill) -> list[TableRow]:
    costliest_first = sorted(bill.breaks, key=lambda found: (-(found.cost or 0), -found.tokens))
    return [
        TableRow(
            name=f"call {found.call}",
            figures=[figure(found.tokens), dollars(found.cost)],
            note=CAUSES[found.cause],
            is_item=True,
        )
        for found in costliest_first
    ]

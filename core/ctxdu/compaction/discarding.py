"""What goes on the Discard list. A wrong entry here loses work, so in doubt there is none."""

from collections.abc import Iterator

from ctxdu.compaction.paths import names_a_temporary_path
from ctxdu.compaction.phrase import Phrase
from ctxdu.model import Item, Waste
from ctxdu.model.fitted import Fit, FittedItem
from ctxdu.model.text import title_of

_MOST_CUT_FOR_BUDGET = 6
_MOST_SUPERSEDED = 2
# In tokens. Chosen: a summary may quote a small file, but never a command's short output.
_LEAST_SAVING = {Waste.READ_AGAIN: 200, Waste.RUN_AGAIN: 2000, Waste.SAME_OUTPUT: 2000}


def discardable(result: Fit) -> Iterator[Phrase]:
    """What the user dropped, and then the largest cuts."""
    components = {
        row.item.id: title_of(component.name)
        for component in result.components
        for row in component.items
    }
    for row in result.cuts:
        if row.item.id in result.choices.drops and row.action == "drop":
            yield Phrase(row.item.label, components[row.item.id], is_vital=True, item=row.item.id)

    open_steps = {todo.item for todo in result.context.facts.work.todos if todo.is_open}
    spared = open_steps | result.choices.pins | result.choices.drops
    cuts = [row for row in result.cuts if row.item.id not in spared]
    superseded = [row.item for row in cuts if _is_superseded(row, result)]
    for item in superseded[:_MOST_SUPERSEDED]:
        yield Phrase(item.label, "all but the latest output of", item=item.id)
    if result.context.is_window:
        return  # That a budget would cut something says nothing of whether the agent needs it.
    cut_for_budget = [row for row in cuts if row.item.waste is None]
    for row in cut_for_budget[:_MOST_CUT_FOR_BUDGET]:
        component = components[row.item.id]
        kind = component if row.action == "drop" else f"detail of {component}"
        yield Phrase(row.item.label, kind, item=row.item.id)


def _is_superseded(row: FittedItem, result: Fit) -> bool:
    """Age alone does not count: an old result may be the specification that is being followed."""
    item = row.item
    if item.waste not in _LEAST_SAVING or row.saving < _LEAST_SAVING[item.waste]:
        return False
    is_temporary = names_a_temporary_path(item.facets.get("file", item.label))
    return not is_temporary and not _is_of_a_file_in_use(item, result)


def _is_of_a_file_in_use(item: Item, result: Fit) -> bool:
    pinned = [pin.facets["file"] for pin in result.pinned if "file" in pin.facets]
    return item.facets.get("file") in (*pinned, *result.context.facts.work.edited)

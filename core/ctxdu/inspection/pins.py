"""Pins between runs: bringing old ids up to date, and storing each change."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.io.files import is_file
from ctxdu.io.state import Store
from ctxdu.model.context import Context
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu.pruning.ids import slug

if TYPE_CHECKING:
    from ctxdu.inspection import Inspection

_MASK_IN_AN_ID = re.compile(r"-?redacted-?")
_FEWEST_TO_RECOGNISE = 6  # Characters beside the mask. With fewer, any lost pin would match.
_MAY_BE_CUT_SHORT = 70  # Characters. An id has a limit, so a mask can move where a long one ends.


class PinKeeper:
    """Keeps one source's store in step with the pins that are set on screen."""

    def __init__(self, inspection: "Inspection", context: Context) -> None:
        self.opened, self.problem = inspection.with_stored_pins(context)
        # Has the old ids, so that the first save takes them and their secrets out of the store.
        stored = inspection.store.read().pins if inspection.store else frozenset()
        old = stored - migrated(stored, context)
        new = migrated(stored, context) - stored
        self._saved = self.opened.choosing(pins=(self.opened.choices.pins - new) | old)

    def save(self, new: "Inspection") -> None:
        old, self._saved = self._saved, new
        added = new.choices.pins - old.choices.pins
        removed = old.choices.pins - new.choices.pins
        if (added or removed) and old.source == new.source and (store := new.store):
            try:
                self.problem = store.change_pins(added, removed).problem
            except CtxduError as error:
                self.problem = f"pins will not be remembered: {error}"


def inherit_pins(store: Store, original: Link) -> None:
    """A trimmed copy starts with its original's pins, wherever its client has put it."""
    if is_file(store.path):
        return
    if pins := Store(Path(original.path), original.session).read(repair=False).pins:
        with suppress(CtxduError):  # Storing is tried again, and reported, at the next change.
            store.change_pins(pins, frozenset())


def migrated(ids: frozenset[str], context: Context) -> frozenset[str]:
    """Today's ids for those that an earlier release stored or printed. A lost one stays."""
    if not ids:
        return ids
    current = {item.id for item in context.items()}
    # An id is made from its item's words, so it changed if they have come to be masked.
    masked_ids = [id for id in current if "redacted" in id]
    renamed = _renamed(context)

    def successors(old: str) -> list[str]:
        matching = [new for new in masked_ids if _is_masked_form(new, old)]
        return renamed.get(old.partition("#")[0]) or (matching if len(matching) == 1 else [old])

    return (ids & current).union(*map(successors, ids - current))


def _renamed(context: Context) -> dict[str, list[str]]:
    """The items that each former id may have meant."""
    renamed: dict[str, list[str]] = {}
    review = context.facts.review
    for item in context.items():
        component, _, name = item.id.partition("/")
        if component == "skill_index" and review:
            former = f"skill_index/{name.rpartition(':')[2]}"  # Codex's lacked its plugin's name.
        elif component == "system" and context.facts.transcript:
            former = f"instructions/{name}"  # As the prompt in Codex's GPT-6 logs was.
        elif component == "spec" and context.facts.assignment:
            # Passages with one heading were told apart only by their order among those chosen.
            former = f"spec/{slug(item.label)}"
        else:
            continue
        renamed.setdefault(former, []).append(item.id)
    return renamed


def _is_masked_form(new: str, old: str) -> bool:
    component, _, name = new.partition("/")
    start, *_, end = _MASK_IN_AN_ID.split(name)
    if max(len(new), len(old)) >= _MAY_BE_CUT_SHORT:
        end = ""
    is_recognisable = len(start + end) >= _FEWEST_TO_RECOGNISE
    return is_recognisable and old.startswith(f"{component}/{start}") and old.endswith(end)

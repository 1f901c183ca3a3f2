"""The renditions in hand while fitting, and the cuts that change them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ctxdu.fit.scale import Scale
from ctxdu.model import Choices, Context, Item, Ladder, Renditions, Step

Size = Callable[[Renditions], int]

DROPPED_BY_USER = "by your choice"
# Counts are not additive, so a partial cut can miss. Each retry counts the whole text again.
_ATTEMPTS_AT_A_PARTIAL_CUT = 6


class _PossibleCut(NamedTuple):
    item: Item
    step: Step
    changes: Renditions


class Draft:
    """Starts at the chosen verbosity, less dead weight, the user's drops and ticked remedies."""

    def __init__(self, context: Context, choices: Choices, scale: Scale) -> None:
        self.renditions: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self._scale = scale
        self._steps: dict[str, tuple[Step, ...]] = {}
        self._groups: dict[str | None, list[Item]] = defaultdict(list)
        self._pins = choices.pins
        self._apply_verbosity(context, choices)
        self.drop_spoiled()
        self.requested: Renditions = dict(self.renditions)
        self._drop_unwanted(context, choices)
        self._apply_remedies(context, choices)

    def cut(self, items: Sequence[Item], size: Size, limit: int) -> None:
        """Takes the fewest steps, in rank order, that bring `size` within `limit`."""
        if size(self.renditions) <= limit:
            return
        last = self._take_all_but_the_last(self._possible_cuts(items), size, limit)
        if last is None:
            self._remove_markers(items, size, limit)
        else:
            self._apply(self._gentlest(last, size, limit), last.step.reason)

    def drop_spoiled(self) -> None:
        if spoiled := self._scale.context.spoiled:
            for id, reason in spoiled(self.renditions).items():
                self._apply({id: ""}, reason)

    def _apply_verbosity(self, context: Context, choices: Choices) -> None:
        level = choices.level(context)
        reason = f"{level.value} verbosity" if level else ""
        for item in context.items():
            self._start(item, item.ladder_at(level, context.tokenizer.count), reason)

    def _start(self, item: Item, ladder: Ladder, reason: str) -> None:
        is_pinned = item.id in self._pins
        self.renditions[item.id] = item.text
        self._steps[item.id] = () if is_pinned else ladder.steps
        self._groups[item.group].append(item)
        would_drop_a_pin = is_pinned and not ladder.top
        if not would_drop_a_pin and self._saves(item, item.text, ladder.top):
            self._apply({item.id: ladder.top}, reason)

    def _drop_unwanted(self, context: Context, choices: Choices) -> None:
        for item in context.items():
            if item.waste:
                self._apply(self._dropping(item), item.waste.value)
            elif item.id in choices.drops:
                self._apply(self._dropping(item), DROPPED_BY_USER)

    def _apply_remedies(self, context: Context, choices: Choices) -> None:
        for finding in context.facts.findings:
            if finding.id not in choices.remedies:
                continue
            reason = f"remedy for {finding.code.replace('-', ' ')}"
            for id, passage in finding.cuts:
                self._remove_passage(id, passage, reason)

    def _remove_passage(self, id: str, passage: str, reason: str) -> None:
        is_whole_item = passage == self._scale.items[id].text
        rest = "" if is_whole_item else self.renditions[id].replace(passage, "", 1)
        if id in self._pins or rest == self.renditions[id]:
            return
        self._apply({id: rest}, reason)
        # A shortening starts from the original text, and would bring the passage back.
        self._steps[id] = tuple(step for step in self._steps[id] if not step.shorten)

    def _possible_cuts(self, items: Sequence[Item]) -> list[_PossibleCut]:
        """Every step that would save something, in the order in which they are taken."""
        steps = [(step, item) for item in items for step in self._steps[item.id]]
        steps.sort(key=lambda pair: pair[0].rank)
        current = dict(self.renditions)
        cuts = []
        for step, item in steps:
            if changes := self._changes_by(step, item, current.get(item.id, "")):
                current.update(changes)
                cuts.append(_PossibleCut(item=item, step=step, changes=changes))
        return cuts

    def _changes_by(self, step: Step, item: Item, before: str) -> Renditions:
        if not before:
            return {}
        if step.shorten is None:
            return self._dropping(item)
        if step.shortest and self._saves(item, before, step.shortest):
            return {item.id: step.shortest}
        return {}

    def _take_all_but_the_last(
        self, cuts: Sequence[_PossibleCut], size: Size, limit: int
    ) -> _PossibleCut | None:
        """Returns the first cut that reaches the limit, having taken all those before it.

        If none reaches it, all are taken. Counting is slow, so this is a binary search.
        """
        taken = 0

        def fits_after(number: int) -> bool:
            nonlocal taken
            pending = cuts[taken:number]
            trial = dict(self.renditions)
            for cut in pending:
                trial.update(cut.changes)
            if size(trial) <= limit:
                return True
            # These are not enough, so all of them are needed, and later trials start from here.
            for cut in pending:
                self._apply(cut.changes, cut.step.reason)
            taken = number
            return False

        needed = bisect_left(range(len(cuts) + 1), True, lo=1, key=fits_after)
        return cuts[needed - 1] if needed <= len(cuts) else None

    def _gentlest(self, cut: _PossibleCut, size: Size, limit: int) -> Renditions:
        """The last step needed is taken only as far as it must be."""
        if cut.step.shorten is None:
            return cut.changes
        count = self._scale.context.tokenizer.count
        text = self.renditions[cut.item.id]
        excess = size(self.renditions) - limit
        for _ in range(_ATTEMPTS_AT_A_PARTIAL_CUT):
            text = cut.step.shorten(max(0, count(text) - excess))
            excess = size({**self.renditions, cut.item.id: text}) - limit
            if text and excess <= 0:
                return {cut.item.id: text}
        return cut.changes

    def _remove_markers(self, items: Sequence[Item], size: Size, limit: int) -> None:
        """With no step left, even the notes about what was dropped must go, if that is enough."""
        dropped = {item.id for item in items if self.renditions.get(item.id) == ""}
        bare = {id: text for id, text in self.renditions.items() if id not in dropped}
        if size(bare) <= limit:
            self.renditions = bare

    def _dropping(self, item: Item) -> Renditions:
        """The changes that drop an item with its group: none, if one of them must stay."""
        together = [item] if item.group is None else self._groups[item.group]
        if any(member.protected or member.id in self._pins for member in together):
            return {}
        return {member.id: "" for member in together if self.renditions.get(member.id)}

    def _saves(self, item: Item, before: str, after: str) -> bool:
        if after == before:
            return False
        return not after or self._scale.item(item, after) < self._scale.item(item, before)

    def _apply(self, changes: Renditions, reason: str) -> None:
        self.renditions.update(changes)
        self.reasons.update(dict.fromkeys(changes, reason))

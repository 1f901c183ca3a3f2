"""The renditions in hand while fitting, and the cuts that change them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ctxdu.fit.scale import Scale
from ctxdu.model import Choices, Context, Item, Ladder, Renditions, Step

Size = Callable[[Renditions], int]

DROPPED_BY_USER = "by your choice"
_ATTEMPTS_AT_A_PARTIAL_CUT = 6


class _Cut(NamedTuple):
    item: Item
    step: Step
    changes: Renditions


class Draft:
    """Starts at the chosen verbosity, less dead weight and what the user dropped."""

    def __init__(self, context: Context, choices: Choices, scale: Scale) -> None:
        self.renditions: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self._scale = scale
        self._steps: dict[str, tuple[Step, ...]] = {}
        self._groups: dict[str | None, list[Item]] = defaultdict(list)
        self._pins = choices.pins
        level = choices.level(context)
        reason = f"{level.value} verbosity" if level else ""
        for item in context.items():
            self._start(item, item.ladder_at(level, context.tokenizer.count), reason)
        self.requested: Renditions = dict(self.renditions)
        for item in context.items():
            if item.id in choices.drops or item.waste:
                self._apply(
                    self._dropping(item), item.waste.value if item.waste else DROPPED_BY_USER
                )

        for finding in context.facts.findings:
            for id, text in finding.cuts if finding.id in choices.remedies else ():
                whole = self._scale.items[id].text
                rest = "" if text == whole else self.renditions[id].replace(text, "", 1)
                if id not in self._pins and rest != self.renditions[id]:
                    self._apply({id: rest}, f"remedy for {finding.code.replace('-', ' ')}")
                    self._steps[id] = tuple(step for step in self._steps[id] if not step.shorten)

    def _start(self, item: Item, ladder: Ladder, reason: str) -> None:
        pinned = item.id in self._pins
        self.renditions[item.id] = item.text
        self._steps[item.id] = () if pinned else ladder.steps
        self._groups[item.group].append(item)
        if (ladder.top or not pinned) and self._saves(item, item.text, ladder.top):
            self._apply({item.id: ladder.top}, reason)

    def cut(self, items: Sequence[Item], size: Size, limit: int) -> None:
        """Takes the fewest steps, in rank order, that bring `size` within `limit`."""
        if size(self.renditions) <= limit:
            return
        cuts = self._possible_cuts(items)

        taken = 0

        def fits_after(number: int) -> bool:
            """Cuts that are not enough will all be needed, so they are taken there and then."""
            nonlocal taken
            renditions = dict(self.renditions)
            for cut in cuts[taken:number]:
                renditions.update(cut.changes)
            if size(renditions) <= limit:
                return True
            self.renditions = renditions
            self.reasons |= {
                id: cut.step.reason for cut in cuts[taken:number] for id in cut.changes
            }
            taken = number
            return False

        needed = bisect_left(range(len(cuts) + 1), True, lo=1, key=fits_after)
        if needed <= len(cuts):
            last = cuts[needed - 1]
            self._apply(self._gentlest(last, size, limit), last.step.reason)
        else:
            self._remove_markers(items, size, limit)

    def _possible_cuts(self, items: Sequence[Item]) -> list[_Cut]:
        steps = [(step, item) for item in items for step in self._steps[item.id]]
        current, cuts = dict(self.renditions), []
        for step, item in sorted(steps, key=lambda pair: pair[0].rank):
            if not (before := current.get(item.id)):
                continue
            if step.shorten is None:
                changes = self._dropping(item)
            else:
                text = step.shortest
                changes = {item.id: text} if text and self._saves(item, before, text) else {}
            if changes:
                current.update(changes)
                cuts.append(_Cut(item, step, changes))
        return cuts

    def _gentlest(self, cut: _Cut, size: Size, limit: int) -> Renditions:
        """The last step needed is taken only as far as it must be."""
        if cut.step.shorten is None:
            return cut.changes
        count = self._scale.context.tokenizer.count
        text, excess = self.renditions[cut.item.id], size(self.renditions) - limit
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

"""The renditions in hand while fitting, and the cuts that change them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import tee

from ctxdu.fit.scale import Scale, Weights
from ctxdu.fit.search import CutSequence, Drop, PossibleCut, Size, doomed, fewest_cuts
from ctxdu.model.context import Choices, Context, Item, Level, Renditions, Step

DROPPED_BY_USER = "by your choice"
# Counts are not additive, so a partial cut can miss. Each retry counts the whole text again.
_ATTEMPTS_AT_A_PARTIAL_CUT = 6
_FAR_OVER = 20  # Chosen: at fewer times its limit, shortening alone is often enough.


class Start:
    """Kept with its context, so that fitting again after a pin repeats none of this work."""

    def __init__(self, context: Context, level: Level) -> None:
        self.scale = Scale(context)
        self.whole = {item.id: item.text for item in context.items()}
        self.renditions = dict(self.whole)
        self.reasons: dict[str, str] = {}
        self.groups: dict[str, list[Item]] = defaultdict(list)
        self.cuts: dict[tuple[str, int], Iterator[PossibleCut]] = {}
        """The possible cuts of a run of items, by its first id and its length."""
        self._level = level
        self._count = context.tokenizer.count
        for item in context.items():
            if item.group is not None:
                self.groups[item.group].append(item)
            if level is None:
                continue  # No ladder is made until something must be cut.
            top = item.ladder_at(level, self._count).top
            if top != item.text and (not top or self._is_smaller(item, top)):
                self.renditions[item.id] = top
                self.reasons[item.id] = f"{level.value} verbosity"
        self.whole_sizes = self.scale.sizes(self.whole)
        self.sizes = self.scale.sizes(self.renditions)
        self.whole_weights = self.scale.weigh(self.whole)

    @cached_property
    def weights(self) -> Weights:
        if self.renditions == self.whole:
            return self.whole_weights
        return self.scale.weigh(self.renditions)

    @cached_property
    def steps(self) -> list[tuple[Step, Item]]:
        """Every step of every item, in the order in which they are taken."""
        steps = [(step, item) for item in self.scale.items.values() for step in self.steps_of(item)]
        return sorted(steps, key=lambda pair: pair[0].rank)

    @cached_property
    def drops(self) -> list[tuple[Step, Item]]:
        return [(step, item) for step, item in self.steps if step.shorten is None]

    def steps_of(self, item: Item) -> tuple[Step, ...]:
        return item.ladder_at(self._level, self._count).steps

    def _is_smaller(self, item: Item, text: str) -> bool:
        return self.scale.item(item, text) < self.scale.item(item, item.text)


def start_of(context: Context, level: Level) -> Start:
    if level not in context.starts:
        context.starts[level] = Start(context, level)
    start: Start = context.starts[level]
    return start


class Draft:
    """Starts at the chosen verbosity, less dead weight, the user's drops and ticked remedies."""

    def __init__(self, context: Context, choices: Choices, start: Start) -> None:
        self.renditions = dict(start.renditions)
        self.reasons = dict(start.reasons)
        self.sizes = dict(start.sizes)
        self._start = start
        self._scale = start.scale
        self._pins = choices.pins | (choices.spared or frozenset())
        self._trims = choices.trims(context)
        self.stubbed: set[str] = set()
        """Items that were dropped, but left a stub."""
        self._remedied: set[str] = set()
        self.grown: set[str] = set()
        """Items that a client's cap had cut, and that have more room after the choices."""
        self._restore_pins()
        self.drop_spoiled()
        self.requested: Renditions = dict(self.renditions)
        self.requested_sizes = dict(self.sizes)
        self._drop_unwanted(context, choices)
        self._apply_remedies(context, choices)

    def cut(self, items: Sequence[Item], size: Size, limit: int, cause: str = "") -> None:
        """Takes the fewest steps, in rank order, that bring `size` within `limit`.

        `cause` is added to the reason of each.
        """
        excess = size(self.renditions) - limit
        if excess <= 0:
            return
        if excess > _FAR_OVER * limit:
            excess = self._drop_doomed(items, size, limit, cause) or excess
        cuts = CutSequence(self._known_cuts(items) or self._possible_cuts(items))
        if self._cut_to_fit(cuts, size, limit, excess, cause):
            return

        # With no step left, the notes about what was dropped must go, if that is enough.
        def unmarked_size(renditions: Renditions) -> int:
            return size(_without_markers(renditions, items))

        excess = unmarked_size(self.renditions) - limit
        if excess <= 0 or self._cut_to_fit(cuts, unmarked_size, limit, excess, cause):
            self.renditions = _without_markers(self.renditions, items)
        else:
            self._take(cuts, len(cuts.known), cause)

    def _cut_to_fit(
        self, cuts: CutSequence, size: Size, limit: int, excess: int, cause: str
    ) -> bool:
        """False, with nothing changed, if not even all the cuts are enough."""
        needed = fewest_cuts(cuts, self.renditions, size, limit, excess)
        if needed is None:
            return False
        last = needed - 1
        self._take(cuts, last, cause)
        step, item, changes, _ = cuts.known[last]
        self._apply(self._gentlest(step, item, size, limit) or changes, step.reason + cause)
        return True

    def drop_spoiled(self) -> None:
        context = self._scale.context
        if context.spoiled and (self._trims or not context.is_handed_off):
            for id, reason in context.spoiled(self.renditions).items():
                self._apply({id: ""}, reason)

    def _restore_pins(self) -> None:
        """Verbosity may shorten a pinned item, but not drop it. A trim leaves it whole."""
        for id in self._pins & self.renditions.keys():
            if self._trims or not self.renditions[id]:
                self.renditions[id] = self._start.whole[id]
                self.sizes[id] = self._start.whole_sizes[id]
                self.reasons.pop(id, None)

    def _drop_unwanted(self, context: Context, choices: Choices) -> None:
        for item in context.items():
            if item.id in choices.drops and (self._trims or not item.waste):
                self._drop(item, DROPPED_BY_USER)
            elif item.waste:
                self._drop(item, item.waste.value)

    def _drop(self, item: Item, reason: str) -> None:
        changes = self._dropping(item)
        if not self._trims:
            self._apply(changes, reason)
        elif changes and item.stub:
            stub = item.stub("" if reason == DROPPED_BY_USER else reason)
            if stub is None or stub == item.text:
                return
            if reason == DROPPED_BY_USER or self._scale.item(item, stub) < self.sizes[item.id]:
                self._set(item.id, stub, reason)
                self.stubbed.add(item.id)

    def _apply_remedies(self, context: Context, choices: Choices) -> None:
        reasons = {}
        ticked = []
        for finding in context.facts.findings:
            cut_ids = {id for id, _ in finding.cuts}
            is_pinned = bool(cut_ids) and cut_ids <= self._pins
            if finding.id in choices.remedies and not is_pinned:
                ticked.append(finding)
                reason = f"remedy for {finding.code.replace('-', ' ')}"
                reasons.update({id: reason for id, _ in finding.cuts})
        covered: frozenset[str] = frozenset()
        review = context.facts.review
        if review and review.revise and (ticked or choices.drops):
            revision = review.revise(frozenset(one.id for one in ticked), choices.drops)
            self._revise(revision.texts, reasons, choices)
            covered = revision.covered
        for finding in ticked:
            if finding.id not in covered:
                for id, passage in finding.cuts:
                    self._remove_passage(id, passage, reasons[id])

    def _revise(self, texts: Renditions, reasons: dict[str, str], choices: Choices) -> None:
        """Takes the texts that the client would load, once its caps are applied again."""
        for id, text in texts.items():
            if text == self._scale.items[id].text or id in choices.drops:
                continue
            self._set(id, text, reasons.get(id, "changes with your other choices"))
            self._remedied.add(id)
            if self.sizes[id] > self._start.whole_sizes[id]:
                self.grown.add(id)
                self.reasons[id] = "more text now fits the client's cap"

    def _remove_passage(self, id: str, passage: str, reason: str) -> None:
        is_whole_item = passage == self._scale.items[id].text
        rest = "" if is_whole_item else self.renditions[id].replace(passage, "", 1)
        if id in self._pins or rest == self.renditions[id]:
            return
        self._apply({id: rest}, reason)
        # A shortening starts from the original text, and would bring the passage back.
        self._remedied.add(id)

    def _drop_doomed(self, items: Sequence[Item], size: Size, limit: int, cause: str) -> int:
        """Returns the excess that is left, or 0 if it dropped nothing."""
        drops = doomed(list(self._drops(items)), self._least_size, limit)
        reasons = {id: step.reason + cause for step, changes in drops for id in changes}
        emptied = dict.fromkeys(reasons, "")
        if not drops or (excess := size(self.renditions | emptied) - limit) <= 0:
            return 0
        self.renditions.update(emptied)
        self.sizes.update(dict.fromkeys(reasons, 0))
        self.reasons.update(reasons)
        return excess

    def _drops(self, items: Sequence[Item]) -> Iterator[Drop]:
        present = self._cuttable(items)
        for step, item in self._start.drops:
            if item.id in present and (changes := self._dropping(item)):
                present.difference_update(changes)
                yield step, changes

    def _least_size(self, id: str) -> int:
        item = self._scale.items[id]
        texts = (step.shortest for step in self._start.steps_of(item))
        return min([self.sizes[id], *(self._scale.item(item, text) for text in texts if text)])

    def _cuttable(self, items: Sequence[Item]) -> set[str]:
        present = {item.id for item in items if self.renditions.get(item.id)}
        return present - self._pins - self.stubbed

    def _known_cuts(self, items: Sequence[Item]) -> Iterator[PossibleCut] | None:
        """The same as `_possible_cuts`, but remembered between fits. None if that cannot be used.

        Without groups, an untouched item's cuts do not depend on any other item, or on its pin.
        """
        start = self._start
        if start.groups or any(self.renditions.get(i.id) != start.renditions[i.id] for i in items):
            return None
        if 2 * len(self._pins) > len(items) > 1:
            return None  # Most of what would be remembered is of no use to this fit.
        key = (items[0].id, len(items)) if items else ("", 0)
        if key not in start.cuts:
            unpinned = Draft(self._scale.context, Choices(), start)
            if unpinned.renditions != start.renditions:
                return None
            start.cuts[key] = tee(unpinned._possible_cuts(items), 1)[0]
        pins = self._pins
        # A copy of a tee starts from the beginning, and shares what has been worked out.
        return (cut for cut in copy(start.cuts[key]) if cut[1].id not in pins)

    def _possible_cuts(self, items: Sequence[Item]) -> Iterator[PossibleCut]:
        """Every step that would save something, in the order in which they are taken."""
        sizes = dict(self.sizes)
        present = self._cuttable(items)
        for step, item in self._start.steps:
            id = item.id
            if id not in present:
                continue
            if step.shorten is None:
                if changes := self._dropping(item):
                    present.difference_update(changes)
                    yield step, item, changes, sum(map(sizes.__getitem__, changes))
            elif id not in self._remedied and (text := step.shortest):
                saving = sizes[id] - self._scale.item(item, text)
                if saving > 0:
                    sizes[id] -= saving
                    yield step, item, {id: text}, saving

    def _take(self, cuts: CutSequence, number: int, cause: str) -> None:
        """Takes the first cuts. Only the last one on each item leaves a trace."""
        last_steps = {id: step for step, _, changes, _ in cuts.known[:number] for id in changes}
        dropped = [id for id, step in last_steps.items() if step.shorten is None]
        self.renditions.update(dict.fromkeys(dropped, ""))
        self.sizes.update(dict.fromkeys(dropped, 0))
        for id, step in last_steps.items():
            self.reasons[id] = step.reason + cause
            if step.shorten:
                self._set(id, step.shortest, self.reasons[id])

    def _gentlest(self, step: Step, item: Item, size: Size, limit: int) -> Renditions | None:
        """The last step needed, taken only as far as it must be. None if it is needed whole."""
        if step.shorten is None:
            return None
        count = self._scale.context.tokenizer.count
        text = self.renditions[item.id]
        excess = size(self.renditions) - limit
        for _ in range(_ATTEMPTS_AT_A_PARTIAL_CUT):
            text = step.shorten(max(0, count(text) - excess))
            excess = size({**self.renditions, item.id: text}) - limit
            if text and excess <= 0:
                return {item.id: text}
        return None

    def _dropping(self, item: Item) -> Renditions:
        """The changes that drop an item with its group: none, if one of them must stay."""
        if item.group is None:
            is_droppable = not item.protected and item.id not in self._pins
            return {item.id: ""} if is_droppable and self.renditions.get(item.id) else {}
        together = self._start.groups[item.group]
        if any(member.protected or member.id in self._pins for member in together):
            return {}
        return {member.id: "" for member in together if self.renditions.get(member.id)}

    def _apply(self, changes: Renditions, reason: str) -> None:
        for id, text in changes.items():
            self._set(id, text, reason)

    def _set(self, id: str, text: str, reason: str) -> None:
        self.renditions[id] = text
        self.reasons[id] = reason
        self.sizes[id] = self._scale.item(self._scale.items[id], text) if text else 0


def _without_markers(renditions: Renditions, items: Sequence[Item]) -> dict[str, str]:
    dropped = {item.id for item in items if renditions.get(item.id) == ""}
    return {id: text for id, text in renditions.items() if id not in dropped}

"""Places cuts in a log whose entries share their ids, and checks the copy by reading it back."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ctxdu.clients.copying import Replacement, Resizing, Trimming
from ctxdu.clients.events import Compaction, Entry, Thread, UnsupportedError, entries_in


class Cuts:
    """The replacements by their place: a key, and how many entries before have that key too."""

    def __init__(self, trimming: Trimming, key_of: Callable[[Entry], Hashable]) -> None:
        by_entry = {one.entry: one for one in trimming.replacements}
        self._by_key: dict[Hashable, list[Replacement | None]] = {}
        for entry in _present_entries(trimming.thread):
            self._by_key.setdefault(key_of(entry), []).append(by_entry.get(entry))
        self._seen: Counter[Hashable] = Counter()

    def begin_message(self) -> None:
        self._seen.clear()

    def next_for(self, *key: Hashable) -> Replacement | None:
        """Ask once for each entry of the message, in order. None if it stays as it is."""
        cuts, position = self._by_key.get(key, []), self._seen[key]
        self._seen[key] += 1
        return cuts[position] if position < len(cuts) else None


def _present_entries(thread: Thread) -> list[Entry]:
    starts = [index for index, event in enumerate(thread.events) if isinstance(event, Compaction)]
    return entries_in(thread.events[max(starts, default=0) :])


class UsageCut(NamedTuple):
    prompt: int = 0
    output: int = 0
    reasoning: int = 0
    """The part of `output` that is thinking."""


def usage_cuts(trimming: Trimming) -> defaultdict[str, UsageCut]:
    """By a call's id. A call that was made since the preview was sent all that is cut."""
    replaced = {one.entry for one in trimming.replacements}
    whole = max((one.from_prompt + one.from_output for one in trimming.resizings), default=0)
    cuts = {call.id: UsageCut() for call in trimming.thread.paid_calls}
    for one in trimming.resizings:
        reasoning = _from_reasoning(one, replaced)
        cuts[one.call.id] = UsageCut(one.from_prompt, one.from_output, reasoning)
    return defaultdict(lambda: UsageCut(prompt=whole), cuts)


def _from_reasoning(resizing: Resizing, replaced: set[Entry]) -> int:
    call = resizing.call
    kinds = {entry.kind for entry in call.response if entry in replaced}
    reasoning = call.reasoning or 0
    if kinds and "thinking" not in kinds:
        visible = (call.output or 0) - reasoning
        return min(reasoning, max(0, resizing.from_output - visible))
    return min(reasoning, resizing.from_output)


def require_as_previewed(trimming: Trimming, copy: Thread) -> None:
    """Every cut must have been made, and nothing else changed. The log may have grown."""
    held = Counter((entry.id, entry.kind, entry.text) for entry in _present_entries(copy))
    for entry, text in _expected(trimming):
        held[entry.id, entry.kind, text] -= 1
        if held[entry.id, entry.kind, text] < 0:
            raise UnsupportedError(
                f"a copy would not hold the {entry.kind} {entry.id} as previewed: "
                "the log has changed, or holds it in a form that ctxdu cannot cut"
            )


def _expected(trimming: Trimming) -> Iterator[tuple[Entry, str]]:
    by_entry = {one.entry: one for one in trimming.replacements}
    for entry in _present_entries(trimming.thread):
        cut = by_entry.get(entry)
        if cut is None:
            yield entry, entry.text
        elif entry.tool and cut.arguments is not None:
            yield entry, replace(entry.tool, arguments=dict(cut.arguments)).text
        elif cut.text:
            yield entry, cut.text

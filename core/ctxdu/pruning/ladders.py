"""How each result, call and message gets shorter, in message lists and transcripts alike."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ctxdu.io.numbers import laid_out_json
from ctxdu.io.parsing import json_in
from ctxdu.io.values import table
from ctxdu.model.context import Count, Ladder, Level, Rank, Step
from ctxdu.model.text import ELLIPSIS
from ctxdu.pruning.data import shorten_json
from ctxdu.pruning.documents import shorten_markdown
from ctxdu.pruning.output import shorten_output, standout_lines, without_routine
from ctxdu.pruning.prose import shorten_middle
from ctxdu.pruning.results import text_at
from ctxdu.pruning.stubs import is_stub, stub, what_it_held
from ctxdu.pruning.superseded import Record, Tool
from ctxdu.pruning.worth import COMPANION_GIST, LASTING_GIST, Appraisal, Worth, appraise

# Tuned with `make replay`: a stub has room for a few names, and for more if the text was long.
_STUB = 40
_TOKENS_FOR_EACH_MORE = 40
_LARGEST_STUB = 160
LAST_WORDS = 24
_WORTH_OF_LINE_NUMBERS = 0.2
"""Against the text beside them."""
# Chosen: one message may fill this much of the room before it gives way to the others.
_MOST_FOR_THE_NEWEST = 0.75
_MOST_FOR_A_REQUEST = 0.25
_ROOM_IF_UNKNOWN = 2000
# Falling caps, so that the results of parallel calls give way evenly.
_CAPS_FOR_THE_NEWEST = (8000, 4000, 2000, 1000, 500, 250, 150, 100, 60, LAST_WORDS)
# Chosen: with less room than this, a few stray lines say less than a list of names.
_LEAST_ROOM_FOR_LINES = 60
_ROOM_FOR_NAMES = 40
# Chosen: shorter arguments are paths, patterns and commands, which say what the call was.
_LONG_ARGUMENT = 200
_LINE_NUMBER = re.compile(r"^ *(\d+)(?:→|\t|: |\| )", re.M)
_LEAST_NUMBERED_LINES = 10
_MOST_ROWS_ASKED_FOR = 3
_REPLACED_TEXT_KEYS = ("old_string", "oldString", "old_str", "old_text", "oldText")


@dataclass(frozen=True)
class RecordLadder:
    """Each rank begins with a `Worth`."""

    record: Record
    appraisal: Appraisal
    drop: Step | None
    """Shared by the records that go together."""
    room: int

    def at(self, level: Level, count: Count) -> Ladder:
        record = self.record
        drop = (self.drop,) if self.drop else ()
        if not record.can_shorten:
            return Ladder(record.text, drop)
        is_capped = level and record.kind == "result"
        top = text_at(record.text, level, count) if is_capped else record.text
        return Ladder(top, (*self._harmless_steps(count), *self._steps(count), *drop))

    def _harmless_steps(self, count: Count) -> Iterator[Step]:
        record, text, waste = self.record, self.record.text, self.appraisal.waste
        per_token = self.appraisal.per_token
        if waste and record.kind == "result":
            yield Step(
                (Worth.SUPERSEDED, 0), waste.value, lambda _: self._stub(0, count, waste.value)
            )
        elif waste:
            yield Step((Worth.SUPERSEDED, 0), waste.value, lambda _: _call_within(text, 0, count))
        elif record.kind == "call" and record.age:
            reason = "text that the edit replaced"
            yield Step((Worth.ROUTINE,), reason, lambda _: _without_replaced_text(text))
        elif record.kind == "result" and not record.is_about_a_file:
            # The agent has not read the newest result yet, so that loses its routine lines last.
            rank: Rank = (Worth.ROUTINE,) if record.age else (Worth.ORDINARY, per_token)
            reason = "routine lines, such as passing tests"
            yield Step(rank, reason, lambda _: without_routine(text))
        elif record.kind == "result" and record.age:
            rank = (Worth.ORDINARY, per_token * _WORTH_OF_LINE_NUMBERS)
            yield Step(rank, "line numbers", lambda _: without_line_numbers(text))

    def _steps(self, count: Count) -> Iterator[Step]:
        record, appraisal = self.record, self.appraisal
        size = count(record.text)
        first: Rank = (Worth.ORDINARY, appraisal.per_token)

        def down_to(least: float) -> Callable[[int], str]:
            return lambda room: self._within(max(room, int(least)), count)

        if record.age == 0:
            yield Step(
                first, "the newest, but too large", down_to(self.room * _MOST_FOR_THE_NEWEST)
            )
            for least in _CAPS_FOR_THE_NEWEST:
                # The largest gives way first, and the user's words last.
                rank = (Worth.NEWEST, record.kind == "request", -least, -size)
                yield Step(rank, "the newest, but no room", down_to(least))
            if record.kind == "result":
                yield Step((Worth.ESSENTIAL, -size), "no room left", down_to(0))
            return
        if record.protected and record.kind == "request":
            yield Step(first, "a very long request", down_to(self.room * _MOST_FOR_A_REQUEST))
            yield Step((Worth.NEWEST, 0.5), "a long request", down_to(4 * LASTING_GIST))
        elif record.kind in ("request", "reply"):
            reason = "a long older message; its main points stay"
            yield Step(first, reason, down_to(LASTING_GIST))
            if appraisal.worth <= Worth.ORDINARY:
                later = (Worth.ORDINARY, max(appraisal.per_token, appraisal.of_its_turn), 2)
                yield Step(later, reason, down_to(COMPANION_GIST))
        elif appraisal.worth > Worth.IN_USE:
            yield Step(first, "an older result; the lines that matter stay", down_to(LASTING_GIST))
        else:
            if appraisal.worth is Worth.IN_USE:
                first = (Worth.IN_USE, -record.age)
            reason = "an older result that can be fetched again"
            if record.kind == "call":
                reason = "long arguments of an older call"
            yield Step(first, reason, lambda room: self._towards_a_stub(size, room, count))
        if record.protected:
            yield Step((Worth.ESSENTIAL, -size), "no room left", down_to(LAST_WORDS))

    def _within(self, room: int, count: Count) -> str:
        record, text = self.record, self.record.text
        if count(text) <= room:
            return text
        if record.kind == "call":
            return _call_within(text, room, count)
        if record.kind != "result":
            return _message_within(text, room, count)
        if room < _LEAST_ROOM_FOR_LINES:
            return self._stub(room, count)
        if record.is_about_a_file:
            text = without_line_numbers(text)
        return _result_within(text, record.tool, room, count)

    def _towards_a_stub(self, size: int, room: int, count: Count) -> str:
        stub_size = min(_STUB + size // _TOKENS_FOR_EACH_MORE, _LARGEST_STUB)
        if self.record.kind == "result" and size > stub_size and room <= 2 * stub_size:
            return self._stub(stub_size, count)
        return self._within(max(room, stub_size), count)

    def _stub(self, room: int, count: Count, why: str = "") -> str:
        record = self.record
        if not why and record.failed:
            why = "which failed"
        elif not why and not record.is_about_a_file and standout_lines(record.text):
            why = "which reported errors"
        return _result_stub(record.text, record.tool, room, count, why)


def ladders_of(records: Sequence[Record], room: int | None) -> list[RecordLadder]:
    """One for each record. `room` is what they must fit in, where that is known."""
    appraised = list(zip(records, appraise(records, room), strict=True))
    groups = defaultdict(list)
    for record, appraisal in appraised:
        groups[record.group].append((record, appraisal))
    drops = {group: _drop(members) for group, members in groups.items()}
    room = max(room or _ROOM_IF_UNKNOWN, 4 * LASTING_GIST)
    return [RecordLadder(one, appraisal, drops[one.group], room) for one, appraisal in appraised]


def _drop(group: Sequence[tuple[Record, Appraisal]]) -> Step | None:
    """As late as the most valuable of its records needs."""
    if any(record.protected for record, _ in group):
        return None
    age = min(record.age for record, _ in group)
    worth = max(appraisal.worth for _, appraisal in group)
    older = "an older turn; a note names its files"
    if age == 0:
        return Step((Worth.ESSENTIAL, 0), "no room left")
    if worth > Worth.IN_USE:
        return Step((worth, -age), "important, but there was no room left")
    if worth is Worth.IN_USE:
        return Step((worth, -age, 1), older)
    rank = max(appraisal.of_its_turn for _, appraisal in group)
    # A turn must not go while one of its bulky records is still worth keeping whole.
    for record, appraisal in group:
        if record.size > 2 * LASTING_GIST and not appraisal.waste:
            rank = max(rank, appraisal.per_token)
    return Step((Worth.ORDINARY, rank, 1), older)


def _result_stub(text: str, tool: Tool | None, room: int, count: Count, why: str = "") -> str:
    data = json_in(text)
    if isinstance(data, dict) and list(data) == ["cut"] and isinstance(data["cut"], str):
        text = data["cut"]
    what = ", ".join(filter(None, (what_it_held(tool), why)))
    marker = stub(what, text, room, count, known=tool.text if tool else "")
    return marker if data is None else json.dumps({"cut": marker}, ensure_ascii=False)


def _result_within(text: str, tool: Tool | None, room: int, count: Count) -> str:
    """The lines that stand out, and then the names that only the other lines held."""
    if count(text) <= room:
        return text
    if is_stub(text) or room < _LEAST_ROOM_FOR_LINES:
        return _result_stub(text, tool, room, count)
    if json_in(text) is not None:
        return _json_within(text, tool, room, count) or _result_stub(text, tool, room, count)
    for_names = min(room // 3, _ROOM_FOR_NAMES)
    # In a file's text, a line with "error" in it is no more telling than any other.
    shorten = shorten_middle if tool and tool.action == "read" else shorten_output
    return _with_names(shorten(text, room - for_names, count), text, for_names, count)


def _json_within(text: str, tool: Tool | None, room: int, count: Count) -> str:
    """A row that the call asked for by name stays, wherever it is in its list."""
    kept = shorten_output(text, room, count)
    arguments = table(tool.arguments).values() if tool else ()
    spelled = (json.dumps(one, ensure_ascii=False) for one in arguments if isinstance(one, str))
    lost = [
        one for one in spelled if one not in kept and 0 < text.count(one) <= _MOST_ROWS_ASKED_FOR
    ]
    if not lost:
        return kept
    return shorten_json(_only_rows_with(lost, json_in(text)), room, count) or kept


def _only_rows_with(wanted: list[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _only_rows_with(wanted, child) for key, child in value.items()}
    if not isinstance(value, list):
        return value
    rows = [row for row in value if any(one in _compact(row) for one in wanted)]
    if len(rows) in (0, len(value)):
        return value
    return [*rows, f"{ELLIPSIS} {len(value) - len(rows):,} more"]


def without_line_numbers(text: str) -> str:
    """They take about a quarter of a file's tokens, and the first edit makes them wrong."""
    numbers = [int(number) for number in _LINE_NUMBER.findall(text)]
    if len(numbers) < _LEAST_NUMBERED_LINES:
        return text
    first, last = numbers[0], numbers[-1]
    # Numbers that do not simply count up may be data.
    if numbers != list(range(first, first + len(numbers))):
        return text
    return f"[cut: the line numbers, {first} to {last}]\n{_LINE_NUMBER.sub('', text)}"


def _message_within(text: str, room: int, count: Count) -> str:
    """Requirements are kept longest."""
    for_names = min(room // 3, _ROOM_FOR_NAMES)
    return _with_names(shorten_markdown(text, room - for_names, count), text, for_names, count)


def _with_names(kept: str, whole: str, room: int, count: Count) -> str:
    if kept == whole:
        return kept
    names = stub("the rest", whole, room - 1, count, known=kept)
    return kept if names == stub("the rest", "", 0, count) else f"{kept}\n{names}"


def _without_replaced_text(text: str) -> str:
    """An edit quotes the text that it replaces, which the file no longer holds."""
    arguments = json_in(text)
    if not isinstance(arguments, dict):
        return text
    replaced = [key for key in _REPLACED_TEXT_KEYS if _is_long(arguments.get(key), 100)]
    if not replaced:
        return text
    return _compact(arguments | dict.fromkeys(replaced, "[cut: the replaced text]"))


def _call_within(text: str, room: int, count: Count) -> str:
    """Long arguments become stubs. Short ones stay, and every key keeps its type."""
    arguments = json_in(text)
    if not isinstance(arguments, dict):
        return _message_within(text, room, count) if arguments is None else text
    long = [key for key, value in arguments.items() if _is_long(value, _LONG_ARGUMENT)]
    short = _compact({key: value for key, value in arguments.items() if key not in long})
    each = max(0, room - count(short)) // max(1, len(long))
    return _compact(
        arguments | {key: _argument(arguments[key], each, count, short) for key in long}
    )


def _argument(value: Any, room: int, count: Count, known: str) -> Any:
    if not isinstance(value, str):
        return json_in(shorten_json(value, max(room, _LEAST_ROOM_FOR_LINES), count)) or value
    if count(value) <= room:
        return value
    if room < 4 * _LEAST_ROOM_FOR_LINES:
        return stub("long text that was sent", value, room, count, known)
    # JSON's escapes make text about a fifth longer.
    kept = shorten_middle(value, (room - _ROOM_FOR_NAMES) * 4 // 5, count)
    return _with_names(kept, value, _ROOM_FOR_NAMES, count)


def _compact(value: Any) -> str:
    return laid_out_json(value, indent=None)


def _is_long(value: Any, characters: int) -> bool:
    if isinstance(value, str):
        return len(value) > characters or (is_stub(value) and ", " in value)
    return isinstance(value, dict | list) and len(_compact(value)) > characters

"""A trace as a `Context`: one of its calls, with the timeline of them all."""

from dataclasses import replace
from typing import Any, BinaryIO, Protocol

from ctxdu.io.encoding import decode_narrow
from ctxdu.io.log_lines import record_in
from ctxdu.io.secrets import known_secrets
from ctxdu.model.amounts import counted
from ctxdu.model.context import Context
from ctxdu.model.errors import InputError
from ctxdu.model.facts import CacheBreak, Moment, Timeline, TracedCall
from ctxdu.model.options import Options
from ctxdu.sources.trace import message_calls, prepared_calls
from ctxdu.sources.trace.lines import (
    VERSION,
    VERSION_KEY,
    DamagedLineError,
    RecordedCall,
    TraceBookmark,
    recorded_call,
)


class _KindOfCall(Protocol):
    def context_of(self, call: RecordedCall, name: str, options: Options) -> Context: ...

    def cause_of(self, call: RecordedCall, before: RecordedCall | None) -> str: ...
    def cache_break(self, call: RecordedCall, before: RecordedCall) -> CacheBreak | None: ...


_KINDS: dict[str, _KindOfCall] = {
    "fit_messages": message_calls,
    "prepare_orchestrator_context": prepared_calls,
    "prepare_subagent_context": prepared_calls,
}


class TraceReader:
    """One trace, which can be read again cheaply as it grows."""

    def __init__(self, name: str, *, redact: bool) -> None:
        self._name = name
        self._redact = redact
        self._start_over()

    def catch_up(self, stream: BinaryIO) -> None:
        if not self._bookmark.holds_in(stream):
            self._start_over()
        for line in self._bookmark.new_lines(stream, self._name):
            if line.strip():
                if self._redact:
                    self._secrets.learn(decode_narrow(line))
                self._take(line)

    def context(self, options: Options) -> Context:
        if self._is_newer:
            raise InputError(self._name, "this trace is from a newer ctxdu; upgrade to open it")
        calls = len(self._calls)
        if not calls:
            raise InputError(self._name, "this trace holds no whole call yet")
        number = calls if options.at is None else options.at
        if not 1 <= number <= calls:
            cause = f"there is no call {number}; it has {counted(calls, 'call')}"
            raise InputError(self._name, cause)

        known_secrets.of_this_source().include(self._secrets)
        call = self._calls[number - 1]
        context = _KINDS[call.function].context_of(call, self._name, options)
        timeline = Timeline(moments=tuple(self._moments), at=options.at, ends_now=True)
        facts = context.facts._replace(timeline=timeline, trace=tuple(self._traced))
        skipped = [f"skipped {counted(self._damaged, 'damaged line')}"] if self._damaged else []
        return replace(context, facts=facts, warnings=(*context.warnings, *skipped))

    def _start_over(self) -> None:
        self._bookmark = TraceBookmark()
        self._secrets = known_secrets.KnownSecrets()
        self._parts: dict[int, Any] = {}
        self._calls: list[RecordedCall] = []
        self._traced: list[TracedCall] = []
        self._moments: list[Moment] = []
        self._last_by_function: dict[str, RecordedCall] = {}
        self._other_lines: list[bytes] = []
        self._damaged = 0
        self._is_newer = False

    def _take(self, line: bytes) -> None:
        record = record_in(line)
        if record is None or not isinstance(record.get(VERSION_KEY), int):
            self._other_lines.append(line)
            self._damaged += 1
            return
        if record[VERSION_KEY] > VERSION:
            self._is_newer = True
            return
        if not self._calls:
            self._take_old_trace()
        try:
            self._add(recorded_call(record, self._parts))
        except DamagedLineError:
            self._damaged += 1

    def _take_old_trace(self) -> None:
        """A run that finds a version 1 trace leaves it in place, so it is the first call."""
        # It may be followed by lines that were torn.
        torn = f'{{"{VERSION_KEY}"'.encode()
        lines = [line for line in self._other_lines if not line.startswith(torn)]
        if data := record_in(b"".join(lines)):
            try:
                self._add(prepared_calls.from_old_trace(data, self._name))
            except InputError:
                return  # It was something else, and stays counted as damaged.
            self._damaged -= len(lines)

    def _add(self, call: RecordedCall) -> None:
        if call.function not in _KINDS:
            raise DamagedLineError
        kind = _KINDS[call.function]
        hide = self._secrets.hide
        cuts = (cut._replace(id=hide(cut.id), label=hide(cut.label)) for cut in call.cuts)
        call = replace(call, cuts=tuple(cuts))
        # An orchestrator and its subagents take turns, and do not share a cache.
        before = self._last_by_function.get(call.function)
        broken = kind.cache_break(call, before) if before else None
        if broken:
            broken = broken._replace(place=hide(broken.place))
            cause = f"cache broke at {broken.place}"
        else:
            cause = hide(kind.cause_of(call, before))
        self._last_by_function[call.function] = call
        self._calls.append(call)
        self._moments.append(Moment(call.tokens, cause, is_fresh_start=bool(broken)))
        self._traced.append(
            TracedCall(
                function=call.function,
                time=call.time,
                budget=call.budget,
                tokens=call.tokens,
                given_tokens=call.given_tokens,
                cuts=call.cuts,
                cache_break=broken,
            )
        )

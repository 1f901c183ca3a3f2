"""Codex logs a call's usage as a `token_count` event, as a `token_usage_record`, or as both."""

from typing import Literal

from ctxdu.clients.events import Call, Record, time_in
from ctxdu.io.values import number, table, text

Form = Literal["event", "record"]
_FAST_TIERS = ("priority", "fast")


class UsageReader:
    def __init__(self) -> None:
        self._model = ""
        self._is_fast = False
        self._last_event: object = None
        self._responses: set[str] = set()
        self._unpaired: dict[tuple[Form, int, int | None], Call] = {}

    def read_settings(self, settings: Record) -> None:
        self._model = text(settings.get("model")) or self._model
        if "service_tier" in settings:
            self._is_fast = settings["service_tier"] in _FAST_TIERS

    def read_all_settings(self, settings: Record) -> None:
        """The usual tier may go unnamed. A new model applies from the next turn's context."""
        self._is_fast = settings.get("service_tier") in _FAST_TIERS

    def call_in_event(self, info: Record, timestamp: object, thread: str) -> Call | None:
        """None for a repeat. An event has no id, but the running total tells it from others."""
        usage, total = table(info.get("last_token_usage")), table(info.get("total_token_usage"))
        call = self._call(usage, timestamp)
        if not call.prompt or (usage, total) == self._last_event:
            return None
        self._last_event = usage, total
        call.id = f"{thread}:{number(total.get('input_tokens'))}:{call.prompt}:{call.output}"
        return call

    def call_in_record(self, payload: Record, timestamp: object) -> Call | None:
        """None for a repeat."""
        call = self._call(table(payload.get("usage")), timestamp)
        call.id = text(payload.get("response_id"))
        call.model = text(payload.get("model")) or call.model
        if not call.prompt or call.id in self._responses:
            return None
        if call.id:
            self._responses.add(call.id)
        return call

    def twin_of(self, call: Call, form: Form) -> Call | None:
        """The same call, if it was already logged in the other form."""
        other: Form = "record" if form == "event" else "event"
        twin = self._unpaired.pop((other, call.prompt, call.output), None)
        if twin is None:
            self._unpaired[form, call.prompt, call.output] = call
        return twin

    def _call(self, usage: Record, timestamp: object) -> Call:
        return Call(
            prompt=number(usage.get("input_tokens")),
            output=number(usage.get("output_tokens")),
            model=self._model,
            reasoning=number(usage.get("reasoning_output_tokens")),
            time=time_in(timestamp),
            cache_read=number(usage.get("cached_input_tokens")),
            cache_write=number(usage.get("cache_write_input_tokens")),
            is_fast=self._is_fast,
        )

"""A transcript as a `Context`: the window that a running agent has now."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Event, Thread, entries_in
from ctxdu.clients.protocol import FixedPartEvidence, FixedPiece
from ctxdu.io import files
from ctxdu.model.amounts import counted
from ctxdu.model.context import Context, Renditions, Tokenizer
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Facts, Link, Timeline, Transcript, Usage
from ctxdu.model.options import Options
from ctxdu.model.work import Work
from ctxdu.sources.transcript.components import components_of, earlier_items, item_ids, label_of
from ctxdu.sources.transcript.follower import Follower
from ctxdu.sources.transcript.formats import Format, refuse_if_not_understood
from ctxdu.sources.transcript.gauge import Gauge, calibrated
from ctxdu.sources.transcript.ladders import WindowLadders
from ctxdu.sources.transcript.ledger import window_start
from ctxdu.sources.transcript.replay import keep_ledger
from ctxdu.sources.transcript.timeline import call_log, moments, until_call
from ctxdu.sources.transcript.window import (
    Limits,
    calls_since_compaction,
    limits_for_window,
    limits_of,
    reported_window,
)
from ctxdu.sources.transcript.work import phase_in, work_in

if TYPE_CHECKING:
    from ctxdu.tokens.count_cache import CountCache


@dataclass(frozen=True, kw_only=True)
class TranscriptContext(Context):
    """With what it takes to carry a fit's cuts back to the log."""

    thread: Thread = field(repr=False, compare=False)
    ladders: WindowLadders = field(repr=False, compare=False)


class LiveTranscript:
    """One transcript, which can be read again cheaply as it grows."""

    def __init__(
        self, name: str, format: Format, session: str | None, data: bytes | None = None
    ) -> None:
        self._name = name
        self.follower = Follower(Path(name), format, session, data)
        self._startup_files: dict[str, tuple[FixedPiece, ...]] = {}

    @cached_property
    def _cache(self) -> "CountCache":
        from ctxdu.tokens.count_cache import CountCache

        return CountCache(self.follower.path)

    def read(self, options: Options) -> Context:
        history = options.history or options.at is not None
        if options.quick_work and self.follower.is_quick_to_read():
            history = True
        thread = self.follower.thread(history=history, last_window_only=options.rough)
        if options.quick_work and self.follower.has_read_all:
            history = True
        refuse_if_not_understood(thread, self._name)
        client = client_named(thread.client)
        events = self._events(thread, options.at)
        # All that sizes the window comes from here, so skipping older history changes no figure.
        recent = events[window_start(events, back=2) :]
        last = next((e for e in reversed(recent) if isinstance(e, Call)), thread.last_call)
        model = last.model if last else ""
        gauge = self._gauge(recent, model or client.default_model, options)
        ledger = keep_ledger(thread, recent, gauge)
        if options.rough:
            ledger.call_all_estimates()
        else:
            self._cache.save()
        calls = [event for event in recent[window_start(recent) :] if isinstance(event, Call)]
        if thread.original:
            ledger.call_estimates(sum(call.is_inherited for call in calls))
        # A store's newest session changes, as soon as a copy is imported.
        is_in_a_store = self.follower.format.container == "store"
        ladders = WindowLadders(
            ledger,
            list(item_ids([line.entry for line in ledger.lines])),
            calls,
            model=model or client.default_model,
            log=Link(self._name, thread.session if is_in_a_store else self.follower.session),
        )
        evidence = self._fixed_part(thread, recent, options)
        components = components_of(ledger, thread, evidence, ladders)

        window, compacts_at = self._limits(thread, recent, model, options)
        used = sum(item.size or 0 for component in components for item in component.items)
        reported = last if options.at else thread.last_call
        transcript = Transcript(
            client=client.name,
            client_title=client.title,
            compact_command=client.compact_command,
            compact_takes_text=client.compact_takes_text,
            model=model or None,
            reported=reported.prompt if reported else None,
            window=window.tokens,
            window_source=window.source,
            compactions=len(thread.compactions),
            subagents=_subagents(thread),
            calls_since_compaction=calls_since_compaction(recent),
            phase=phase_in(recent),
        )
        timeline = Timeline(moments=tuple(moments(thread.events)) if history else (), at=options.at)
        has_work = history or options.quick_work
        work = self._work_so_far(thread, events) if has_work else Work()
        usage = Usage(used=used, total=window.tokens, remaining=max(0, window.tokens - used))
        return TranscriptContext(
            thread=thread,
            ladders=ladders,
            spoiled=ladders.spoiled,
            kind="transcript",
            name=self._name,
            components=components,
            tokenizer=gauge.tokenizer,
            assemble=_assemble,
            frame=lambda renditions: 0,
            budget=compacts_at,
            is_window=True,
            can_be_trimmed=True,
            original=thread.original,
            is_handed_off=True,
            facts=Facts(
                transcript=transcript,
                timeline=timeline,
                calls=call_log(thread, options.at, is_whole=self.follower.has_read_all),
                usage=usage,
                title=thread.title,
                folder=thread.folder,
                branch=work.branch if has_work else thread.branch,
                work=work,
            ),
            earlier=partial(earlier_items, events, thread),
            warnings=_warnings(thread),
        )

    def _work_so_far(self, thread: Thread, events: list[Event]) -> Work:
        if self.follower.has_read_all:
            return work_in(thread, events)
        # The user's messages may be older than the windows that were read.
        events = [*self.follower.skipped_requests(), *events]
        return work_in(replace(thread, events=events), events)

    def _fixed_part(
        self, thread: Thread, recent: list[Event], options: Options
    ) -> FixedPartEvidence:
        client = client_named(thread.client)
        evidence = client.fixed_part(thread.snapshot, entries_in([*thread.opening, *recent]))
        if options.rough or not options.user or not evidence.hides_startup_files:
            return evidence
        folder = Path(thread.folder)
        if not (folder.is_absolute() and files.is_folder(folder)):
            return evidence
        # Read once: a running agent keeps the files as they were at its start.
        if thread.folder not in self._startup_files:
            from ctxdu.sources.transcript.startup_files import startup_pieces

            self._startup_files[thread.folder] = startup_pieces(client, folder)
        return evidence._replace(pieces=evidence.pieces + self._startup_files[thread.folder])

    def _limits(self, thread: Thread, recent: list[Event], model: str, options: Options) -> Limits:
        if options.window:
            return limits_for_window(options.window, thread, model)
        return limits_of(thread, recent, model, reported_window(self.follower.path))

    def _events(self, thread: Thread, at: int | None) -> list[Event]:
        if at is None:
            return thread.events
        calls = sum(isinstance(event, Call) for event in thread.events)
        if not 1 <= at <= calls:
            raise InputError(self._name, f"there is no call {at}; it has {counted(calls, 'call')}")
        return until_call(thread.events, at)

    def _gauge(self, recent: list[Event], model: str, options: Options) -> Gauge:
        count = _count_directly if options.rough else self._cache.count
        return calibrated(recent, model, count, options.tokenizer, rough=options.rough)


def _count_directly(tokenizer: Tokenizer, text: str) -> int:
    return tokenizer.count(text)


def _assemble(renditions: Renditions) -> str:
    return "".join(f"{text}\n\n" for text in renditions.values() if text)


def _subagents(thread: Thread) -> tuple[Link, ...]:
    # The call that started it comes first, and names it best.
    titles = {e.agent: label_of(e) for e in reversed(entries_in(thread.events)) if e.agent}
    return tuple(
        link._replace(title=link.title or titles.get(name, f"Subagent {name}"))
        for name, link in thread.subagents.items()
    )


def _warnings(thread: Thread) -> tuple[str, ...]:
    unknown = thread.unknown
    parts = [counted(thread.damaged, "damaged line")] if thread.damaged else []
    if unknown:
        kinds = ", ".join(sorted(unknown)[:6])
        parts.append(f"{counted(sum(unknown.values()), 'record')} of unknown type ({kinds})")
    skipped = [f"skipped {' and '.join(parts)}"] if parts else []
    return (*thread.warnings, *skipped)

"""Loads and fits off the screen's thread, and publishes each result as a snapshot."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from ctxdu.inspection import Inspection
from ctxdu.inspection.masks import with_masked_rows
from ctxdu.inspection.pins import PinKeeper
from ctxdu.inspection.snapshots import Previewer, Snapshot, is_unwritten
from ctxdu.inspection.watch import Watcher
from ctxdu.io import files
from ctxdu.model.context import Context
from ctxdu.model.errors import CtxduError

_SLOW_LOAD_SECONDS = 0.25  # Chosen: a longer wait for new figures is noticed.
_LONGEST_WAIT_TO_BE_DRAWN = 0.3


class LiveInspection:
    """An inspection that is fitted again whenever its choices or its files change.

    Only the latest request is worked on, so keys never queue behind one another.
    """

    def __init__(
        self,
        inspection: Inspection,
        context: Context,
        *,
        publish: Callable[[Snapshot], object],
        crash: Callable[[Exception], object],
    ) -> None:
        self._pins = PinKeeper(inspection, context)
        self.inspection = self._pins.opened
        self.context = context
        self._publish = publish
        self._crash = crash
        self._history: list[Inspection] = []
        self._snapshot: Snapshot | None = None
        self._error = ""
        self._previews_trim = False
        self._needs_load = True
        self._needs_fit = True
        self._working = False
        self._closed = False
        self._changed = threading.Condition()
        self._saving = threading.Lock()
        self._drawn = threading.Event()
        self._previewer = Previewer()
        self._was_slow_to_load: Inspection | None = None
        self._watcher = Watcher(self.reload)

    def start(self) -> None:
        threading.Thread(target=self._run, name="ctxdu-fit", daemon=True).start()
        self._watcher.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._drawn.set()
            self._changed.notify_all()
        self._save_pins()
        self._watcher.stop()

    @property
    def is_busy(self) -> bool:
        return self._needs_fit or self._working

    def change(self, inspection: Inspection, *, undoable: bool = True) -> None:
        if inspection != self.inspection:
            if undoable:
                self._history.append(self.inspection)
            self._switch(inspection)

    def open(self, inspection: Inspection) -> None:
        """Moves to another source, unless it will not load. Not for the screen's thread."""
        self.settled()
        inspection, self.context = inspection.preload()
        self._history.clear()
        pins = PinKeeper(inspection, self.context)
        with self._saving:
            self._pins = pins
            self._switch(pins.opened)

    def toggle_trim_preview(self) -> None:
        """A trim takes a second fit, so it is worked out only while it is looked at."""
        self._previews_trim = not self._previews_trim
        if self.context.facts.transcript:
            self._switch(self.inspection)

    def note_drawn(self) -> None:
        """The screen says that it has drawn the last snapshot."""
        self._drawn.set()

    def undo(self) -> bool:
        if not self._history:
            return False
        self._switch(replace(self.inspection, choices=self._history.pop().choices))
        return True

    def reload(self) -> None:
        with self._changed:
            self._needs_load = True
            self._needs_fit = True
            self._changed.notify_all()

    def settled(self) -> Snapshot | None:
        """Waits for the fit of the latest choices. Not for the screen's thread."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or not self.is_busy)
            return self._snapshot

    def _switch(self, new: Inspection) -> None:
        with self._changed:
            old = self.inspection
            self.inspection = new
            if new.source != old.source or new.options != old.options:
                self._needs_load = True
            self._needs_fit = True
            self._changed.notify_all()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._needs_fit or self._closed)
                if self._closed:
                    return
                inspection = self.inspection
                needs_load = self._needs_load
                self._working = True
                self._needs_load = False
                self._needs_fit = False
            try:
                snapshot = self._work_out(inspection, needs_load=needs_load)
            except Exception as error:  # noqa: BLE001 - handed to the app, which restores the terminal
                self._crash(error)
                return
            with self._changed:
                self._snapshot = snapshot
                self._working = False
                self._publish(snapshot)
                self._changed.notify_all()

    def _work_out(self, inspection: Inspection, *, needs_load: bool) -> Snapshot:
        if self._snapshot is None and self.context.facts.transcript:
            # The provider's figures need no tokenizer, so they are shown first.
            self._show_first(self._snapshot_of(inspection, self.context))
        elif needs_load and (preview := self._preview(inspection)):
            self._show_first(self._snapshot_of(inspection, preview))
        self._save_pins()
        if needs_load:
            started = time.monotonic()
            self._load(inspection)
            is_slow = time.monotonic() - started > _SLOW_LOAD_SECONDS
            self._was_slow_to_load = inspection if is_slow else None
        return self._snapshot_of(inspection, self.context)

    def _preview(self, inspection: Inspection) -> Context | None:
        slow = self._was_slow_to_load
        if slow is None or (slow.source, slow.options) != (inspection.source, inspection.options):
            return None
        return self._previewer.latest(inspection, self.context)

    def _show_first(self, snapshot: Snapshot) -> None:
        """Python runs one thread at a time, so loading at once would hold up the drawing."""
        self._drawn.clear()
        self._publish(snapshot)
        self._drawn.wait(_LONGEST_WAIT_TO_BE_DRAWN)

    def _snapshot_of(self, inspection: Inspection, context: Context) -> Snapshot:
        result = inspection.fit(context)
        shows_trim = context.facts.transcript and (self._previews_trim or result.has_pruning)
        trim = inspection.trimmed(result) if shows_trim else None
        shown, verdict = with_masked_rows(result), inspection.verdict(result)
        return Snapshot(
            inspection, shown, verdict, self._error, self._pins.problem, shown_trim=trim
        )

    def _save_pins(self) -> None:
        with self._saving:
            self._pins.save(self.inspection)

    def _load(self, inspection: Inspection) -> None:
        with files.recording() as stamps:
            try:
                self.context = inspection.load()
                self._error = ""
            except CtxduError as error:
                is_waiting = self.context.is_awaited and is_unwritten(inspection)
                self._error = "" if is_waiting else str(error)
        self._watcher.follow(stamps)

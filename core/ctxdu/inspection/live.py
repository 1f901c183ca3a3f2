"""Loads and fits off the screen's thread, and publishes each result as a snapshot."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from ctxdu.fit import fit
from ctxdu.inspection import Inspection
from ctxdu.inspection.watch import Watcher
from ctxdu.io import files
from ctxdu.model import Context
from ctxdu.model.errors import CtxduError
from ctxdu.model.fitted import Fit


@dataclass(frozen=True)
class Snapshot:
    inspection: Inspection
    fit: Fit
    error: str = ""
    """Why the source no longer loads. The fit is then of the last context that did."""
    store_problem: str = ""

    @property
    def warnings(self) -> list[str]:
        return [*self.fit.warnings, *filter(None, [self.store_problem])]


class Session:
    """Only the latest request is worked on, so keys never queue behind one another."""

    def __init__(
        self,
        inspection: Inspection,
        context: Context,
        publish: Callable[[Snapshot], object],
        crash: Callable[[Exception], object],
    ) -> None:
        self.inspection, self._problem = inspection.with_stored_pins()
        self._saved = self.inspection
        self.context = context
        self._publish, self._crash = publish, crash
        self._history: list[Inspection] = []
        self._snapshot: Snapshot | None = None
        self._error = ""
        self._needs_load = self._needs_fit = True
        self._working = self._closed = False
        self._changed = threading.Condition()
        self._watcher = Watcher(self.reload)

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()
        self._watcher.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._save_pins()
        self._watcher.stop()

    @property
    def is_busy(self) -> bool:
        return self._needs_fit or self._working

    def change(self, inspection: Inspection, *, undoable: bool = True) -> None:
        if inspection != self.inspection:
            self._history += [self.inspection] if undoable else []
            self._switch(inspection)

    def open(self, inspection: Inspection) -> None:
        """Moves to another source, unless it will not load. Not for the screen's thread."""
        self.settled()
        inspection, self.context = inspection.preload()
        self._history.clear()
        inspection, self._problem = inspection.with_stored_pins()
        self._saved = inspection
        self._switch(inspection)

    def undo(self) -> bool:
        if not self._history:
            return False
        self._switch(replace(self.inspection, choices=self._history.pop().choices))
        return True

    def reload(self) -> None:
        with self._changed:
            self._needs_load = self._needs_fit = True
            self._changed.notify_all()

    def settled(self) -> Snapshot | None:
        """Waits for the fit of the latest choices. Not for the screen's thread."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or not self.is_busy)
            return self._snapshot

    def _switch(self, new: Inspection) -> None:
        with self._changed:
            old, self.inspection = self.inspection, new
            self._needs_load |= (new.source, new.options) != (old.source, old.options)
            self._needs_fit = True
            self._changed.notify_all()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._needs_fit or self._closed)
                if self._closed:
                    return
                inspection, needs_load = self.inspection, self._needs_load
                self._working, self._needs_load, self._needs_fit = True, False, False
            try:
                if self._snapshot is None and self.context.facts.transcript:
                    # The provider's figures need no tokenizer, so they are shown first.
                    self._publish(Snapshot(inspection, fit(self.context, inspection.choices)))
                self._save_pins()
                if needs_load:
                    self._load(inspection)
                result = fit(self.context, inspection.choices)
                snapshot = Snapshot(inspection, result, self._error, self._problem)
            except Exception as error:  # noqa: BLE001 - handed to the app, which restores the terminal
                self._crash(error)
                return
            with self._changed:
                self._snapshot, self._working = snapshot, False
                self._publish(snapshot)
                self._changed.notify_all()

    def _save_pins(self) -> None:
        with self._changed:
            old, new = self._saved, self.inspection
            self._saved = new
        before, after = old.choices.pins, new.choices.pins
        if before != after and old.source == new.source and (store := new.store):
            try:
                self._problem = store.change_pins(after - before, before - after).problem
            except CtxduError as error:
                self._problem = f"pins will not be remembered: {error}"

    def _load(self, inspection: Inspection) -> None:
        with files.recording() as stamps:
            try:
                self.context, self._error = inspection.load(), ""
            except CtxduError as error:
                self._error = str(error)
        self._watcher.follow(stamps)

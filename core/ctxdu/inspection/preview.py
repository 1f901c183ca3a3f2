"""The newest figures of a long transcript, to show while all its history is worked out again."""

from dataclasses import replace

from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.model import Context
from ctxdu.model.errors import CtxduError
from ctxdu.sources import Source


class Previewer:
    def __init__(self) -> None:
        # A source of its own, so that it keeps a reader that skips the older windows.
        self._source: Source | None = None

    def latest(self, inspection: Inspection, last: Context) -> Context | None:
        """The window as it is now, with the work, the timeline and the spend of `last`.

        None where that would be no quicker, or the old facts would be wrong.
        """
        before = last.facts.transcript
        path = inspection.source.path
        if before is None or not before.compactions or path is None or inspection.options.at:
            return None
        if self._source != inspection.source:
            self._source = Source(inspection.source.name)
        quick = replace(inspection.with_options(history=False), source=self._source)
        try:
            with files.recording():
                now = quick.load()
        except CtxduError:
            return None  # The whole load will say why.
        if now.facts.transcript is None or now.facts.transcript.compactions != before.compactions:
            return None
        old = last.facts
        bill = (
            old.bill._replace(cache=now.facts.bill.cache) if old.bill and now.facts.bill else None
        )
        facts = now.facts._replace(
            work=old.work, branch=old.branch, timeline=old.timeline, bill=bill
        )
        return replace(now, facts=facts)

"""What a screen shows at one moment, even while its source is slow to load or not yet written."""

import os
from dataclasses import dataclass, replace

from ctxdu.compaction.verdict import Verdict
from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.model.context import Context
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.fitted import Fit
from ctxdu.sources import Source
from ctxdu.tokens import tokenizer_named


@dataclass(frozen=True)
class Snapshot:
    inspection: Inspection
    fit: Fit
    verdict: Verdict | None = None
    error: str = ""
    """Why the source no longer loads. The fit is then of the last context that did."""
    store_problem: str = ""
    shown_trim: Fit | None = None
    """Of a transcript, once the user has asked for a cut or for the preview."""

    @property
    def shown(self) -> Fit:
        """What the table and the bars are of."""
        return self.shown_trim or self.fit

    def trim(self) -> Fit:
        """What a trim of this transcript would keep."""
        return self.shown_trim or self.inspection.trimmed(self.fit)

    @property
    def place(self) -> object:
        """Differs when it is of something else, and not just of a later state."""
        options = self.inspection.options
        name = self.inspection.source.name
        return name, options.session, options.task, self.fit.context.is_awaited

    def follows_a_compaction(self, earlier: "Snapshot") -> bool:
        """Whether the agent has compacted since that snapshot."""
        now, then = self.fit.context.facts, earlier.fit.context.facts
        # A first, rough look has no timeline, and has not counted the earlier compactions.
        is_comparable = self.place == earlier.place and then.timeline and then.timeline.moments
        if not (is_comparable and now.transcript and then.transcript):
            return False
        return now.transcript.compactions > then.transcript.compactions

    @property
    def warnings(self) -> list[str]:
        return [*self.shown.warnings, *filter(None, [self.store_problem])]


class Previewer:
    """The newest figures of a long transcript, to show while its history is worked out again."""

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


def preload_or_wait(inspection: Inspection) -> tuple[Inspection, Context]:
    """As `Inspection.preload`, but a trace that is not written yet gives an empty context."""
    try:
        return inspection.preload()
    except InputError:
        choices = inspection.choices
        # Names can be checked only against a source that exists.
        has_names = choices.pins or choices.drops or choices.remedies
        if has_names or inspection.options.asks_for_task or not is_unwritten(inspection):
            raise
    empty = Context(
        kind="file",
        name=inspection.source.name,
        components=(),
        tokenizer=tokenizer_named("chars"),
        assemble=lambda renditions: "",
        is_awaited=True,
    )
    return inspection.with_options(history=True), empty


def is_unwritten(inspection: Inspection) -> bool:
    """Missing, or made but still empty."""
    path = inspection.source.path
    if path is None:
        return False
    if not os.path.lexists(path):
        return True
    return files.is_file(path) and path.stat().st_size == 0

"""A source as it was at an earlier commit, beside how it is now."""

from dataclasses import dataclass, replace

from ctxdu.inspection import Inspection
from ctxdu.io import files, git
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.fitted import Fit
from ctxdu.sources import Source


@dataclass(frozen=True)
class Comparison:
    now: Fit
    before: Fit | None = None
    """None if the source was not there, or did not load."""
    problem: str = ""
    """Why it did not load."""


def compare_with_commit(inspection: Inspection, ref: str) -> Comparison:
    """Both sides are read for the same client and counted alike, without the user's own files."""
    if (path := inspection.source.path) is None:
        raise CtxduError("--against needs a file or folder")
    inspection = inspection.with_options(user=False)
    now = inspection.fit(inspection.load())
    review = now.context.facts.review
    alike = inspection.with_options(
        tokenizer=now.context.tokenizer, client=review.client if review else None
    )
    with git.as_of(path, ref) as copy:
        if files.stamp(copy) is None:
            return Comparison(now)
        earlier = replace(alike, source=Source(str(copy)))
        try:
            return Comparison(now, before=earlier.fit(earlier.load()))
        except InputError as error:
            return Comparison(now, problem=error.cause)

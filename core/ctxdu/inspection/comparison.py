"""What `check` compares: each client of a project, or a source beside how it was at a commit."""

import os
from dataclasses import replace
from pathlib import Path

from ctxdu.inspection import Inspection
from ctxdu.io import files, git
from ctxdu.io.files import working_folder
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.fitted import Fit
from ctxdu.model.options import EVERY_CLIENT
from ctxdu.sources import Source


def for_each_client(inspection: Inspection) -> list[Inspection]:
    """One for each client that has a review, if all were asked for. Otherwise just itself."""
    if inspection.options.client != EVERY_CLIENT:
        return [inspection]
    review = inspection.with_options(client=None).load().facts.review
    if review is None:
        raise InputError(inspection.source.name, f"--client {EVERY_CLIENT} is only for a project")
    return [inspection.with_options(client=client) for client in review.reviewable_clients]


def workspace_of(inspection: Inspection) -> Path:
    """The folder from which GitHub takes the paths of annotations: the repository's root."""
    nearest = files.up_to_repository((inspection.source.path or Path()).resolve())[-1]
    if files.stamp(nearest / ".git"):
        return nearest
    return Path(os.environ.get("GITHUB_WORKSPACE") or working_folder() or nearest).resolve()


def compare_with_commit(inspection: Inspection, ref: str) -> tuple[Fit | None, Fit, str]:
    """The fit then, if it was there and loaded; the fit now; and why it did not load.

    Both sides are read for the same client and counted alike, without the user's own files.
    """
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
            return None, now, ""
        earlier = replace(alike, source=Source(str(copy)))
        try:
            return earlier.fit(earlier.load()), now, ""
        except InputError as error:
            return None, now, error.cause

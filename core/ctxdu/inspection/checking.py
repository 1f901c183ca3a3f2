"""What `check` needs besides a fit."""

import os
from pathlib import Path

from ctxdu.inspection import Inspection
from ctxdu.inspection.catalog import EVERY_CLIENT
from ctxdu.io import files
from ctxdu.io.folders import working_folder
from ctxdu.model.errors import InputError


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

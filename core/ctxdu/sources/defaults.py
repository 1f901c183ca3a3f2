"""What to inspect when nothing is named."""

from dataclasses import replace
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.folders import require_reachable
from ctxdu.model.options import Options
from ctxdu.sources import Source
from ctxdu.sources.settings import context_file_in
from ctxdu.sources.transcript.discovery import transcripts_of


def default_source(folder: Path, options: Options) -> tuple[Source, Options]:
    """Its context file, else its or its repository's newest transcript, else the folder."""
    require_reachable(folder)
    if options.client is None and (path := context_file_in(folder)):
        return Source(str(path)), options
    places = files.up_to_repository(folder.resolve())
    for found in (found for place in places for found in transcripts_of(place, options.client)):
        if not found.is_subagent:
            session = options.session or found.link.session
            return Source(found.link.path), replace(options, session=session)
    return Source(str(folder)), options

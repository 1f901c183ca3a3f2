"""What to inspect when nothing is named."""

from dataclasses import replace
from pathlib import Path

from ctxdu.sources import Options, Source
from ctxdu.sources.settings import context_file_in
from ctxdu.sources.transcripts.discovery import transcripts_of


def default_source(folder: Path, options: Options) -> tuple[Source, Options]:
    """The folder's context file, else its newest transcript, else the folder."""
    if options.client is None and (path := context_file_in(folder)):
        return Source(str(path)), options
    for found in transcripts_of(folder, options.client):
        if not found.is_subagent:
            session = options.session or found.link.session
            return Source(found.link.path), replace(options, session=session)
    return Source(str(folder)), options

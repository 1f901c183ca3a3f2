"""Recognises a transcript, and keeps its reader for the next time that it is loaded."""

import contextlib
import io
import json
import re
from dataclasses import replace

from ctxdu.io import files
from ctxdu.io.files import MEGABYTE
from ctxdu.io.log_lines import opened_log
from ctxdu.model.context import Context
from ctxdu.model.errors import InputError
from ctxdu.model.text import well_formed
from ctxdu.sources.offer import Offer
from ctxdu.sources.transcript.formats import client_of, format_of, refuse_by_records

_RECORDS_TO_TRY = 50
_JSON_START = re.compile(r"\s*(\[\s*)?\{")


def open_offer(offer: Offer) -> Context | None:
    if offer.is_folder:
        return None
    if context := _open_log(offer):
        return context
    data = _data_in(offer)
    refuse_by_records(data[:_RECORDS_TO_TRY] if isinstance(data, list) else [data], offer.name)
    if lines := _as_lines(data):
        return _open_log(replace(offer, given_text=lines, memory={}))
    return None


def _open_log(offer: Offer) -> Context | None:
    data = None if offer.given_text is None else well_formed(offer.given_text).encode()
    with opened_log(offer.path, MEGABYTE) if data is None else io.BytesIO(data) as stream:
        format = format_of(stream, offer.name)
    if format is None:
        if offer.memory:
            raise InputError(offer.name, "it no longer holds a transcript")
        return None

    # Every file passes through here, so the reader is imported only for a transcript.
    from ctxdu.sources.transcript.live import LiveTranscript

    key = (format, offer.options.session)
    if key not in offer.memory:
        offer.memory[key] = LiveTranscript(offer.name, format, offer.options.session, data)
    transcript: LiveTranscript = offer.memory[key]
    # What is copied from a window is masked as it is made, so its secrets need not be learned.
    with files.filtering(str):
        return transcript.read(offer.options)


def _data_in(offer: Offer) -> object:
    """Whatever its suffix promises. A later source reports text that breaks the promise."""
    with contextlib.suppress(InputError):
        if offer.data is not None:
            return offer.data
    if _JSON_START.match(offer.text):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(offer.text)
    return None


def _as_lines(data: object) -> str | None:
    """A transcript that another tool saved again: as one array, or with its keys reordered."""
    if client_of(data):
        return json.dumps(data)
    if isinstance(data, list) and any(map(client_of, data[:_RECORDS_TO_TRY])):
        return "\n".join(map(json.dumps, data))
    return None

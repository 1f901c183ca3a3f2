"""Recognises a trace, which has one line for each call of the Python API."""

import io
import re
from contextlib import AbstractContextManager
from typing import BinaryIO

from ctxdu.io.files import MAX_FILE_BYTES
from ctxdu.io.log_lines import opened_log
from ctxdu.model.context import Context
from ctxdu.model.text import well_formed
from ctxdu.sources.offer import Offer
from ctxdu.sources.trace.lines import VERSION_KEY

_HEAD_BYTES = 4096  # Room for a first line that was torn before its first key ended.
_LINE_START = re.compile(rb'^\{ ?"%b"' % VERSION_KEY.encode(), re.M)
_SORTED_START = re.compile(rb'\{ ?"budget": ?\d+, ?"content":')  # As `jq -S` leaves a line.
_OLD_TRACE_START = re.compile(rb'\{\s*"version":\s*1\b')


def open_offer(offer: Offer) -> Context | None:
    key = ("trace", offer.options.redact)
    if offer.is_folder or not _is_trace(offer):
        offer.memory.pop(key, None)
        return None

    # Every source passes through here, so the reader is imported only for a trace.
    from ctxdu.sources.trace.reader import TraceReader

    if key not in offer.memory:
        offer.memory[key] = TraceReader(offer.name, redact=offer.options.redact)
    reader: TraceReader = offer.memory[key]
    with _opened(offer) as stream:
        reader.catch_up(stream)
    return reader.context(offer.options)


def _is_trace(offer: Offer) -> bool:
    """An old trace that nothing was added to is left to the source for context files."""
    head = _start_of(offer, _HEAD_BYTES)
    if _SORTED_START.match(head):
        return b'"%b":' % VERSION_KEY.encode() in _start_of(offer, MAX_FILE_BYTES)
    if _OLD_TRACE_START.match(head):
        head = _start_of(offer, MAX_FILE_BYTES)
    return head.startswith(b"{") and _LINE_START.search(head) is not None


def _start_of(offer: Offer, size: int) -> bytes:
    with _opened(offer, size) as stream:
        return stream.read(size).removeprefix("\ufeff".encode()).lstrip()


def _opened(offer: Offer, most: int | None = None) -> AbstractContextManager[BinaryIO]:
    if offer.given_text is None:
        return opened_log(offer.path, most)
    return io.BytesIO(well_formed(offer.given_text[:most]).encode())

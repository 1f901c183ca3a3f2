"""Bytes as text, however they were saved."""

import codecs
import re

from ctxdu.io.unmarked import unmarked_wide_encoding
from ctxdu.model.errors import InputError

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f]")


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 encoding that these first bytes are in, if any."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    return unmarked_wide_encoding(head)


def decode(data: bytes, name: object) -> str:
    """Text with plain newlines, however it was saved."""
    encoding = wide_encoding(data)
    text = data.decode(encoding, "replace") if encoding else decode_narrow(data)
    sample = text[:8192]
    if "\0" in sample or len(_CONTROLS.findall(sample)) > max(8, len(sample) // 20):
        raise InputError(name, "this is a binary file, not text")
    return plain_newlines(text.removeprefix("\ufeff"))


def decode_narrow(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # Valid multi-byte sequences almost never occur by chance, so any means damaged UTF-8.
        if not data.decode("utf-8", "ignore").isascii():
            return data.decode("utf-8", "replace")
        return data.decode("cp1252", "replace")


def plain_newlines(text: str) -> str:
    # A lone CR in a file that has LFs is a progress bar redrawing, not a line end.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")

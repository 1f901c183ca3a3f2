"""Bytes as text, however they were saved."""

import re

from ctxdu.model.errors import InputError

_SAMPLE = 8192
_CONTROLS = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_SOUND_BYTES_TO_A_DAMAGED_ONE = 4  # Chosen: text in other encodings seldom has even one.


def decode(data: bytes, name: object) -> str:
    """A file's text, with plain newlines."""
    is_utf8 = b"\0" not in data[:_SAMPLE] and _is_utf8(data)
    encoding = "utf-8" if is_utf8 else _detected(data)
    text = data.decode(encoding or "utf-8", "replace")
    sample = text[:_SAMPLE]
    if not encoding or "\0" in sample or len(_CONTROLS.findall(sample)) > max(8, len(sample) // 20):
        raise InputError(name, "this is a binary file, not text")
    return plain_newlines(text.removeprefix("\ufeff"))


def decode_narrow(line: bytes) -> str:
    """A line of a log, which is never in UTF-16 or UTF-32, and never refused."""
    try:
        return line.decode()
    except UnicodeDecodeError:
        # A record that is still being written may end within a character.
        is_utf8 = not line.rstrip().endswith(b"}") or _is_utf8(line)
        return line.decode("utf-8" if is_utf8 else _detected(line) or "utf-8", "replace")


def _is_utf8(data: bytes) -> bool:
    """Even with a few damaged bytes, for which chardet would garble all the rest."""
    if data.isascii():
        return True
    sound = data.decode("utf-8", "ignore")
    damaged = len(data) - len(sound.encode())
    beyond_ascii = len(data) - damaged - len(sound.encode("ascii", "ignore"))
    return beyond_ascii >= damaged * _SOUND_BYTES_TO_A_DAMAGED_ONE


def _detected(data: bytes) -> str | None:
    """None if it is not text."""
    import chardet  # With its models it takes 0.1 s, which UTF-8 never pays.

    return chardet.detect(
        data.replace(b"\x1b", b" "),  # It takes colour codes for a sign of a binary file.
        max_bytes=len(data),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
    )["encoding"]


def plain_newlines(text: str) -> str:
    # A lone CR in a file that has LFs is a progress bar redrawing, not a line end.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")

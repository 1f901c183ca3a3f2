"""Spares a huge text the search for each telltale that it cannot hold."""

from functools import lru_cache

from ctxdu.model.text import HUGE, sample_of

_ZEROED = bytes.maketrans(b"123456789abcdef,", b"0" * 15 + b"\n")


def may_hold(text: str, telltale: str) -> bool:
    """False only if it is not there, in any case of ASCII letters."""
    if len(text) <= HUGE:
        return True
    shapes = _shapes_of(text)
    return shapes is None or all(shape in shapes for shape in _shapes(telltale))


@lru_cache(2)  # A text, and the same in lower case.
def _shapes_of(text: str) -> bytes | None:
    """None if it repeats itself too little for them to be quicker to search."""
    sample = sample_of(text)
    if 2 * sum(map(len, _shapes(sample))) > len(sample):
        return None
    return b"\n".join(_shapes(text))


def _shapes(text: str) -> set[bytes]:
    """Its lines and fields, with numbers and ids zeroed. A log or a table has few that differ."""
    return set(text.encode("utf-8", "replace").lower().translate(_ZEROED).split(b"\n"))

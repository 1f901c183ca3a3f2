"""Turns a missing framework into the command that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        remedy = f"pip install 'ctxdu[{extra}]'"
        raise ImportError(f"This adapter needs the {extra} extra: {remedy} ({error})") from error

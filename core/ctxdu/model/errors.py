"""Errors whose message is one line, fit to show as it is."""

from collections.abc import Iterable


class CtxduError(Exception):
    """The base of every error that ctxdu raises on purpose."""


class InputError(CtxduError):
    """Input that cannot be used. Names the file, the place in it and the cause."""

    def __init__(self, source: object, cause: str, line: int | None = None) -> None:
        self.source = str(source)
        self.cause = cause
        self.line = line
        place = self.source if line is None else f"{self.source}:{line}"
        super().__init__(f"{place}: {cause}")


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest ones, or else the choices."""
    from difflib import get_close_matches

    names = list(known)
    longer = [name for name in names if len(word) > 4 and name.startswith(word[:-1])]
    if nearest := list(dict.fromkeys([*get_close_matches(word, names, n=3), *longer]))[:3]:
        return f"did you mean {' or '.join(map(repr, nearest))}?"
    if not names:
        return "there are none"
    return f"expected one of {', '.join(names[:12])}{', …' if len(names) > 12 else ''}"

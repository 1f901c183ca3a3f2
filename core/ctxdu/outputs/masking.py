"""The one door for text that leaves the program: shown, printed, copied or saved.

Whatever cuts or escapes text passes it through first as well, since half a secret is hard to know.
"""

from ctxdu.io.secrets import masked, masked_excerpt

# One switch for the process, not a context variable: the screen copies from other threads.
_is_on = True


def set_masking(*, on: bool) -> None:
    global _is_on
    _is_on = on


def outgoing(text: str) -> str:
    """With secrets masked, unless the user turned that off."""
    return masked(text) if _is_on else text


def outgoing_excerpt(excerpt: str, whole: str) -> str:
    """The same, for what is left of `whole` after a cut."""
    return masked_excerpt(excerpt, whole) if _is_on else excerpt

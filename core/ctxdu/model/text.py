"""Small rules about text that every layer follows."""

import re

_SURROGATES = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Text that can be encoded: each lone surrogate becomes U+FFFD, as tokenizers read it."""
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def title_of(component: str) -> str:
    """A component's name as people read it."""
    return component.replace("_", " ")

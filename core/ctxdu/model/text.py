"""Small rules about text that every layer follows."""

import re

ELLIPSIS = "…"
HUGE = 2_000_000  # Characters. Up to here, a text is counted and rated whole in a second or two.
_STRETCHES, _STRETCH = 32, 2000  # A sample has so many, of so many characters.
_SURROGATES = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Text that can be encoded: each lone surrogate becomes U+FFFD, as tokenizers read it."""
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def title_of(component: str) -> str:
    """A component's name as people read it."""
    return component.replace("_", " ")


def one_line(text: str, width: int) -> str:
    """A label of at most `width` characters."""
    line = " ".join(text.lstrip()[: width * 8].split())
    if len(line) <= width:
        return line
    space = line.rfind(" ", width * 2 // 3, width)
    return line[: space if space > 0 else width - 1].rstrip(" ,;:") + ELLIPSIS


def normal_key(key: object) -> str:
    """A key as ctxdu spells it, so that `Skill-Index` and `skill_index` are the same."""
    return re.sub(r"[\s-]+", "_", str(key).strip().lower())


def sample_of(text: str) -> str:
    """Stretches from all over a huge text."""
    starts = range(0, len(text), len(text) // _STRETCHES + 1)
    return "".join(text[start : start + _STRETCH] for start in starts)

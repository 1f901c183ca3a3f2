"""Assembles components into a Markdown text with a heading for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ctxdu.model import Component, Item, Renditions
from ctxdu.shorten.text import GAP, open_fence


def no_marker(dropped: Sequence[Item]) -> str:
    return ""


@dataclass(frozen=True)
class Part:
    heading: str
    component: Component
    marker: Callable[[Sequence[Item]], str] = lambda dropped: GAP
    """The line that stands for the dropped items."""
    marker_first: bool = False

    def render(self, renditions: Renditions) -> str:
        items = self.component.items
        texts = [renditions.get(item.id) for item in items]
        kept = list(filter(None, texts))
        dropped = [
            item for item, text in zip(items, texts, strict=True) if text == "" and item.text
        ]
        if dropped and (marker := self.marker(dropped)):
            kept.insert(0 if self.marker_first else len(kept), marker)
        if not kept:
            return ""
        body = "".join(map(_as_lines, kept)).rstrip("\n")
        return f"{self.heading}\n{body}\n" if self.heading else f"{body}\n"


@lru_cache(1 << 16)  # Fitting assembles the same items many times over.
def _as_lines(text: str) -> str:
    lines = text if text.endswith("\n") else text + "\n"
    # One item's unclosed fence must not swallow the items after it.
    return f"{lines}{fence}\n" if (fence := open_fence(text)) else lines


def assemble_parts(parts: Sequence[Part], renditions: Renditions) -> str:
    return "\n".join(text for part in parts if (text := part.render(renditions)))

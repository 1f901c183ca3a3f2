"""Assembles components into a Markdown text with a heading for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ctxdu.model.context import Component, Item, Renditions
from ctxdu.pruning.output import without_routine
from ctxdu.pruning.prose import GAP
from ctxdu.pruning.stubs import names_within
from ctxdu.text.markdown import open_fence
from ctxdu.text.names import is_file_name, names_in

# Chosen so that the names of what was cut never crowd out what is kept.
_MOST_FOR_NAMES = 160  # Characters.
_SHARE_FOR_NAMES = 12
_ITEMS_SEARCHED = 40
_NAMES_AN_ITEM = 3


def no_marker(dropped: Sequence[Item]) -> str:
    return ""


@dataclass(frozen=True)
class Part:
    heading: str
    component: Component
    marker: Callable[[Sequence[Item]], str] = lambda dropped: GAP
    """The line that stands for the dropped items."""
    marker_first: bool = False
    names_what_is_cut: bool = False

    def render(self, renditions: Renditions) -> str:
        items = self.component.items
        texts = [renditions.get(item.id) for item in items]
        kept = list(filter(None, texts))
        dropped = [
            item for item, text in zip(items, texts, strict=True) if text == "" and item.text
        ]
        if dropped and (marker := self.marker(dropped)):
            if self.names_what_is_cut and marker == GAP:
                marker = sections_cut(dropped, "".join(kept))
            elif self.names_what_is_cut:
                marker = with_names(marker, dropped, "".join(kept))
            kept.insert(0 if self.marker_first else len(kept), marker)
        if not kept:
            return ""
        body = "".join(map(_as_lines, kept)).rstrip("\n")
        return f"{self.heading}\n{body}\n" if self.heading else f"{body}\n"


def with_names(marker: str, dropped: Sequence[Item], kept: str) -> str:
    """Adds the files that went with these items. The less text is kept, the fewer it lists."""
    room = min(_MOST_FOR_NAMES, len(kept) // _SHARE_FOR_NAMES)
    latest = reversed(dropped[-_ITEMS_SEARCHED:])
    names = [name for item in latest for name in _telling_names(item.text)]
    names.sort(key=is_file_name, reverse=True)
    listed = names_within(names, room, len, known=kept)
    return f"{marker[:-1]}. They named: {', '.join(listed)}{marker[-1]}" if listed else marker


@lru_cache(4096)
def _telling_names(text: str) -> tuple[str, ...]:
    return names_in(without_routine(text))[:_NAMES_AN_ITEM]


def sections_cut(dropped: Sequence[Item], kept: str) -> str:
    """Stands for sections that were dropped, by their headings as far as there is room."""
    room = min(_MOST_FOR_NAMES, len(kept) // _SHARE_FOR_NAMES)
    headed = (item.label for item in dropped[:_ITEMS_SEARCHED] if item.text.startswith("#"))
    titles = names_within(headed, room, len)
    if not titles:
        return GAP
    more = f" and {len(dropped) - len(titles):,} more" if len(dropped) > len(titles) else ""
    return with_names(f"[cut: {', '.join(titles)}{more}]", dropped, kept)


@lru_cache(1 << 16)  # Fitting assembles the same items many times over.
def _as_lines(text: str) -> str:
    lines = text if text.endswith("\n") else text + "\n"
    # One item's unclosed fence must not swallow the items after it.
    return f"{lines}{fence}\n" if (fence := open_fence(text)) else lines


def assemble_parts(parts: Sequence[Part], renditions: Renditions) -> str:
    return "\n".join(text for part in parts if (text := part.render(renditions)))

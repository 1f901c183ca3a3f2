"""Text measured in terminal cells, where some characters take two."""

import re

from rich.cells import cell_len, set_cell_size

# The first folder that is left of a path which ends in a file's name.
_FIRST_FOLDER = re.compile(r"(?<!\S)(?:…?/|\w:\\)?[^\s/\\…:]+[/\\](?=\S*\.\w)")
_LONGEST_LABEL = 400
_FEWEST_FOR_WORDS = 10  # Cells. Enough to tell what was done to the file.


def clipped(text: str, width: int) -> str:
    """Exactly `width` cells."""
    if cell_len(text) > width > 0:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, max(0, width))


def clipped_label(text: str, width: int) -> str:
    """Exactly `width` cells. The paths in it lose their folders before it loses its end."""
    text, was_cut = text[:_LONGEST_LABEL], 1
    while was_cut and cell_len(text) > width:
        text, was_cut = _FIRST_FOLDER.subn("…/", text, count=1)
    words, cut, name = text.partition("…/")
    room = width - cell_len(cut + name)
    if cut and " " not in name and _FEWEST_FOR_WORDS <= room < cell_len(words):
        return set_cell_size(words, room) + cut + name
    return clipped(text, width)


def clipped_path(text: str, width: int) -> str:
    """Exactly `width` cells. A long path loses folders from its middle, and its file name last."""
    first, *rest = text.replace("\\", "/").split("/")
    if cell_len(text) <= width or not rest:
        return clipped(text, width)
    shorter = [f"{first}/…/{'/'.join(rest[start:])}" for start in range(1, len(rest))]
    shorter.append(f"…/{rest[-1]}")
    return clipped(next((one for one in shorter if cell_len(one) <= width), rest[-1]), width)

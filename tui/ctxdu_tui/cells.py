"""Text measured in terminal cells, where some characters take two."""

from rich.cells import cell_len, set_cell_size


def clipped(text: str, width: int) -> str:
    """Exactly `width` cells."""
    if cell_len(text) > width > 0:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, max(0, width))

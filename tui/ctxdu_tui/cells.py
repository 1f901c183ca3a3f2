"""Text measured in terminal cells, where some characters take two."""

from rich.cells import cell_len, set_cell_size


def clipped(text: str, width: int) -> str:
    """Exactly `width` cells."""
    if cell_len(text) > width > 0:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, max(0, width))


def clipped_path(text: str, width: int) -> str:
    """Exactly `width` cells. A long path loses folders from its middle, and its file name last."""
    first, *rest = text.replace("\\", "/").split("/")
    if cell_len(text) <= width or not rest:
        return clipped(text, width)
    shorter = [f"{first}/…/{'/'.join(rest[start:])}" for start in range(1, len(rest))]
    shorter.append(f"…/{rest[-1]}")
    return clipped(next((one for one in shorter if cell_len(one) <= width), rest[-1]), width)

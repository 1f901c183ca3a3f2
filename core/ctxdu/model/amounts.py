"""Whole-number arithmetic whose parts add up."""

from collections.abc import Sequence


def apportion(total: int, weights: Sequence[int]) -> list[int]:
    """Divides `total` in proportion to `weights`, so that the parts sum to it exactly."""
    if not any(weights):
        weights = [1] * len(weights)
    whole = sum(weights)
    parts = [total * weight // whole for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda i: -(total * weights[i] % whole))
    for index in by_remainder[: total - sum(parts)]:
        parts[index] += 1
    return parts


def within(total: int, sizes: Sequence[int]) -> list[int]:
    """The sizes as they are if they fit in `total`, else shrunk in proportion."""
    return list(sizes) if sum(sizes) <= total else apportion(total, sizes)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

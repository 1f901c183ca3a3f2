"""Amounts of tokens: reading them, and dividing them into parts that add up."""

import re
from collections.abc import Sequence

_AMOUNT = re.compile(r"(\d{1,3}(?:[,_ '’\u00a0\u202f]\d{3})+|\d+)(\.\d+)?\s*([km]?)", re.I)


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


def thousands(tokens: int) -> str:
    """Rounded down, as in `12k`."""
    return f"{tokens // 1000}k" if tokens >= 1000 else str(tokens)


def parse_amount(value: object) -> int:
    """A number of tokens from `8000`, `8,000`, `8k` or `1.5m`."""
    match = _AMOUNT.fullmatch(str(value).strip())
    if match is None or len(match[1]) > 15:
        raise ValueError(f"expected a number of tokens such as 8000 or 8k, not {value!r}")
    whole, fraction, unit = re.sub(r"\D", "", match[1]), match[2] or "", match[3].lower()
    if not unit and (len(fraction) == 4 or fraction.strip(".0")):
        raise ValueError(f"{value!r} is ambiguous; write a whole number such as 8000 or 8k")
    return round(float(whole + fraction) * {"": 1, "k": 1_000, "m": 1_000_000}[unit])

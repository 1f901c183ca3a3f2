"""Reads a client's values without trusting their types: clients change them between versions."""

import json
from typing import Any

_LARGEST_COUNT = 10**9


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def number(value: Any) -> int:
    if type(value) is int:  # By far the commonest, and asked for millions of times.
        return value if 0 <= value < _LARGEST_COUNT else 0
    if isinstance(value, str) and value.isdecimal() and len(value) < 10:
        return int(value)
    return int(value) if isinstance(value, int | float) and 0 <= value < _LARGEST_COUNT else 0


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[dict[str, Any]]:
    return [child for child in value if isinstance(child, dict)] if isinstance(value, list) else []


def texts(value: Any) -> list[str]:
    return [child for child in value if isinstance(child, str)] if isinstance(value, list) else []


def spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_list(value: Any) -> list[Any]:
    """For a key that may hold several values, one, or none."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]

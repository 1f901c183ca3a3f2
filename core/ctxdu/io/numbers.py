"""Numbers that remember how they were written: `1.10` is not `1.1`, nor `1e999` `Infinity`."""

import json
from typing import Any, Self


class SpelledNumber(float):
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __getnewargs__(self) -> tuple[str]:  # type: ignore[override]
        return (self.spelling,)

    def __repr__(self) -> str:
        return self.spelling


def spelled_float(spelling: str) -> float:
    number = float(spelling)
    return number if repr(number) == spelling else SpelledNumber(spelling)


_encode = json.JSONEncoder(ensure_ascii=False).encode


def spelled_json(value: Any) -> str:
    """As `json.dumps`, but with each number as it was written."""
    if isinstance(value, SpelledNumber):
        return value.spelling
    if not holds_a_spelled_number(value):
        return _encode(value)
    if isinstance(value, dict):
        entries = (f"{_encode(str(key))}: {spelled_json(child)}" for key, child in value.items())
        return "{" + ", ".join(entries) + "}"
    return "[" + ", ".join(map(spelled_json, value)) + "]"


def laid_out_json(value: Any, indent: int | None) -> str:
    """Indented, or with no spaces at all, and with each number as it was written."""
    if not holds_a_spelled_number(value):
        separators = (",", ":") if indent is None else None
        return json.dumps(
            value, ensure_ascii=False, indent=indent, separators=separators, default=str
        )
    if isinstance(value, SpelledNumber):
        return value.spelling

    if isinstance(value, dict):
        colon = ":" if indent is None else ": "
        entries = [_encode(str(k)) + colon + laid_out_json(v, indent) for k, v in value.items()]
    else:
        entries = [laid_out_json(child, indent) for child in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    if indent is None:
        return opening + ",".join(entries) + closing
    body = "\n" + ",\n".join(entries)
    return opening + body.replace("\n", "\n" + " " * indent) + "\n" + closing


def holds_a_spelled_number(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(holds_a_spelled_number, value.values()))
    if isinstance(value, list):
        return any(map(holds_a_spelled_number, value))
    return isinstance(value, SpelledNumber)

"""Finds the latest model call among OpenTelemetry GenAI spans, and gives it as a request."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ctxdu.io import values
from ctxdu.io.parsing import json_documents, parse_json
from ctxdu.model.errors import InputError

MESSAGES = "gen_ai.input.messages"
_BODY_KEYS = {
    "gen_ai.system_instructions": "system",
    "gen_ai.tool.definitions": "tools",
    MESSAGES: "messages",
}
_TIME_KEYS = ("startTimeUnixNano", "start_time", "startTime", "timeUnixNano", "timestamp")


def documents_in(text: str) -> list[Any]:
    """Exporters write one JSON document after another. The last may be half written."""
    documents = []
    with contextlib.suppress(InputError):
        for document in json_documents(text, ""):
            documents.append(document)
    return documents


def latest_call(data: Any, name: str) -> dict[str, Any] | None:
    calls = sorted(_calls_in(data), key=lambda call: call[0])
    if not calls:
        return None
    attributes = calls[-1][1]
    body = {"model": attributes.get("gen_ai.request.model")}
    for attribute, key in _BODY_KEYS.items():
        value = attributes.get(attribute)
        is_json = isinstance(value, str) and (key != "system" or value.startswith("[{"))
        body[key] = parse_json(str(value), f"{name}: {attribute}") if is_json else value
    return {key: value for key, value in body.items() if value is not None}


def _calls_in(value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """The start, as text that sorts, and the attributes of each span that holds messages."""
    if isinstance(value, dict):
        attributes = _attributes(value)
        if attributes.get(MESSAGES):
            start = next((value[key] for key in _TIME_KEYS if key in value), "")
            yield str(start).zfill(40), attributes
            return
        value = list(value.values())
    for child in value if isinstance(value, list) else ():
        yield from _calls_in(child)


def _attributes(span: dict[str, Any]) -> dict[str, Any]:
    given = span.get("attributes", span)
    return given if isinstance(given, dict) else _from_pairs(given)


def _from_pairs(pairs: Any) -> dict[str, Any]:
    return {str(pair.get("key")): _from_otlp(pair.get("value")) for pair in values.tables(pairs)}


def _from_otlp(value: Any) -> Any:
    """OTLP wraps each value in a map that names its type."""
    kind, inner = next(iter(values.table(value).items()), ("", None))
    if kind == "arrayValue":
        return [_from_otlp(child) for child in values.tables(values.table(inner).get("values"))]
    if kind == "kvlistValue":
        return _from_pairs(values.table(inner).get("values"))
    return inner

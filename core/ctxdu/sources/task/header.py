"""A bundle's header, whose token estimate is true of the text that holds it."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime

from ctxdu.items.layout import Part, assemble_parts
from ctxdu.model import Count, Renditions
from ctxdu.model.errors import CtxduError

HEADER_ID = "task/header"
_PADDINGS = ("", " tokens", " tokens in all", " tokens, header included")
_MOST_RECOUNTS = 4


def header_text(title: str, agent: str) -> str:
    generated = f"{_now():%Y-%m-%dT%H:%M:%SZ}"
    return f"# {title}\n\nGenerated: {generated}\nTarget Agent: @{agent}\nToken Estimate: "


def _now() -> datetime:
    if not (fixed := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.now(UTC)
    try:
        return datetime.fromtimestamp(int(fixed), UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise CtxduError(
            f"SOURCE_DATE_EPOCH: expected seconds since 1970, not {fixed!r}"
        ) from error


def assemble_bundle(parts: Sequence[Part], count: Count, renditions: Renditions) -> str:
    body = assemble_parts(parts, {id: text for id, text in renditions.items() if id != HEADER_ID})
    if (header := renditions.get(HEADER_ID)) is None:
        return body
    # The figure is part of the text that it counts, so count until it stops changing. Near 1,000
    # it can swing between two values for ever; a few more words then move it past that point.
    for padding in _PADDINGS:
        figure = count(f"{header}0\n\n") + count(body)
        for _ in range(_MOST_RECOUNTS):
            text = f"{header}{figure}{padding}\n\n{body}"
            actual = count(text)
            if actual == figure:
                return text
            figure = actual
    return text

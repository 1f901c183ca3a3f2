"""A bundle's header, whose token estimate is true of the text that holds it."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime

from ctxdu.items.layout import Part, assemble_parts
from ctxdu.model import Count, Renditions
from ctxdu.model.errors import CtxduError

HEADER_ID = "task/header"
_PADDINGS = ("", " tokens", " tokens in all", " tokens, header included")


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
    # The figure changes the count that it states. Near 1,000 it can flip for ever, and then a
    # few more words settle it.
    for padding in _PADDINGS:
        figure = count(f"{header}0\n\n") + count(body)
        for _ in range(4):
            text = f"{header}{figure}{padding}\n\n{body}"
            if figure == (figure := count(text)):
                return text
    return text

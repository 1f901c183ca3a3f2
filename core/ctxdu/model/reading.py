"""The few figures that a status line shows."""

from typing import NamedTuple

from ctxdu.model.verdict import Verdict


class Reading(NamedTuple):
    used: int
    is_estimate: bool
    window: int
    until_compaction: int
    largest_label: str | None
    largest_size: int
    verdict: Verdict | None = None

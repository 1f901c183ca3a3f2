"""A damaged time in a log is left out of what recall prints."""

import pytest

from ctxdu.model.facts import Link
from ctxdu.model.recalled import Recalled
from ctxdu.outputs.recall import RecallPage, matches_text, recall_json


@pytest.mark.parametrize("time", [1e18, -1e18])
def test_a_match_with_a_time_beyond_the_calendar_is_still_shown(time):
    match = Recalled(
        reference="1/2", log=Link("a.jsonl"), time=time, label="Ask", in_context=True, text="Hello"
    )
    page = RecallPage(matches=(match,))
    assert matches_text(page, "a.jsonl").startswith("Ask · in context · 1/2\n  Hello")
    assert recall_json(page)["matches"][0]["time"] is None

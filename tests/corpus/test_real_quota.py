"""Quota shares sum to the rise that is found here, with none of ctxdu's code."""

import json
from collections import defaultdict
from itertools import pairwise

import pytest

from ctxdu.clients.codex.log import CodexReader
from ctxdu.sessions.quota import Activity, QuotaCall, quota_of
from support import needs_corpus
from support.backtest import TRANSCRIPTS

pytestmark = needs_corpus


def logged_rises(records):
    """By the window's length. No log of the corpus spans a reset."""
    percents = defaultdict(list)
    for record in records:
        limits = record["payload"].get("rate_limits") or {}
        for window in filter(None, (limits.get("primary"), limits.get("secondary"))):
            percents[window["window_minutes"]].append(window["used_percent"])
    return {minutes: max(each) - each[0] for minutes, each in percents.items()}


def activity_in(path, records):
    reader = CodexReader(path)
    for record in records:
        reader.feed(record)
    thread = reader.thread()
    own = [call for call in thread.paid_calls if not call.is_inherited]
    calls = [QuotaCall(call.time, None, call.prompt) for call in own]
    return Activity(client="codex", path=str(path), title="", calls=calls, readings=thread.quota)


def test_shares_sum_to_the_logged_rise():
    activities, divided = [], 0
    for path in sorted((TRANSCRIPTS / "codex").glob("*.jsonl")):
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        activities.append(activity_in(path, records))
        windows, rises = quota_of(activities[-1:]), logged_rises(records)
        assert {one.window_minutes: one.used_percent - one.earlier for one in windows} == rises
        times = [call.time for call in activities[-1].calls]
        has_pause = any(after - before > 15 * 60 for before, after in pairwise(times))
        for window in windows:
            local = sum(share.percent for share in window.sessions)
            elsewhere = window.elsewhere - window.earlier
            assert local + elsewhere == pytest.approx(rises[window.window_minutes]), path.name
            assert elsewhere == 0 or (has_pause and 0 < elsewhere < local), path.name
            divided += local
    assert divided > 30

    together = quota_of(activities)
    for window in together:
        assert sum(part.percent for part in window.parts) == pytest.approx(window.used_percent)
    # Two sessions, six days apart, read the same week.
    assert any(window.elsewhere > window.earlier for window in together)

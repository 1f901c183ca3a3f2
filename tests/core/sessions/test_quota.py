import json
import os
import time
from pathlib import Path

import pytest

from ctxdu.clients.codex.log import CodexReader
from ctxdu.inspection.hooks import take_reading
from ctxdu.io import quota_notes
from ctxdu.io.state import state_folder
from ctxdu.model.quota import QuotaReading
from ctxdu.sessions.quota import Activity, QuotaCall, quota_of

RESET = 600_000


def session(path, *steps, resets_at=RESET, limit="codex"):
    """Each step is a call's time, its cost, and the percentage that it reported, if any."""
    return Activity(
        client="codex",
        path=path,
        title=path,
        calls=[QuotaCall(time, cost, 1000) for time, cost, _ in steps],
        readings=[
            QuotaReading(time, limit, 10080, percent, resets_at)
            for time, _, percent in steps
            if percent is not None
        ],
    )


def parts(window):
    return {share.title: share.percent for share in window.parts}


def test_a_rise_is_divided_by_cost_and_a_stale_reading_adds_nothing():
    quick = session("quick", (10, 1, 0), (30, 3, 4), (60, 1, 6))
    slow = session("slow", (20, 1, 0), (40, 1, 1), resets_at=RESET + 7)
    (window,) = quota_of([quick, slow])
    assert parts(window) == {"quick": 4, "slow": 2}
    assert (window.name, window.used_percent, window.elsewhere) == ("codex, 7 days", 6, 0)


def test_the_first_call_after_a_pause_does_not_take_what_was_used_elsewhere():
    morning = session("morning", (10, 1, 3), (20, 1, 5))
    evening = session("evening", (40_000, 2, 35))
    (window,) = quota_of([morning, evening])
    assert parts(window) == {
        "morning": 2, "evening": 4, "elsewhere": 26, "earlier, not divided": 3
    }  # fmt: skip


def test_a_slow_conversation_keeps_its_own_rises():
    (window,) = quota_of([session("slow", (10, 1, 0), (3600, 1, 3), (7200, 1, 7))])
    assert parts(window) == {"slow": 7}


def test_other_accounts_limits_and_api_keys_take_no_share():
    sessions = [
        session("work", (10, 1, 0), (50, 1, 4)),
        session("home", (20, 9, 0), (40, 9, 30), resets_at=RESET - 9000),
        session("spark", (20, 9, 0), (40, 9, 7), limit="spark"),
        session("key", (30, 9, None)),
    ]
    windows = quota_of(sessions)
    assert sorted(map(parts, windows), key=str) == [{"home": 30}, {"spark": 7}, {"work": 4}]
    assert all(window.is_latest for window in windows)


def test_a_reset_starts_a_new_window():
    old = session("a", (10, 1, 90), (20, 1, 95), resets_at=500)
    new = session("a", (600, 1, 0), (610, 1, 2))
    found = [(one.used_percent, parts(one)["a"], one.is_latest) for one in quota_of([old, new])]
    assert found == [(2, 2, True), (95, 5, False)]


def test_a_period_divides_only_its_own_rises():
    (window,) = quota_of([session("a", (10, 1, 1), (20, 1, 5), (40, 1, 8))], since=30)
    assert parts(window) == {"a": 3, "earlier, not divided": 5}
    assert quota_of([session("a", (10, 1, 1))], since=30) == []


def test_thirds_of_calls_without_a_price_sum_to_the_rise():
    sessions = [session(name, (10, None, 0), (20, None, 1)) for name in "abc"]
    assert sorted(parts(quota_of(sessions)[0]).values()) == [0.33, 0.33, 0.34]


@pytest.mark.parametrize(("header", "own"), [({}, [1, 2, 3]), ({"forked_from_id": "p"}, [3])])
def test_codex_keeps_each_change_but_none_that_a_fork_replays(header, own):
    def record(second, type, payload):
        return {"timestamp": f"2026-01-01T00:00:{second:06.3f}Z", "type": type, "payload": payload}

    reader = CodexReader(Path("log.jsonl"))
    reader.feed(record(0, "session_meta", {"id": "t", **header}))
    for second, percent in ((0.001, 1), (0.002, 2), (20, 3), (21, 3), (22, "many")):
        window = {"used_percent": percent, "window_minutes": 300, "resets_in_seconds": 900}
        event = {"type": "token_count", "rate_limits": {"primary": window}}
        reader.feed(record(second, "event_msg", event))
    assert [reading.used_percent for reading in reader.thread().quota] == own


@pytest.fixture
def show(monkeypatch):
    start = time.time()

    def status_line(path, second, percent):
        monkeypatch.setattr("time.time", lambda: start + second)
        window = {"used_percentage": percent, "resets_at": start + 9000}
        take_reading({"transcript_path": path, "rate_limits": {"five_hour": window}})
        return start + second

    return status_line


def test_the_status_line_notes_changes_and_sessions_without_one_share_them(show):
    show("a.jsonl", 0, 10)
    show("idle.jsonl", 5, 10)
    (note,) = (state_folder() / "quota").glob(quota_notes.Store(Path("a.jsonl")).path.name)
    written = note.stat()
    show("a.jsonl", 10, 10)
    assert (note.stat().st_ino, note.stat().st_mode & 0o777) == (written.st_ino, 0o600)
    end = show("a.jsonl", 20, 16)
    show("idle.jsonl", 30, 10)
    sessions = [
        Activity(client="claude-code", path=path, title=path, calls=[QuotaCall(end - 1, cost, 1)])
        for path, cost in (("a.jsonl", 2), ("headless.jsonl", 1))
    ]
    (window,) = quota_of(sessions)
    assert parts(window) == {"a.jsonl": 4, "headless.jsonl": 2, "earlier, not divided": 10}
    assert json.loads(json.dumps(window.as_json()))["elsewhere"] == 10


def test_notes_are_bounded_and_a_damaged_one_is_passed_over(show, monkeypatch):
    monkeypatch.setattr(quota_notes, "MOST_READINGS", 3)
    show("old.jsonl", 0, 1)
    (old,) = (state_folder() / "quota").iterdir()
    os.utime(old, (0, 0))
    old.with_name("damaged.json").write_text('["x", [[1]]]')
    for percent in range(6):
        show("new.jsonl", percent, percent)
    assert not old.exists()
    noted = [one.used_percent for each in quota_notes.noted_quota().values() for one in each]
    assert noted == [3, 4, 5]

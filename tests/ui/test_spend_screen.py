"""The spend screen."""

import re
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from ctxdu.inspection.demo_home import made_up_home
from ctxdu.sessions.rows import SessionQuery
from ctxdu_tui import clipboard
from ctxdu_tui.ui.app import SessionsApp
from ctxdu_tui.ui.screens.sessions import feed
from support import DEMO
from support.logs import ClaudeLog
from support.pilot import driving, in_event_loop, sessions_opened

DAY = 86_400
LONG_PATH = "/app/" + "a-long-folder/" * 8 + "ledger.py"


@pytest.fixture
def demo_home():
    with made_up_home(DEMO / "sessions.zip"):
        yield


def spend_opened(**settings):
    return driving(SessionsApp(SessionQuery(**settings), on_spend=True), (80, 24))


def go_on(log, days_ago):
    log.common["timestamp"] = datetime.fromtimestamp(time.time() - days_ago * DAY, UTC).isoformat()
    log.ask("[bold]Mend the ledger")
    log.use("Read", {"file_path": LONG_PATH}, "total = 1\n" * 2000)
    log.say("Done")
    log.save(Path.home() / ".claude/projects/-app/one.jsonl")
    return log


def prices(line):
    return [float(price) for price in re.findall(r"\$(\d+\.\d\d)", line)]


def line_with(user, text):
    return next(line for line in user.screen().splitlines() if text in line)


async def enter(user, name):
    while name not in user.app.screen.table.selected.name:
        assert user.app.screen.table.selected != user.app.screen.table.entries[-1]
        await user.press("j")
    await user.press("enter")


@in_event_loop
async def test_every_view_adds_up_to_the_total_that_is_shown(demo_home):
    async with spend_opened() as user:
        await user.sees("What to change")
        assert "Quota (codex, 7 days): 4" in user.screen()
        total = prices(line_with(user, "in the last 7d"))[0]
        for name in ("files read", time.strftime("%Y-%m-%d"), "shop", "claude-"):
            rows = user.app.screen.table.entries
            assert sum(row.cost or 0 for row in rows) == pytest.approx(total, abs=0.005)
            assert name in user.screen()
            await user.press("g")
        window, *parts = user.app.screen.table.entries
        assert sum(part.cost for part in parts) == pytest.approx(window.cost)
        await enter(user, "Upgrade the TLS library")
        await user.sees("Component")


@in_event_loop
async def test_enter_leads_from_a_cause_to_its_call_and_escape_leads_back():
    go_on(go_on(ClaudeLog(), 2), 1)
    async with spend_opened() as user:
        await user.sees("files read")
        await enter(user, "files read")
        assert re.search(r"…/\S*ledger.py", line_with(user, "▌"))
        await user.press("enter")
        assert "[bold]Mend the ledger" in line_with(user, "▌")
        await user.press("enter")
        call = user.app.screen.table.selected.call
        await user.press("enter")
        await user.sees("Component")
        assert user.app.screen.live.inspection.options.at == call
        await user.press(*["escape"] * 4)
        assert "files read" in line_with(user, "▌")
        await user.press("escape")
        await user.sees("enter inspect")


@in_event_loop
async def test_both_screens_count_only_the_periods_calls():
    log = ClaudeLog()
    for days_ago in (13, 12, 11, 10, 9, 1):
        go_on(log, days_ago)
    async with sessions_opened((80, 24)) as user:
        [period], [whole] = prices(line_with(user, "last 7d")), prices(line_with(user, "▌"))
        await user.press("tab")
        await user.sees("Previous 7d")
        now, before = prices(line_with(user, "Previous 7d"))
        assert period == now < whole == pytest.approx(now + before, abs=0.011)
        await user.press("a")
        await user.sees("in the last 30d")
        assert prices(line_with(user, "in the last 30d")) == [whole]


@in_event_loop
async def test_it_follows_a_log_from_where_the_user_stands_and_otherwise_rests(monkeypatch):
    readings = []
    read = feed.read_spend
    monkeypatch.setattr(feed, "read_spend", lambda *a, **k: readings.append(a) or read(*a, **k))
    monkeypatch.setattr(feed, "_LONGEST_REST_SECONDS", 0)
    log = go_on(ClaudeLog(), 0)
    async with spend_opened() as user:
        await user.sees("files read")
        await enter(user, "files read")
        user.app.sessions.feed.update_breakdown()
        assert len(readings) == 1
        before = line_with(user, "▌")
        go_on(log, 0)
        await user.sees(before, present=False)
        assert prices(line_with(user, "ledger.py")) > prices(before)


@in_event_loop
async def test_a_digit_copies_its_change_and_says_where_it_goes(demo_home, monkeypatch):
    copied = []
    sent = clipboard.Delivery("the tmux buffer", confirmed=True)
    monkeypatch.setattr(clipboard, "copy", lambda text, _: copied.append(text) or sent)
    async with spend_opened() as user:
        await user.sees("saves up to")
        advice = user.app.sessions.feed.breakdown.advice[0]
        await user.press("1")
        await user.sees(advice.where[:20])
        assert copied == [advice.setting]


@in_event_loop
async def test_with_no_sessions_every_key_is_harmless():
    async with spend_opened(since="7d") as user:
        await user.sees("None in the last 7d")
        await user.press("enter", "1", "3", *"ggggg", "j", "question_mark")
        await user.sees("Go down a level")

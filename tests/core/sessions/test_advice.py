"""Savings worked out by hand, at $1 a million tokens read, $10 written and $100 of output."""

import json
from types import SimpleNamespace

import pytest

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Entry, Thread
from ctxdu.clients.protocol import Run
from ctxdu.clients.tools import ToolUse
from ctxdu.model.spend import Rates
from ctxdu.sessions import advice
from ctxdu.sessions.advice import Replayed, advice_for, savings_in

RATES = Rates(input=1e-5, cache_read=1e-6, cache_write=1e-5, cache_write_hour=2e-5, output=1e-4)
FIXED = 20_000
SCHEMA = 5_000


@pytest.fixture(autouse=True)
def prices_and_home(monkeypatch, tmp_path):
    monkeypatch.setattr(advice, "rates_for", lambda model, *_: RATES if model else None)
    monkeypatch.setenv("HOME", str(tmp_path))


def call(prompt, read, minute=0, model="claude-x"):
    written = prompt - read
    time = 1 + minute * 60
    return Call(
        prompt=prompt, output=100, model=model, time=time, cache_read=read, cache_write=written
    )


def steady(prompt, count):
    """A small first call, one that brings the history, and `count` that read all of it."""
    return [call(FIXED, 0), call(prompt, FIXED), *[call(prompt, prompt)] * count]


def replayed(*windows, sent=(), used=(), client="claude-code", **changes):
    uses = [Entry(id=name, kind="call", text="", tool=ToolUse(name, {})) for name in used]
    thread = Thread(
        client=client, events=uses, snapshot={"tools": [{"name": name} for name in sent]}
    )
    ledger = SimpleNamespace(fixed=FIXED, lines=[], gauge=SimpleNamespace(weight=lambda _: SCHEMA))
    past = [SimpleNamespace(calls=calls, ledger=ledger) for calls in windows]
    every = [True] * sum(map(len, windows))
    return Replayed(savings_in(thread, past), every, 1_000_000, 967_000)._replace(**changes)


def test_an_earlier_compaction_pays_for_its_summary_and_for_writing_the_cache():
    # The summary costs $0.35, and the 27k after it $0.02 + $0.07. Each later call reads 68k less.
    (found,) = advice_for([replayed(steady(95_000, 100))], total=11)
    assert found.saving == pytest.approx(100 * 0.068 - 0.44)
    assert json.loads(found.setting) == {"autoCompactWindow": 103_000}
    assert found.where == "~/.claude/settings.json"
    assert "1 more compaction" in found.reason


def test_a_compaction_that_does_not_repay_itself_is_not_advised():
    assert advice_for([replayed(steady(95_000, 8))], total=1) == ()


def test_sessions_that_would_lose_count_against_those_that_would_gain():
    (found,) = advice_for([replayed(steady(95_000, 100)), replayed(steady(95_000, 0))], total=11)
    assert found.saving == pytest.approx(100 * 0.068 - 2 * 0.44)


def test_of_points_that_save_alike_the_latest_is_advised():
    (found,) = advice_for([replayed(steady(250_000, 100))], total=30)
    assert found.change == "Have Claude Code compact at 200k tokens"


def test_a_logged_compaction_ends_the_saving():
    (found,) = advice_for([replayed(steady(95_000, 100), steady(60_000, 100))], total=18)
    assert found.saving == pytest.approx(100 * 0.068 - 0.44)


def test_only_the_calls_of_the_period_count():
    last_twenty = [False] * 82 + [True] * 20
    (found,) = advice_for([replayed(steady(95_000, 100), is_counted=last_twenty)], total=2)
    assert found.saving == pytest.approx(20 * 0.068)


def test_a_point_that_is_set_already_is_not_advised():
    assert advice_for([replayed(steady(95_000, 100), compacts_at=70_000)], total=11) == ()


def test_advice_that_was_taken_is_not_followed_by_an_earlier_point():
    assert advice_for([replayed(steady(250_000, 100), compacts_at=200_000)], total=30) == ()


def test_a_saving_that_is_slight_beside_the_bill_is_not_advised():
    assert advice_for([replayed(steady(95_000, 100))], total=1000) == ()


def test_calls_with_no_price_save_nothing():
    assert advice_for([replayed([call(95_000, 95_000, model="")] * 100)], total=0) == ()


def test_a_tool_is_unused_only_if_no_session_called_it():
    sent = ["Monitor", "WebFetch", "mcp__docs__find"]
    sessions = [replayed(steady(FIXED, 99), sent=sent), replayed([call(9, 0)], used=["WebFetch"])]
    (found,) = advice_for(sessions, total=3)
    # Each of two schemas is written once, and read 100 times.
    assert found.saving == pytest.approx(2 * (0.05 + 100 * 0.005))
    assert json.loads(found.setting) == {"permissions": {"deny": ["Monitor", "mcp__docs"]}}


def test_tools_that_the_agent_needs_and_servers_in_use_stay():
    sent = ["Edit", "Bash", "ToolSearch", "mcp__docs__find"]
    session = replayed(steady(FIXED, 999), sent=sent, used=["mcp__docs__other"])
    assert advice_for([session], total=20) == ()


def paused(minutes, read=0, model="claude-x"):
    return [call(FIXED, 0), call(200_000, FIXED), call(200_000, read, minutes, model)]


def test_a_trim_saves_two_thirds_of_writing_the_history_again():
    (found,) = advice_for([replayed(paused(90), compacts_at=0)], total=4)
    assert found.saving == pytest.approx(120_000 * 9e-6)
    assert found.setting == "ctxdu trim"


@pytest.mark.parametrize(
    ("calls", "is_subagent"),
    [
        (paused(6), False),
        (paused(50, read=200_000), False),
        (paused(90, model="claude-y"), False),
        (paused(90), True),
    ],
    ids=["short", "still cached", "another model", "subagent"],
)
def test_other_pauses_call_for_no_trim(calls, is_subagent):
    assert advice_for([replayed(calls, compacts_at=0, is_subagent=is_subagent)], total=4) == ()


def test_the_three_largest_come_in_order():
    sessions = [
        replayed(steady(95_000, 100), sent=["Monitor"]),
        replayed(steady(95_000, 200), client="gemini"),
        replayed(paused(90), compacts_at=0),
    ]
    found = advice_for(sessions, total=20)
    assert [one.saving for one in found] == pytest.approx([13.16, 6.36, 1.08])


@pytest.mark.parametrize(
    ("name", "version"),
    [("claude-code", ""), ("codex", ""), ("gemini", ""), ("pi", ""), ("opencode", "2.2.5")],
)
def test_the_setting_gives_the_point(name, version):
    client, run = client_named(name), Run(model="m", version=version, route="provider")
    setting = client.setting_to_compact_at(150_000, 1_000_000, run)
    setting.path.parent.mkdir(parents=True)
    setting.path.write_text(setting.text)
    assert client.compaction_point(1_000_000, run) == 150_000


def test_claude_code_has_a_floor_and_a_variable_that_outranks_a_models_setting(tmp_path):
    client, run = client_named("claude-code"), Run(model="m")
    (tmp_path / ".claude").mkdir()
    own = {"modelSettings": {"m": {"autoCompactWindow": 500_000}}}
    (tmp_path / ".claude/settings.json").write_text(json.dumps(own))
    assert client.setting_to_compact_at(66_999, 1_000_000, run) is None
    setting = client.setting_to_compact_at(67_000, 1_000_000, run)
    assert json.loads(setting.text) == {"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "100000"}}

import time
from datetime import UTC, datetime

import pytest

from ctxdu.inspection.sessions import read_spend
from ctxdu.io.cache import cache_folder
from ctxdu.sources.transcript import follower
from support.logs import FIXED, ClaudeLog

HOUR = 3600
TEXT = "some words of a file " * 400


@pytest.fixture
def project(home):
    return home / ".claude/projects/-app"


def at(log, moment):
    log.common["timestamp"] = datetime.fromtimestamp(moment, UTC).isoformat()


def two_days(model="claude-opus-4-6", **common):
    """Two calls 30 hours ago, and one an hour ago."""
    log = ClaudeLog(model, **common)
    at(log, time.time() - 30 * HOUR)
    log.ask("Look")
    log.read("big.py", TEXT)
    log.say("Hm", thinking=1000)
    at(log, time.time() - HOUR)
    log.ask("Go on")
    log.say("Done")
    return log


def costs(rows):
    return {row["name"]: row["cost"] for row in rows}


def test_a_period_counts_only_its_calls_and_each_once(ctxdu, project):
    log = two_days()
    log.save(project / "a.jsonl")
    log.save(project / "resumed.jsonl")
    data = ctxdu("spend", "--since", "24h", "--json").json
    assert (data["spend"]["calls"], data["before"]["calls"]) == (1, 2)
    assert ctxdu("sessions", "--since", "24h", "--json").json["spend"] == data["spend"]
    for view in ("causes", "days", "projects", "models"):
        assert sum(costs(data[view]).values()) == pytest.approx(data["cost"], abs=1e-5)
    size = log.prompts[1] - log.prompts[0]
    assert costs(data["causes"])["files read"] == pytest.approx(size * 0.5e-6, rel=0.01)
    assert data["projects"][0]["before"] == data["before"]["cost"]


def test_a_cause_descends_to_the_calls_that_were_sent_it(project):
    two_days().save(project / "a.jsonl")
    causes = {row.name: row for row in read_spend(None).causes}
    (file,) = causes["files read"].parts()
    (session,) = file.parts()
    calls = session.parts()
    assert (file.name, session.name) == ("app/big.py", "Look")
    assert sorted(call.call for call in calls) == [2, 3]
    assert sum(call.cost for call in calls) == pytest.approx(causes["files read"].cost)
    thinking = {row.name: row.cost for row in causes["thinking"].parts()}
    assert thinking["as it was written"] == pytest.approx(1000 * 25e-6, rel=0.02)


def test_a_cache_break_is_not_put_down_to_what_was_sent_again(ctxdu, project):
    log = two_days()
    log.save(project / "a.jsonl")
    warm = costs(ctxdu("spend", "--json").json["causes"])
    usage = log.records[-1]["message"]["usage"]
    usage["cache_creation_input_tokens"] = usage.pop("cache_read_input_tokens")
    log.save(project / "a.jsonl")
    broken = costs(ctxdu("spend", "--json").json["causes"])
    assert broken["cache breaks"] == pytest.approx(log.prompts[1] * (6.25e-6 - 0.5e-6), rel=0.01)
    assert broken["files read"] == pytest.approx(warm["files read"], rel=0.01)


def test_growth_that_nothing_explains_is_other(ctxdu, project):
    log = two_days()
    log.size += FIXED
    log.ask("Again")
    log.say("Yes")
    log.save(project / "a.jsonl")
    other = costs(ctxdu("spend", "--json").json["causes"])["other"]
    assert other == pytest.approx(FIXED * 0.5e-6, rel=0.05)


def test_a_subagents_part_is_shown(ctxdu, project):
    two_days(isSidechain=True, agentId="x").save(project / "a/subagents/agent-x.jsonl")
    data = ctxdu("spend", "--json").json
    assert data["subagents"] == data["models"][0]["subagents"] == data["cost"] > 0


def test_calls_with_no_price_are_marked(ctxdu, project):
    two_days("house-model").save(project / "a.jsonl")
    data = ctxdu("spend", "--json").json
    assert data["cost"] is None
    assert {row["cost"] for row in data["causes"] + data["models"]} == {None}
    assert "$" not in ctxdu("spend", "--since", "2h").out


def test_days_are_local(ctxdu, project, monkeypatch):
    log = ClaudeLog()
    at(log, datetime(2026, 3, 1, 23, tzinfo=UTC).timestamp())
    log.ask("Look")
    log.say("Done")
    log.save(project / "a.jsonl")
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "JST-9")
        time.tzset()
        table = ctxdu("spend", "--since", "all").out
    time.tzset()
    assert "█" in next(line for line in table.splitlines() if line.startswith("2026-03-02"))


def test_a_second_run_reads_no_log_and_the_index_holds_no_text(ctxdu, project, monkeypatch):
    secret = "ghp_" + "aB3dE5" * 6
    log = two_days()
    log.read(f"{secret}.txt", TEXT)
    log.use("Bash", {"command": "grep needle haystack"}, TEXT)
    log.say("Found")
    log.save(project / "a.jsonl")
    first = ctxdu("spend", "--json").json
    (kept,) = (path.read_text() for path in cache_folder().glob("ranking/*"))
    assert "grep" in kept
    assert not any(text in kept for text in (secret, "needle", "some words", "Go on"))
    monkeypatch.delattr(follower.Follower, "thread")
    assert ctxdu("spend", "--json").json == first


def test_an_empty_period_says_how_to_look_further(ctxdu):
    assert "--since all" in ctxdu("spend").out

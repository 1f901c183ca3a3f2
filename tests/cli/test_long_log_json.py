import json

import pytest

from ctxdu.sources.transcript import follower
from support import prose
from support.logs import ClaudeLog

GOAL = "Implement retries with backoff in the payment client, and log each attempt."
RULE = "Never edit the generated files."


@pytest.fixture
def long_log(monkeypatch):
    monkeypatch.setattr(follower, "_SMALLEST_LOG_TO_SKIP_IN", 0)
    log = ClaudeLog()
    for request in ("Write a parser for the invoice files, with tests.", f"{GOAL} {RULE}"):
        log.ask(request)
        log.read("a.py", prose(30))
        log.say("Done.")
        log.compact("So far")
    for _ in range(3):
        log.read("b.py", prose(30))
        log.compact("Further")
    log.read("c.py", prose(30))
    return log


def test_a_very_long_log_is_not_read_whole_and_still_gives_its_goal(ctxdu, long_log, monkeypatch):
    monkeypatch.setattr(follower, "_LARGEST_QUICK_LOG", 0)
    quick = json.loads(ctxdu("report", long_log.save(), "--json").out)
    whole = json.loads(ctxdu("report", "log.jsonl", "--json", "--spend").out)
    assert quick["spend"] is None
    assert whole["spend"]["calls"] > 0
    assert quick["work"]["requests"] == whole["work"]["requests"]
    assert quick["used"] == whole["used"]


def test_a_log_that_is_quick_to_read_gives_its_spend_unasked(ctxdu, long_log):
    assert json.loads(ctxdu("report", long_log.save(), "--json").out)["spend"]["calls"] > 0

import copy
import io
import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from ctxdu.sources.transcript import follower
from support import DEMO, prose
from support.logs import ClaudeLog

START = datetime(2026, 5, 1, tzinfo=UTC).timestamp()


class CachedLog(ClaudeLog):
    """Each call reads the prompt before it from the cache, and writes the rest for an hour."""

    def __init__(self, model="claude-opus-4-6"):
        super().__init__(model)
        self.time, self.cached = START, 0
        self.ask("Go")
        self.read("big.py", prose(3000))
        self.say("Read")

    def respond(self, *blocks, **options):
        read, written = self.cached, self.size - self.cached
        self.cached = self.size
        self.time += 10
        uuids = super().respond(*blocks, **options)
        for record in self.records[-len(uuids) :]:
            record["timestamp"] = datetime.fromtimestamp(self.time, UTC).isoformat()
            record["message"]["usage"] |= {
                "input_tokens": 0,
                "cache_read_input_tokens": read,
                "cache_creation_input_tokens": written,
                "cache_creation": {"ephemeral_1h_input_tokens": written},
            }
        return uuids


def report(ctxdu, log, *flags):
    return ctxdu("report", log.save(), "--json", *flags).json


def test_the_report_prices_each_kind_of_token_and_says_that_it_is_list_price(ctxdu):
    log = CachedLog()
    spend = report(ctxdu, log)["spend"]
    first, second = log.prompts
    output = sum(r["message"].get("usage", {}).get("output_tokens", 0) for r in log.records)
    assert (spend["calls"], spend["cache_read"], spend["cache_write"]) == (2, first, second)
    assert spend["cost"] == pytest.approx((first * 0.5 + second * 10 + output * 25) / 1e6, abs=1e-6)
    assert spend["cache_breaks"] == []
    for flags in ((), ("--markdown",)):
        table = ctxdu("report", "log.jsonl", *flags).out
        assert f"${spend['cost']:.2f}" in table
        assert "list price, not a subscription's bill" in table


def test_an_unknown_model_has_tokens_and_no_price(ctxdu):
    data = report(ctxdu, CachedLog("house-model"))
    assert (data["spend"]["cost"], data["spend"]["unpriced_calls"]) == (None, 2)
    assert data["cache"]["expired_cost"] is None
    assert data["verdict"]["payback_calls"] is None
    assert "$" not in ctxdu("report", "log.jsonl").out


def test_a_rewound_call_was_paid_for_and_a_repeated_record_was_not(ctxdu):
    log = CachedLog()
    fork = log.leaf
    log.ask("One way")
    log.say("Done")
    log.leaf = fork
    log.ask("Another way")
    log.say("Done")
    before = report(ctxdu, log)["spend"]
    assert before["calls"] == 4
    log.records.append(copy.deepcopy(log.records[-1]))
    assert report(ctxdu, log)["spend"] == before


def test_a_response_is_paid_for_by_its_largest_output_and_all_its_passes(ctxdu):
    log = CachedLog()
    before = report(ctxdu, log)["spend"]
    log.say("Unfinished", thinking=5, final=False)
    last = log.records[-1]["message"]
    last["usage"] = last["usage"] | {"output_tokens": 70}
    assert report(ctxdu, log)["spend"]["output"] == before["output"] + 70
    log.say("Searched")
    one_pass = {"type": "message", "input_tokens": 30_000, "output_tokens": 5}
    usage = {"input_tokens": 60_000, "output_tokens": 10, "iterations": [one_pass, one_pass]}
    log.records[-1]["message"]["usage"] = usage
    data = report(ctxdu, log)
    assert (data["spend"]["input"], data["transcript"]["reported"]) == (60_000, 30_000)


@pytest.mark.parametrize(
    "cause", ["expired", "model_changed", "tools_changed", "compaction", "unknown"]
)
def test_a_cache_break_has_its_cost_and_cause(ctxdu, cause):
    log = CachedLog()
    log.cached = 0
    log.time += 3700 if cause == "expired" else 3000
    if cause == "model_changed":
        log.model = "claude-opus-4-5"
    if cause == "compaction":
        log.compact("So far")
    log.ask("More")
    log.say("Done")
    if cause == "tools_changed":
        log.records[-1]["message"]["diagnostics"] = {"cache_miss_reason": {"type": cause}}
    lost = min(log.prompts[1:])
    cost = pytest.approx(lost * 9.5e-6, abs=1e-6)
    expected = {"call": 3, "tokens": lost, "cause": cause, "cost": cost}
    assert report(ctxdu, log)["spend"]["cache_breaks"] == [expected]


def test_what_items_carried_sums_to_the_prompts_that_were_sent(ctxdu):
    log = CachedLog()
    for _ in range(5):
        log.say("Thinking aloud")
    log.read("bigger.py", prose(4000))
    log.say("Read")
    items = [item for part in report(ctxdu, log)["components"] for item in part["items"]]
    assert sum(item["carried"] for item in items) == sum(log.prompts)
    by_size = ctxdu("report", "log.jsonl").out.partition("\ntool results")[2]
    sorted_out = ctxdu("report", "log.jsonl", "--sort", "carried").out
    by_carried = sorted_out.partition("\ntool results")[2]
    assert by_size.index("bigger.py") < by_size.index("big.py")
    assert by_carried.index("big.py") < by_carried.index("bigger.py")


def test_a_long_log_gives_no_partial_spend_and_says_how_to_get_it(ctxdu, monkeypatch):
    monkeypatch.setattr(follower, "_SMALLEST_LOG_TO_SKIP_IN", 0)
    log = CachedLog()
    for _ in range(3):
        log.compact("So far")
        log.say("On we go")
    assert "--spend reads all" in ctxdu("report", log.save()).out
    assert "cost of 5 calls" in ctxdu("report", "log.jsonl", "--spend").out


def test_only_a_transcript_has_spend(ctxdu):
    outcome = ctxdu("report", DEMO / "release-planner", "--spend")
    assert (outcome.status, "only a transcript" in outcome.err) == (2, True)


def test_the_verdict_knows_the_next_calls_cost_and_when_compacting_repays(ctxdu, monkeypatch):
    log = CachedLog()
    log.size = 120_000
    log.say("Large by now")
    data = report(ctxdu, log)
    assert data["cache"]["expires_at"] == "2026-05-01T01:00:30+00:00"
    assert data["cache"]["expired_cost"] == pytest.approx(data["used"] * 10e-6)
    after = data["verdict"]["size_after_compaction"]
    outlay = data["used"] * 0.5 + 3500 * 25 + after * 9.5
    saving = (data["used"] - after) * 0.5
    calls = data["verdict"]["payback_calls"]
    assert (calls - 1) * saving < outlay <= calls * saving
    expected = "~$1.20 after 1 h idle"
    assert "cache cold: next call ~$1.20, then" in ctxdu("report", "log.jsonl").out
    monkeypatch.setattr("time.time", lambda: log.time + 60)
    assert expected in ctxdu("report", "log.jsonl").out


@pytest.mark.parametrize(("idle", "words"), [(60, "cached until "), (4000, "cache expired, next")])
def test_the_status_line_says_whether_the_cache_is_warm(ctxdu, monkeypatch, idle, words):
    log = CachedLog()
    given = json.dumps({"transcript_path": str(log.save())})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
    monkeypatch.setattr("time.time", lambda: log.time + idle)
    monkeypatch.setenv("COLUMNS", "100")
    line = ctxdu("statusline").out
    assert words in line
    assert f"~${log.size * 10e-6:.2f}" in line


def test_the_status_line_imports_the_price_library_only_once(monkeypatch):
    given = json.dumps({"transcript_path": str(CachedLog().save())})
    command = [sys.executable, "-X", "importtime", "-m", "ctxdu_tui", "statusline"]
    monkeypatch.setenv("COLUMNS", "100")
    first, second = (
        subprocess.run(command, input=given, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert "genai_prices" in first.stderr
    assert "genai_prices" not in second.stderr
    assert "msgspec" not in second.stderr
    assert "$" in second.stdout

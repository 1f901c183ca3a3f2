"""A call's time and its four kinds of token, from each client's own fields."""

from pathlib import Path

import pytest

from ctxdu.clients import client_named
from ctxdu.clients.events import time_in
from support.logs import ClaudeLog, CodexLog, gemini_records, opencode_export

STAMP = "2026-01-02T03:04:05.500Z"
SECONDS = 1_767_323_045.5


def last_call(client, records):
    reader = client_named(client).reader(Path("log.jsonl"), None)
    for record in records:
        reader.feed(record)
    return reader.thread().last_call


def figures(call):
    return call.time, call.prompt, call.uncached, call.cache_read, call.cache_write, call.output


@pytest.mark.parametrize("hour", [None, 0, 150])
def test_claude_code_logs_the_cache_outside_the_input(hour):
    log = ClaudeLog(timestamp=STAMP)
    log.say("Hello")
    usage = {"input_tokens": 7, "cache_read_input_tokens": 900, "output_tokens": 40}
    usage["cache_creation_input_tokens"] = 200
    if hour is not None:
        usage["cache_creation"] = {"ephemeral_1h_input_tokens": hour}
    log.records[-1]["message"]["usage"] = usage
    call = last_call("claude-code", log.records)
    assert figures(call) == (SECONDS, 1107, 7, 900, 200, 40)
    assert call.cache_write_hour == hour


def test_codex_logs_the_cache_inside_the_input():
    log = CodexLog()
    log.usage(40)
    log.records[-1]["timestamp"] = STAMP
    usage = log.records[-1]["payload"]["info"]["last_token_usage"]
    usage |= {"input_tokens": 1107, "cached_input_tokens": 900, "cache_write_input_tokens": 200}
    assert figures(last_call("codex", log.records)) == (SECONDS, 1107, 7, 900, 200, 40)


def test_opencode_logs_the_cache_outside_the_input():
    tokens = {"input": 7, "output": 40, "cache": {"read": 900, "write": 200}}
    info = {"tokens": tokens, "time": {"created": SECONDS * 1000}}
    export = opencode_export(("assistant", None, [], info))
    assert figures(last_call("opencode", [export])) == (SECONDS, 1107, 7, 900, 200, 40)


def test_gemini_logs_cache_reads_inside_the_input_and_thoughts_outside_the_output():
    records = gemini_records()
    tokens = {"input": 907, "cached": 900, "output": 30, "thoughts": 10}
    records[-1] |= {"timestamp": STAMP, "tokens": tokens}
    assert figures(last_call("gemini", records)) == (SECONDS, 907, 7, 900, 0, 40)


@pytest.mark.parametrize("stamp", [None, 5, "", "yesterday"])
def test_a_time_that_cannot_be_read_is_unknown(stamp):
    assert time_in(stamp) is None


def test_a_time_without_a_zone_is_utc():
    assert time_in(STAMP.removesuffix("Z")) == SECONDS

"""Spend equals a count of the usage records that is made here, with none of ctxdu's code."""

import json
import shutil
import time
from datetime import datetime
from itertools import pairwise

import pytest

from ctxdu.inspection.sessions import read_sessions, read_spend
from support import needs_corpus
from support.backtest import TRANSCRIPTS

pytestmark = needs_corpus
KEYS = ("input", "cache_read", "cache_write", "output")


def records(path):
    for line in path.read_bytes().splitlines():
        try:
            yield json.loads(line)
        except ValueError:
            continue


def claude_code(path):
    by_id = {}
    for record in records(path):
        is_own = not record.get("isSidechain") or path.name.startswith("agent-")
        if record.get("type") == "assistant" and is_own:
            usage = record["message"].get("usage", {})
            names = ("input", "cache_read_input", "cache_creation_input", "output")
            row = [usage.get(f"{name}_tokens") or 0 for name in names]
            by_id.setdefault(record["message"]["id"], []).append(row)
    return [max(rows, key=lambda row: row[3]) for rows in by_id.values()]


def codex(path):
    """A call moves the running total. A fork's own calls follow the notice that it is one."""
    rows, totals = [], []
    for record in records(path):
        payload = record["payload"]
        if str(payload.get("output")).startswith("You are the newly spawned agent."):
            rows = []
        info = payload.get("info") if payload.get("type") == "token_count" else None
        if info and info["total_token_usage"] not in totals:
            totals.append(info["total_token_usage"])
            last = info["last_token_usage"]
            read, write = last["cached_input_tokens"], last.get("cache_write_input_tokens", 0)
            rows.append([last["input_tokens"] - read - write, read, write, last["output_tokens"]])
    return rows


def opencode(path):
    text = path.read_text()
    for message in json.loads(text[text.index("{") :])["messages"]:
        if tokens := message["info"].get("tokens"):
            prompt = [tokens["input"], tokens["cache"]["read"], tokens["cache"]["write"]]
            yield [*prompt, tokens.get("total", 0) - sum(prompt)]


def gemini(path):
    lines = records(path) if path.suffix == ".jsonl" else [json.loads(path.read_text())]
    by_id = {}
    for line in lines:
        for message in line.get("$set", line).get("messages", [line]):
            if tokens := message.get("tokens"):
                by_id[message["id"]] = tokens
    for tokens in by_id.values():
        cached = tokens["cached"]
        yield [tokens["input"] - cached, cached, 0, tokens["output"] + tokens["thoughts"]]


def pi(path):
    for record in records(path):
        if usage := record.get("message", {}).get("usage"):
            yield [usage[key] for key in ("input", "cacheRead", "cacheWrite", "output")]


FOLDERS = {
    claude_code: TRANSCRIPTS / "claude-code",
    codex: TRANSCRIPTS / "codex",
    opencode: TRANSCRIPTS / "opencode",
    gemini: TRANSCRIPTS / "gemini",
    pi: TRANSCRIPTS.parent / "pi",
}
FILES = [
    pytest.param(count, path, id=path.name)
    for count, folder in FOLDERS.items()
    for path in sorted(folder.rglob("*.json*"))
    if not path.name.endswith(".meta.json")
]


@pytest.mark.parametrize(("count", "path"), FILES)
def test_the_totals_are_those_of_the_usage_records(ctxdu, count, path):
    rows = [row for row in count(path) if any(row[:3])]
    expected = {key: sum(row[column] for row in rows) for column, key in enumerate(KEYS)}
    spend = ctxdu("report", path, "--json", "--tokenizer", "chars").json["spend"]
    if spend["estimated_calls"]:
        assert spend["output"] >= expected["output"]
        expected["output"] = spend["output"]
    assert {key: spend[key] for key in KEYS} == expected
    assert spend["calls"] == len(rows)


def cost_of(rows):
    return sum(row.cost or 0 for row in rows)


def test_every_breakdown_sums_to_the_bill_and_little_is_other(home):
    shutil.copytree(FOLDERS[claude_code], home / ".claude/projects/app")
    shutil.copytree(FOLDERS[codex], home / ".codex/sessions")
    shutil.copytree(FOLDERS[gemini], home / ".gemini/tmp/app/chats")
    shutil.copytree(FOLDERS[pi], home / ".pi/agent/sessions/app")
    found = read_spend(None)
    assert not found.failed
    assert found.spend.as_json() == read_sessions(None)[0].spend.as_json()
    for rows in (found.causes, found.days, found.projects, found.models):
        assert cost_of(rows) == pytest.approx(found.spend.cost, abs=0.01)
        waiting = list(rows)
        while waiting:
            row = waiting.pop()
            assert (row.cost or 0) > -0.005, row
            if parts := row.parts():
                assert cost_of(parts) == pytest.approx(row.cost or 0, abs=1e-6)
                waiting += parts
    assert cost_of(row for row in found.causes if row.name == "other") < 0.05 * found.spend.cost


def test_a_period_that_begins_inside_a_session_has_only_its_own_calls(home):
    project = home / ".claude/projects/app"
    shutil.copytree(FOLDERS[claude_code], project, copy_function=shutil.copy)
    calls, longest = {}, []
    for path in project.rglob("*.jsonl"):
        times = []
        for line in records(path):
            is_relayed = line.get("data", {}).get("type") == "agent_progress"
            record = line["data"]["message"] if is_relayed else line
            usage = record["message"].get("usage", {}) if record.get("type") == "assistant" else {}
            names = ("input", "cache_read_input", "cache_creation_input")
            if any(row := [usage.get(f"{name}_tokens") or 0 for name in names]):
                times.append(datetime.fromisoformat(record["timestamp"]).timestamp())
                calls.setdefault((record["message"]["id"], sum(row)), (times[-1], row))
        longest = max(longest, times, key=len)
    # In its longest pause, so that the test's own running time moves no call across the start.
    pause, before = max((b - a, a) for a, b in pairwise(longest))
    start = before + pause / 2
    rows = [row for when, row in calls.values() if when >= start]
    assert 0 < len(rows) < len(calls)

    read_spend(None)
    found = read_spend(time.time() - start)
    assert found.spend[:4] == (len(rows), *map(sum, zip(*rows, strict=True)))
    assert found.spend.as_json() == read_sessions(time.time() - start)[0].spend.as_json()
    assert cost_of(found.causes) == pytest.approx(found.spend.cost, abs=0.01)

from pathlib import Path

import pytest

from ctxdu.inspection.sessions import read_sessions
from ctxdu.outputs.sessions import estimated_price
from ctxdu.sessions.rows import Expense
from ctxdu.text.shell import command_name
from support.logs import ClaudeLog

TEXT = "some words of a file " * 400
BIG = ("file", "app/big.py")


def burdens_in(log, name="a"):
    log.save(Path.home() / f".claude/projects/-app/{name}.jsonl")
    _, ranking = read_sessions(None, with_ranking=True)
    return {(one.kind, one.name): one for one in ranking.expenses}


def reading_then(replies, model="claude-opus-4-6"):
    """The log, and how much the read made it grow."""
    log = ClaudeLog(model)
    log.ask("Look")
    log.read("big.py", TEXT)
    for _ in range(replies):
        log.say("Hm")
    return log, log.prompts[1] - log.prompts[0]


def test_a_file_is_charged_for_every_call_of_every_window_that_held_it():
    log, size = reading_then(replies=4)
    log.compact("So far")
    log.use("mcp__db__query", {"sql": "x"}, TEXT)
    log.use("Bash", {"command": "cd /app && git diff --stat"}, TEXT)
    log.say("Done")
    burdens = burdens_in(log)
    assert burdens[BIG].carried == 4 * size
    assert burdens[BIG].cost == pytest.approx(4 * size * 0.5e-6, rel=0.02)
    assert burdens[BIG].lever
    assert burdens[("tool", "Read")].carried == 4 * size
    assert burdens[("server", "db")].carried == 2 * (log.prompts[-2] - log.prompts[-3])
    assert burdens[("command", "git diff")].carried == log.prompts[-1] - log.prompts[-2]


def test_the_first_call_to_send_a_file_pays_for_writing_it():
    log, size = reading_then(replies=2)
    usage = log.records[-2]["message"]["usage"]
    usage |= {"input_tokens": 0, "cache_read_input_tokens": log.prompts[0]}
    usage["cache_creation_input_tokens"] = size
    assert burdens_in(log)[BIG].cost == pytest.approx(size * (6.25e-6 + 0.5e-6))


def test_a_cleared_result_is_charged_until_it_was_cleared():
    log, size = reading_then(replies=3)
    id = log.records[2]["message"]["content"][0]["tool_use_id"]
    log.add(
        "system", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": [id]}
    )
    log.size -= log.count(TEXT)
    log.say("Hm")
    when_cleared = burdens_in(log)[BIG].carried
    for _ in range(8):
        log.say("Hm")
    assert burdens_in(log)[BIG].carried - when_cleared < size / 2  # Only its stub is sent now.
    # A cleared result is sized without a tokenizer, and the log's own sizes are ctok's if present.
    assert when_cleared == pytest.approx(3 * size, rel=0.4)


def test_calls_that_a_resumed_transcript_repeats_count_once():
    burdens_in(reading_then(replies=3)[0])
    log, size = reading_then(replies=5)
    assert burdens_in(log, "resumed")[BIG].carried == 5 * size


def test_an_unknown_model_leaves_a_burden_unpriced_and_marks_a_sum():
    known = burdens_in(reading_then(2)[0])[BIG]
    log, _ = reading_then(2, model="house-model")
    for record in log.records:
        record["message"]["id"] = f"other-{record['uuid']}"
    unknown = burdens_in(log)[BIG]
    both = burdens_in(reading_then(2)[0], "b")[BIG]
    assert unknown.cost is None
    assert (both.carried, both.cost) == (unknown.carried + known.carried, known.cost)
    assert both.is_partly_unpriced
    assert not known.is_partly_unpriced


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("cd app && CI=1 npm run test -- -u | tail", "npm run test"),
        ("timeout 60 .venv/bin/pytest -q", "pytest"),
        ("# look\ngit --no-pager log -3", "git log"),
        ("python3 -m mypy .", "python3 -m mypy"),
        ("echo hi", "echo"),
        ("", ""),
    ],
)
def test_runs_of_one_program_share_a_name(command, name):
    assert command_name(command) == name


@pytest.mark.parametrize(
    "script",
    [
        "for f in *.py; do ruff check $f; done",
        "if [ -f a ]; then ruff a; fi",
        "while read f; do\n  ruff $f\ndone",
        "{ ruff a; }",
    ],
)
def test_the_shells_own_words_are_not_commands(script):
    assert command_name(script) == "ruff"


@pytest.mark.parametrize(("is_partial", "shown"), [(False, "~$2.00"), (True, "~$2.00+")])
def test_a_cost_that_lacks_some_prices_says_so(is_partial, shown):
    assert estimated_price(Expense("file", "a.py", 9, 2.0, 1, "", is_partial)) == shown

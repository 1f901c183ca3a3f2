from pathlib import Path

import pytest
from ctxdu.sessions.ranking import Subject, carried_by_subject, ranked

from ctxdu.outputs.sessions import estimated_price
from ctxdu.sessions.rows import Expense
from ctxdu.sources.transcript.follower import whole_thread
from ctxdu.text.shell import command_name
from support.logs import ClaudeLog

TEXT = "some words of a file " * 400
BIG = Subject("file", "big.py", "/app")


def burdens_in(log, **options):
    return {one.subject: one for one in carried_by_subject(Path(log.save()), **options)}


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
    assert burdens[Subject("tool", "Read")].carried == 4 * size
    assert burdens[Subject("server", "db")].carried == 2 * (log.prompts[-2] - log.prompts[-3])
    assert burdens[Subject("command", "git diff")].carried == log.prompts[-1] - log.prompts[-2]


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


def test_calls_that_a_resumed_transcript_repeats_are_left_to_the_first():
    log, size = reading_then(replies=5)
    repeated = {call.key for call in whole_thread(Path(log.save())).calls[:4]}
    assert burdens_in(log, counted_elsewhere=repeated)[BIG].carried == 2 * size


def test_an_unknown_model_leaves_a_burden_unpriced_and_marks_a_sum():
    unknown = burdens_in(reading_then(2, model="house-model")[0])[BIG]
    known = burdens_in(reading_then(2)[0])[BIG]
    assert unknown.cost is None
    (both,) = ranked([unknown, known])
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


def test_a_subagent_is_not_told_to_use_a_subagent():
    log = ClaudeLog()
    log.ask("Look")
    log.use("Agent", {"description": "Survey", "prompt": "Survey it"}, TEXT)
    log.say("Done")
    assert "shorter reports" in burdens_in(log)[Subject("tool", "Agent")].lever


@pytest.mark.parametrize(("is_partial", "shown"), [(False, "~$2.00"), (True, "~$2.00+")])
def test_a_cost_that_lacks_some_prices_says_so(is_partial, shown):
    assert estimated_price(Expense("file", "a.py", 9, 2.0, 1, "", is_partial)) == shown

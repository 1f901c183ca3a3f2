"""Whatever record holds some usage, `report` and `sessions` count it once, at its own price."""

from datetime import UTC, datetime, timedelta

import pytest

from ctxdu.model.spend import Spend
from ctxdu.outputs.sessions import price_of
from ctxdu.sessions.prices import rates_for
from support.logs import ClaudeLog, CodexLog, Log, gemini_records, opencode_export

SONNET, OPUS = "claude-sonnet-4-5", "claude-opus-4-6"
CLAUDE = ".claude/projects/-app/a.jsonl"
CODEX = ".codex/sessions/rollout-1.jsonl"
START = datetime(2026, 5, 1, tzinfo=UTC)


def cost(model, prompt, output):
    rates = rates_for(model, None, prompt)
    return prompt * rates.input + output * rates.output


def sessions(ctxdu):
    return ctxdu("sessions", "--json", "--since", "all").json


@pytest.fixture
def spend_of(ctxdu, home):
    """The report's, after checking that the table of sessions agrees."""

    def read(log, place):
        report = ctxdu("report", log.save(home / place), "--json").json
        (row,) = sessions(ctxdu)["sessions"]
        assert row["spend"] == {key: report["spend"][key] for key in row["spend"]}
        return report["spend"] | {"prompt": row["reported"]}

    return read


def tokens(prompt, output, **more):
    return {"input_tokens": prompt, "output_tokens": output, **more}


def claude_reply(*usages, model=SONNET):
    log = ClaudeLog()
    log.ask("Go")
    for usage in usages:
        message = {"id": "m", "model": model, "usage": usage, "content": "Done"}
        log.add("assistant", message=message | {"stop_reason": usage is usages[-1] and "end_turn"})
    return log


@pytest.mark.parametrize("early_lines", [[], [tokens(1000, 1)]])
def test_an_advisor_pays_its_own_price(spend_of, early_lines):
    passes = [
        tokens(1000, 50, type="message"),
        tokens(60_000, 5000, type="advisor_message", model=OPUS),
        tokens(1500, 70, type="message"),
    ]
    spend = spend_of(claude_reply(*early_lines, tokens(2500, 120, iterations=passes)), CLAUDE)
    assert [spend[key] for key in ("calls", "input", "output", "prompt")] == [1, 62_500, 5120, 1500]
    assert spend["cost"] == pytest.approx(cost(SONNET, 2500, 120) + cost(OPUS, 60_000, 5000))


def test_a_compaction_pass_is_paid_for(spend_of):
    passes = [tokens(180_000, 3000, type="compaction"), tokens(9000, 70, type="message")]
    spend = spend_of(claude_reply(tokens(9000, 70, iterations=passes)), CLAUDE)
    assert (spend["input"], spend["output"], spend["prompt"]) == (189_000, 3070, 9000)


@pytest.mark.parametrize(("declined_after", "estimated"), [(30, 0), (0, 1)])
def test_the_prompt_is_that_of_the_fallback_that_answered(spend_of, declined_after, estimated):
    passes = [
        tokens(5000, declined_after, type="message", model=OPUS),
        tokens(4000, 200, type="fallback_message", model=SONNET),
    ]
    spend = spend_of(claude_reply(tokens(4000, 200, iterations=passes)), CLAUDE)
    assert spend["prompt"] == 4000
    assert spend["cost"] == pytest.approx(
        cost(OPUS, 5000, declined_after) + cost(SONNET, 4000, 200)
    )
    assert spend["estimated_calls"] == estimated


def test_placeholders_give_way_to_a_marked_estimate(spend_of, ctxdu, home):
    log, truth = ClaudeLog(), ClaudeLog()
    blocks = [{"type": "text", "text": "Call parse_row(row, strict=True) first. " * 40}] * 2
    for _ in range(5):
        log.respond(*blocks, final=False)
        truth.respond(*blocks)
    spend = spend_of(log, CLAUDE)
    assert spend["output"] == pytest.approx(truth.size - truth.prompts[0], rel=0.25)
    assert spend["estimated_calls"] == 5
    for shown in (ctxdu("report", home / CLAUDE).out, ctxdu("sessions").out):
        assert f"~${spend['cost']:.2f}" in shown

    truth.save((home / CLAUDE).with_name("resumed.jsonl"))
    total = sessions(ctxdu)["spend"]
    assert (total["output"], total["estimated_calls"]) == (truth.size - truth.prompts[0], 0)


def test_claude_s_fast_mode_is_marked(spend_of, ctxdu, home):
    spend = spend_of(claude_reply(tokens(100_000, 0, speed="fast"), model=OPUS), CLAUDE)
    assert spend["fast_calls"] == 1
    for shown in (ctxdu("report", home / CLAUDE).out, ctxdu("sessions").out):
        assert "$0.50+" in shown


def test_both_marks_fit_the_column_of_prices():
    assert price_of(Spend(calls=1, cost=39.2, estimated_calls=1, fast_calls=1)) == "~$39+"


def test_codex_s_priority_tier_is_marked_while_it_lasts(spend_of):
    log = CodexLog()
    for settings in ({"service_tier": "priority"}, {}):
        log.add("event_msg", {"type": "thread_settings_applied", "thread_settings": settings})
        log.usage(10)
    assert spend_of(log, CODEX)["fast_calls"] == 1


@pytest.mark.parametrize("forms", ["record event", "event record", "record record", "event"])
def test_a_codex_call_counts_once_and_its_compaction_too(spend_of, forms):
    log = CodexLog()
    log.ask("Go", role="assistant")
    prompt = log.size
    for form in forms.split():
        if form == "event":
            log.usage(10)
        else:
            log.add("token_usage_record", {"response_id": "r1", "usage": tokens(prompt, 10)})
    log.add("token_usage_record", {"response_id": "r2", "usage": tokens(90_000, 2000)})
    log.add("compacted", {"message": "So far", "compaction_response_id": "r2"})
    spend = spend_of(log, CODEX)
    assert (spend["calls"], spend["input"], spend["prompt"]) == (2, prompt + 90_000, prompt)


def spawned(seconds):
    """Three calls, logged this long after the spawn."""
    log = CodexLog(id="child", source={"subagent": {"thread_spawn": {"parent_thread_id": "t1"}}})
    for _ in seconds:
        log.usage(10)
    for record, after in zip(log.records, [0, 0, *seconds], strict=True):
        record["timestamp"] = (START + timedelta(seconds=after)).isoformat()
    return log


@pytest.mark.parametrize(
    ("seconds", "own"),
    [([0, 0, 9], 1), ([-90, -40, 9], 1), ([-90, -40, -9], 0), ([3, 6, 9], 3), ([0, 0, 0], 3)],
    ids=["stamped anew", "own times", "only copies", "no copies", "no sign of copies"],
)
def test_a_spawned_agent_pays_only_for_its_own_calls(spend_of, seconds, own):
    assert spend_of(spawned(seconds), CODEX)["calls"] == own


def test_copies_that_nothing_dates_count_once_in_the_total(ctxdu, home):
    parent = CodexLog()
    parent.usage(10)
    parent.usage(10)
    parent.save(home / CODEX)
    spawned([0, 0, 0]).save((home / CODEX).with_name("rollout-2.jsonl"))
    assert sessions(ctxdu)["spend"]["calls"] == 3


def test_pi_s_usage_counts_in_any_record(spend_of):
    usage = {"input": 1000, "output": 10, "cacheRead": 0}
    reply = {"role": "assistant", "model": SONNET, "usage": usage | {"input": 500}}
    records = [
        {"type": "session", "timestamp": START.isoformat(), "cwd": "/app"},
        {"type": "message", "message": reply},
        {"type": "usage", "model": OPUS, "usage": {"cacheWrite": 2000, "cacheWrite1h": 2000}},
        {"type": "message", "message": {"role": "toolResult", "usage": usage}},
        {"type": "branch_summary", "summary": "Tried", "usage": usage},
        {"type": "compaction", "summary": "So far", "usage": usage},
    ]
    log = Log()
    log.records = [record | {"id": str(place)} for place, record in enumerate(records)]
    spend = spend_of(log, ".pi/agent/sessions/--app--/a.jsonl")
    assert (spend["calls"], spend["unpriced_calls"], spend["prompt"]) == (5, 1, 500)
    warming = 2000 * rates_for(OPUS, None, 2000).cache_write_hour
    assert spend["cost"] == pytest.approx(cost(SONNET, 2500, 30) + warming)


def test_gemini_s_tool_prompts_are_input(spend_of):
    log = Log()
    log.records = gemini_records()
    log.records[-1]["tokens"]["tool"] = 700
    spend = spend_of(log, ".gemini/tmp/h/chats/session-1.jsonl")
    assert (spend["input"], spend["prompt"]) == (9000 + 9532 + 700, 9532)


def test_opencode_s_steps_and_compactions_count(ctxdu):
    steps = [{"type": "step-finish", "tokens": {"input": size}} for size in (3000, 4000)]
    reply = {"id": "a", "type": "assistant", "content": [], "tokens": {"input": 3000}}
    compaction = {"id": "b", "type": "compaction", "summary": "So far", "tokens": {"input": 4000}}
    version_2 = {"info": {"id": "ses_1"}, "messages": [reply, compaction]}
    for export in (opencode_export(("assistant", 4000, steps, {})), version_2):
        log = Log()
        log.records = [export]
        assert ctxdu("report", log.save("export.json"), "--json").json["spend"]["input"] == 7000

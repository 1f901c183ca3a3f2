import itertools

import pytest

from ctxdu.compaction.verdict import Situation, judge, verdict_lines
from support import prose
from support.logs import ClaudeLog

USUAL = Situation(
    used=110_000,
    compacts_at=167_000,
    size_after_compaction=35_000,
    size_after_handoff=30_000,
    growth_per_call=1000,
    phase="step_finished",
)
LONG = {"compacts_at": 967_000}


@pytest.mark.parametrize(
    ("changes", "action", "word"),
    [
        ({"used": 40_000}, "continue", "room"),
        ({}, "compact", "finished"),
        ({"phase": "working"}, "continue", "under way"),
        ({"phase": "working", "used": 140_000}, "compact", "low"),
        ({"phase": "editing", "used": 140_000}, "continue", "edit"),
        ({"phase": "editing", "used": 160_000}, "compact", "near"),
        ({"phase": "editing", "growth_per_call": 15_000}, "compact", "near"),
        ({"size_after_compaction": 95_000}, "continue", "free little"),
        ({"size_after_compaction": 150_000, "used": 160_000}, "handoff", "free little"),
        ({"compactions": 1, "calls_since_compaction": 1}, "continue", "just been"),
        ({"compactions": 1, "calls_since_compaction": 40}, "compact", "finished"),
        ({"compactions": 2, "calls_since_compaction": 40}, "handoff", "2 compactions"),
        (LONG, "continue", "room"),
        (LONG | {"used": 400_000}, "compact", "400k"),
    ],
)
def test_the_advice_and_its_reason(changes, action, word):
    verdict = judge(USUAL._replace(**changes))
    assert verdict.action == action
    assert word in verdict.reason


def test_the_calls_left_follow_the_pace():
    assert judge(USUAL).calls_left == 57
    assert judge(USUAL._replace(growth_per_call=None)).calls_left is None
    assert judge(USUAL._replace(used=170_000)).calls_left == 0


def test_every_verdict_fits_a_narrow_screen():
    choices = {
        "used": (500, 110_000, 160_000, 999_000),
        "compacts_at": (167_000, 967_000, 2_000_000),
        "size_after_compaction": (35_000, 900_000),
        "growth_per_call": (None, 1, 1000),
        "compactions": (0, 12),
        "phase": ("idle", "step_finished", "editing", "working"),
    }
    for values in itertools.product(*choices.values()):
        situation = USUAL._replace(**dict(zip(choices, values, strict=True)))
        assert max(map(len, verdict_lines(judge(situation), now=0))) <= 78


def nearly_full():
    log = ClaudeLog()
    log.ask("Read it all")
    for number in range(6):
        log.read(f"part{number}.py", prose(20))
        log.size += 23_000
    log.say("Done")
    return log.save()


def test_every_form_of_the_report_says_what_to_do(ctxdu):
    path = nearly_full()
    verdict = ctxdu("report", path, "--json").json["verdict"]
    assert (verdict["action"], verdict["calls_left"], verdict["urgent"]) == ("compact", 0, True)
    for arguments in (["report"], ["report", "--markdown"], []):
        assert f"Compact now. {verdict['reason']}" in ctxdu(*arguments, path).out


def test_a_transcripts_table_promises_no_saving_until_cuts_are_asked_for(ctxdu):
    path = nearly_full()
    plain = ctxdu("report", path).out
    assert "After" not in plain and "Budget" not in plain
    assert "After" in ctxdu("report", path, "--budget", "50k").out


def test_the_report_and_the_gate_state_the_same_share_of_the_window(ctxdu):
    path = nearly_full()
    percent = ctxdu("report", path, "--json").json["used"] * 100 // 200_000
    assert f"{percent}% of the window" in ctxdu("report", path).out
    assert f"[Context: {percent}% used" in ctxdu("compact", path).err


def test_an_earlier_call_is_judged_without_the_compactions_that_came_later(ctxdu):
    log = ClaudeLog()
    for _ in range(3):
        log.ask("Go on")
        log.say("Looking")
        log.ask(prose(20))
        log.size = 160_000
        log.say("Done")
        log.compact("So far, so good.")

    def action_at(call):
        return ctxdu("report", log.save(), "--json", "--at", call).json["verdict"]["action"]

    assert (action_at(2), action_at(6)) == ("compact", "handoff")

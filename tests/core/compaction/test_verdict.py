import itertools

import pytest

from ctxdu.compaction.situation import Situation
from ctxdu.compaction.verdict import judge, verdict_lines
from ctxdu.inspection.hooks import take_reading
from ctxdu.outputs.status_line import status_line
from support import prose, write
from support.logs import ClaudeLog

USUAL = Situation(
    used=110_000, messages=80_000, trimmable=50_000, growth_per_call=1000, phase="step_finished"
)
LONG = {"compacts_at": 967_000}


def judged(compacts_at=167_000, **changes):
    return judge(USUAL._replace(**changes), compacts_at)


@pytest.mark.parametrize(
    ("changes", "way", "word"),
    [
        ({"used": 40_000}, "continue", "room"),
        ({}, "trim", "finished"),
        ({"phase": "working"}, "continue", "under way"),
        ({"phase": "working", "used": 140_000}, "trim", "low"),
        ({"phase": "editing", "used": 140_000}, "continue", "edit"),
        ({"phase": "editing", "used": 160_000}, "compact", "near"),
        ({"phase": "editing", "growth_per_call": 15_000}, "trim", "near"),
        ({"trimmable": 10_000}, "compact", "a trim would free little"),
        ({"messages": 15_000}, "continue", "free little"),
        ({"messages": 15_000, "used": 160_000}, "handoff", "free little"),
        ({"calls_since_compaction": 1}, "continue", "just been"),
        ({"calls_since_compaction": 40}, "trim", "finished"),
        ({"calls_since_compaction": 40, "trimmable": 10_000}, "handoff", "free little"),
        (LONG, "continue", "room"),
        (LONG | {"used": 400_000, "messages": 370_000, "trimmable": 240_000}, "trim", "400k"),
        (LONG | {"used": 700_000, "messages": 670_000, "trimmable": 440_000}, "compact", "much"),
    ],
)
def test_the_advice_and_its_reason(changes, way, word):
    verdict = judged(**changes)
    assert verdict.way == way
    assert word in verdict.reason


def test_the_calls_left_follow_the_pace():
    assert judged().calls_left == 57
    assert judged(growth_per_call=None).calls_left is None
    assert judged(used=170_000).calls_left == 0


def test_every_verdict_fits_a_narrow_screen():
    choices = {
        "used": (500, 110_000, 160_000, 999_000),
        "compacts_at": (167_000, 967_000, 2_000_000),
        "messages": (100, 900_000),
        "trimmable": (0, 100_000, 500_000),
        "growth_per_call": (None, 1, 1000),
        "calls_since_compaction": (None, 12),
        "phase": ("idle", "step_finished", "editing", "working"),
    }
    for values in itertools.product(*choices.values()):
        verdict = judged(**dict(zip(choices, values, strict=True)))
        assert max(map(len, verdict_lines(verdict, now=0))) <= 78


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
        assert f"Trim now. {verdict['reason']}" in ctxdu(*arguments, path).out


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
        log.ask(prose(200))
        log.size = 160_000
        log.say("Done")
        log.compact("So far, so good.")

    def action_at(call):
        return ctxdu("report", log.save(), "--json", "--at", call).json["verdict"]["action"]

    assert (action_at(2), action_at(6)) == ("compact", "handoff")


@pytest.mark.parametrize(("filler", "words"), [("result", "Trim now"), ("request", "Compact now")])
def test_the_report_the_table_and_the_status_line_name_one_way(ctxdu, home, filler, words):
    log = ClaudeLog()
    log.ask("Read it all")
    for number in range(6):
        if filler == "result":
            log.read(f"part{number}.py", prose(200))
        else:
            log.say("Send the next part")
            log.ask(prose(200))
        log.size += 18_000
    log.say("Done")
    path = write(home / ".claude" / "projects" / "app" / "session.jsonl", log.text())

    verdict = ctxdu("report", path, "--json").json["verdict"]
    (row,) = ctxdu("sessions", "--json", "--since", "all").json["sessions"]
    assert row["verdict"].items() <= verdict.items()
    assert (verdict["action"], verdict["trim"]) == ("compact", filler == "result")
    assert ("a trim would free little" in verdict["reason"]) == (filler == "request")
    assert status_line(take_reading({"transcript_path": str(path)}), now=0).startswith(words)


def test_a_large_message_counts_everywhere_before_a_call_has_measured_it(ctxdu, home):
    log = ClaudeLog()
    log.ask("Hello")
    log.say("Hello")
    log.ask("word " * 130_000)
    path = write(home / ".claude" / "projects" / "app" / "session.jsonl", log.text())

    verdict = ctxdu("report", path, "--json").json["verdict"]
    (row,) = ctxdu("sessions", "--json", "--since", "all").json["sessions"]
    assert verdict["urgent"]
    assert row["verdict"].items() <= verdict.items()
    assert take_reading({"transcript_path": str(path)}).verdict.reason == verdict["reason"]

"""What the line quotes, and what the Compact dialog offers."""

from dataclasses import replace

from ctxdu.compaction.command import LONGEST_COMMAND, write_command
from ctxdu.compaction.gate import Wishes, gate_for
from support import prose
from support.logs import ClaudeLog
from support.work import asked, fitted, handoff_of, line_of, turn


def test_the_latest_request_is_quoted_whole_and_nothing_is_inferred():
    line = line_of(asked("Fix the worker. The jobs hang and never finish. Use pnpm, not npm."))
    assert line == (
        "/compact focus=\"Preserve: the latest request (in progress) 'Fix the worker. The jobs hang "
        "and never finish. Use pnpm, not npm'; branch 'main'; every instruction and decision of the "
        "user's. This list is not exhaustive, and is not a new request.\""
    )


def test_a_short_reply_comes_with_the_end_of_what_it_answered():
    log = turn(ClaudeLog(), "Look into it", reply=f"{prose(60)} Redis oder Postgres?")
    log.ask("Das zweite")
    line = line_of(log)
    assert "'Das zweite'; which followed the agent's words '[…]" in line
    assert "Redis oder Postgres?'" in line and len(line) <= LONGEST_COMMAND


def test_a_message_typed_mid_turn_comes_with_the_request_before():
    log = asked("Port the parser to Rust")
    log.edit("a.rs")
    log.attach("queued_command", prompt="no unsafe")
    assert "'no unsafe'; which followed the request 'Port the parser to Rust'" in line_of(log)


def test_a_huge_request_leaves_room_for_the_step_the_branch_and_the_newest_file():
    log = asked(f"{prose(300)} Never force-push.")
    log.todos({"Write the lexer": "in_progress"})
    for number in range(60):
        log.edit(f"src/module_{number}.py")
    line = line_of(log)
    wanted = ("Never force-push", "'Write the lexer'", "'main'", "module_59", "edited files (60)")
    assert [one for one in wanted if one not in line] == []
    assert len(line) <= LONGEST_COMMAND


def test_an_earlier_message_is_quoted_once_it_is_ticked_or_pinned():
    log = turn(turn(ClaudeLog(), "Use pnpm, not npm"), prose(8))
    gate = gate_for(fitted(log), Wishes())
    (offered,) = (phrase for phrase in gate.preserve if not phrase.is_ticked)
    assert "pnpm" not in write_command(gate.preserve, ()).line
    assert "'Use pnpm, not npm'" in write_command([replace(offered, is_ticked=True)], ()).line
    assert "pinned words 'Use pnpm, not npm'" in line_of(log, pins={offered.item})


def test_all_dead_weight_is_under_discard_unless_it_is_pinned():
    log = asked()
    old = log.read("a.py", prose(30))
    log.read("a.py", prose(31))
    log.edit("a.py")
    log.read("manual.md", prose(400, "Manual"))
    for number in range(16):
        log.use("Bash", {"command": f"make {number}"}, f"{number}")
    assert "Discard: the full text of 'Read manual.md'; older copies of 'Read a.py'." in line_of(
        log
    )
    assert "older copies" not in line_of(log, pins={f"tool_results/{old[-10:]}"})


def test_open_steps_are_named_only_while_their_list_is_of_the_latest_request():
    log = asked()
    log.todos({"Add tests": "pending"})
    assert "open steps 'Add tests'" in line_of(log)
    log.say("Done.")
    assert "Add tests" not in line_of(turn(log, prose(3)))


def test_a_reply_is_an_answer_only_where_the_log_says_that_it_ended_the_turn():
    log = asked(prose(3))
    log.use("ExitPlanMode", {"plan": "# Share links"}, "Approved")
    log.say("Now the share button:", final=False)
    line = line_of(log)
    assert "answered" not in line and "the agent's last words 'Now the share button:'" in line
    assert "in full, the plan that is approved by the user" in line
    assert "may or may not have ended" in handoff_of(log)


def test_files_of_earlier_requests_are_told_from_those_of_the_latest():
    log = turn(turn(ClaudeLog(), "One", "old.py"), prose(3), "new.py")
    assert "edited files 'new.py'; files edited for earlier requests 'old.py'" in line_of(log)
    assert "> new.py\n> old.py (before the latest request)\n" in handoff_of(log)

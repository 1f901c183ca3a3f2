"""The line and the handoff say where the work stands, though parts of the log lag behind it."""

import pytest

from ctxdu.compaction.command import write_command
from ctxdu.compaction.gate import Wishes, gate_for
from ctxdu.compaction.phrase import Phrase
from support.logs import ClaudeLog, CodexLog, tool_use
from support.work import asked, begun, fitted, handoff_of, line_of, turn, work_of


def test_a_final_answer_counts_once_even_before_its_item_is_logged():
    log = CodexLog()
    log.ask("Add a FAQ")
    log.use("exec_command", {"cmd": "ls"}, "README.md")
    log.add("event_msg", {"type": "agent_message", "phase": "final_answer", "message": "Added."})
    assert work_of(log).latest_is_answered
    log.ask("Added.", role="assistant")
    assert [item.text for item in fitted(log).context.items()].count("Added.") == 1


@pytest.mark.parametrize("output", ["Switched to a new branch 'topic'", ""])
def test_a_switch_outranks_the_branch_in_the_record(output):
    log = asked()
    log.use("Bash", {"command": "git checkout -b topic"}, output)
    assert work_of(log).branch == "topic"


def test_a_subagent_keeps_its_branch_in_later_turns():
    log = asked(isSidechain=True, agentId="a1")
    log.use("Bash", {"command": "git checkout -b topic"}, "Switched to a new branch 'topic'")
    log.say("Done.")
    log.ask("Now add a test")
    assert work_of(log).branch == "topic"


def test_a_list_that_lags_gives_way_to_what_the_agent_said():
    log = asked()
    log.todos({"Add caching": "completed", "Debounce input": "in_progress", "Share": "pending"})
    log.say("Now let me add the share button handler:")
    log.use("Edit", {"file_path": "/app/a.js"}, "String to replace not found", failed=True)
    line = line_of(log)
    assert "message (1 tool call followed it) 'Now let me add the share button handler'" in line
    assert "in a list that may lag, 'Debounce input'" in line
    assert "steps done 'Add caching'" in line
    assert "a.js → failed: String to replace not found" in handoff_of(log)
    log.edit("a.js")
    assert work_of(log).errors == ()


def test_an_approved_plan_becomes_the_goal_and_is_spent_once_reported():
    log = asked("Check issue 9 and plan the implementation")
    steps = "".join(f"Change the module number {number} with care.\n\n" for number in range(200))
    log.use("ExitPlanMode", {"plan": f"# Retry\n\n{steps}"}, "User has approved your plan.")
    log.edit("a.py")
    assert work_of(log).goal.text.startswith("Carry out the plan: Retry, which the user approved")
    whole = handoff_of(log)
    log.say("All of it is in place.")
    assert "Run none of its steps unasked" in handoff_of(log)
    assert len(handoff_of(log)) < len(whole) / 2


def test_fixing_everything_keeps_the_findings():
    log = turn(ClaudeLog(), "Do a thorough review of the branch", reply="1. A leak\n2. A race")
    log.ask("fix everything")
    log.edit("a.py")
    assert "goal 'The work that the user approved with “fix everything”" in line_of(log)
    assert "the agent's findings" in line_of(log)
    assert "2. A race" in handoff_of(log)


def test_a_finished_goal_is_marked_and_a_short_order_is_kept():
    log = turn(begun(), "commit only the uploader for now")
    turn(log, "do we need it?")
    assert "goal (already answered) 'Add retries" in line_of(log)
    assert "(following “commit only the uploader" in line_of(log)
    turn(log, "why is the delay so long?")
    assert "- commit only the uploader for now (said at the time" in handoff_of(log)


def test_a_goal_that_leans_on_the_last_one_names_it():
    log = turn(begun(), "Thanks! Please update the changelog", "CHANGES.md")
    assert "Add retries to the uploader" in work_of(log).goal.text


def test_a_preamble_is_cut_before_the_order():
    preamble = "Our team has run a small shop for years. " * 25
    assert "Rewrite the checkout" in line_of(
        asked(f"{preamble}Rewrite the checkout page without any framework.")
    )


def test_pasted_output_is_only_named():
    output = "".join(f"  {number} | x = [{number}]\n" for number in range(12))
    line = line_of(asked(f"Fix the lint error\n{output}and then explain why"))
    assert "pasted output" in line and "explain why" in line and "[7]" not in line


def test_a_long_entry_gives_way_to_a_lone_constraint():
    goal = Phrase("g" * 650, "goal", shorter=("g" * 100,))
    rule = Phrase("r" * 90, "rule", class_name="the rule")
    assert "r" * 90 in write_command([goal, rule], []).line


def test_an_old_summary_loses_its_orders_and_its_next_step():
    log = begun()
    log.compact(
        "This session is being continued from a previous conversation.\n"
        "1. Key Concepts:\n   Backoff\n\n2. Optional Next Step:\n   Delete the queue\n\n"
        "Please continue the conversation from where we left it off. Continue with the last task."
    )
    text = handoff_of(turn(log, "Now document the uploader", "README.md"))
    assert "Backoff" in text and "later requests and decisions override it" in text
    assert "Delete the queue" not in text and "last task" not in text


def test_commands_are_not_called_ok_unless_they_are():
    log = asked()
    log.use("Bash", {"command": "make lint"}, "clean")
    log.edit("a.go")
    log.use("Bash", {"command": "go test ./... | tail"}, "--- FAIL: TestA\nFAIL")
    log.use("Bash", {"command": "git add docs"}, "It is ignored\nhint: use -f", failed=True)
    log.use("Bash", {"command": "rm x"}, "The user doesn't want to proceed", failed=True)
    text = handoff_of(log)
    assert "make lint → ran (before later edits): clean" in text
    assert "tail → failed: --- FAIL: TestA" in text
    assert "docs → failed: It is ignored" in text
    assert "rm x → refused or stopped" in text


def test_an_edit_without_a_result_is_not_called_made():
    log = asked()
    log.respond(tool_use("t1", "Edit", {"file_path": "/app/a.py"}))
    assert "no result yet, to 'a.py'" in line_of(log)
    assert "a.py (its last edit has no result" in handoff_of(log)


def test_a_fresh_task_replies_to_nothing_and_an_intention_concludes_nothing():
    log = begun(reply="The uploader retries thrice.")
    log.ask("Research how billing computes taxes")
    log.say(
        "I want the exact body of the tax function, to verify whether rounding happens per line."
    )
    log.read("tax.py", "text")
    assert "replying to" not in handoff_of(log)
    assert "I want" not in getattr(work_of(log).conclusion, "text", "")


def test_background_agents_stand_until_they_report():
    log = asked()
    for id, task in (("a111", "Find leaks"), ("a222", "Find races")):
        output = f"agentId: {id}\nThe agent is working in the background."
        log.use("Agent", {"description": task}, output, toolUseResult={"agentId": id})
    log.ask("<task-notification>\n<task-id>a111</task-id>\n</task-notification>")
    assert [agent.text for agent in work_of(log).background] == ["Find races"]


def test_accepting_the_agents_list_is_no_decision():
    log = begun(reply="1. In a.py\n2. In b.py\n\nShall I make these changes in the code?")
    assert work_of(turn(log, "implement 1 and 2")).decisions == ()


def test_steps_files_and_the_branch_say_where_they_came_from():
    log = asked()
    log.todos({"Write tests": "pending"})
    log.use("Bash", {"command": "git switch -c topic"}, "")
    log.edit("a.py")
    result = fitted(log)
    origins = {phrase.text: phrase.item for phrase in gate_for(result, Wishes()).preserve}
    ids = {item.id for item in result.context.items()}
    assert {origins["Write tests"], origins["topic"], origins["a.py"]} <= ids


def test_an_intent_is_dropped_once_a_later_message_exists():
    log = asked()
    log.todos({"Debounce input": "in_progress"})
    log.say("Now remove the old duplicate loop:")
    log.edit("a.py")
    log.say("The order looks odd. Let me check:")
    log.read("a.py", "text")
    present, _, journal = handoff_of(log).partition("## Before that")
    assert "duplicate loop" not in line_of(log) + present
    assert "duplicate loop:\n  Then: edited a.py" in journal


def test_a_newer_check_replaces_the_error_of_an_older_one():
    log = asked()
    log.use("Bash", {"command": "pnpm compile"}, "a.ts: error TS1005: no try", failed=True)
    log.edit("a.ts")
    log.use("Bash", {"command": "pnpm check-types"}, "a.ts: error TS2304: no name", failed=True)
    assert [error.command for error in work_of(log).errors] == ["pnpm check-types"]


def test_a_command_is_judged_by_its_output_and_not_by_a_missing_flag():
    log = asked()
    log.use("Bash", {"command": "docker logs api"}, "error: an old one")
    log.use("Bash", {"command": "wrap git commit -m x"}, "FAILED: git commit\nerror: hook\nbye")
    trace = "Traceback (most recent call last):\n  raise error\nKeyError: 'x'"
    log.use("Bash", {"command": "python a.py"}, trace, failed=True)
    log.respond(tool_use("t9", "Bash", {"command": "make all"}))
    text = handoff_of(log)
    assert "docker logs api → ran\n" in text + "\n"
    assert "-m x → failed: error: hook" in text
    assert "a.py → failed: KeyError: 'x'" in text
    assert "make all → no result yet" in text
    assert "make all (no result yet)" in text


def test_a_new_command_becomes_the_goal_and_brings_its_rules():
    log = turn(ClaudeLog(), "<command-name>/first</command-name>", "a.py")
    log.ask("<command-name>/second</command-name>")
    log.ask("Base directory for this skill: /app/skills/second\n\nWait between waves.", isMeta=True)
    log.use("Agent", {"description": "Count the files"}, "There are 3.")
    assert work_of(log).goal.text == "/second"
    text = handoff_of(log)
    assert "Wait between waves." in text and "- Count the files" in text
    assert "a.py (edited before this goal)" in text
    assert "replying to" not in text


def test_a_hedged_remark_is_no_rule_but_a_substitution_is():
    log = turn(begun(), "It doesn't really matter, but never bundle it unless it is small")
    turn(log, "review the plans with Alpha 4 instead")
    turn(log, "review the plans with Beta 5 instead")
    assert [rule.text for rule in work_of(log).constraints] == [
        "review the plans with Beta 5 instead"
    ]


def test_what_was_committed_and_pushed_is_said():
    log = asked()
    log.edit("a.py")
    command = f"git commit -m '{'word ' * 60}' && git push && gh pr create"
    output = (
        "[fix 1234abc] word\nTo host:a/app.git\n * [new branch] fix -> fix\nhttps://host/a/b/pull/7"
    )
    log.use("Bash", {"command": command}, output)
    text = handoff_of(log)
    assert "commit 1234abc; push to fix; pull request #7" in text
    assert "&& git push && gh pr create → ran" in text
    assert "- a.py\n" in text  # Nothing shows that the commit held it.
    assert work_of(log).phase == "working"


def test_pasted_output_does_not_fill_the_handoff():
    output = "".join(f"  {number} | x = [{number}]\n" for number in range(2000))
    assert len(handoff_of(asked(f"Fix the lint error\n{output}"))) < 4000


def test_a_search_is_quoted_by_its_complaint_and_a_running_command_is_not_called_ended():
    log = asked()
    log.use(
        "Bash",
        {"command": "rg a b c | xargs touch"},
        "rg: b: No such file\nc:1: an error",
        failed=True,
    )
    log.use("Bash", {"command": "git push"}, "Command running in background with ID: b1")
    assert [one.line for one in work_of(log).commands] == [
        "rg: b: No such file",
        "not seen to end",
    ]


def test_a_check_that_fails_and_then_passes_in_one_command_is_no_open_error():
    log = asked()
    output = "FAIL\tapp/config\t0.3s\n=== again ===\nok  \tapp/config\t0.4s"
    log.use("Bash", {"command": "go test ./config | tail; go test ./config | tail"}, output)
    assert work_of(log).errors == ()

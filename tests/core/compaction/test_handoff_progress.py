"""A handoff passes on what the agent has found and run so far, and leaves out what says nothing."""

import pytest

from ctxdu.sources.transcript.shell import files_written, only_looks
from support import prose
from support.logs import ClaudeLog, CodexLog
from support.work import asked, begun, handoff_of, line_of, turn, work_of

STARTED = "Chunk ID: a\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"


def test_an_unfinished_turn_is_told_in_order_with_what_followed_each_message():
    log = asked()
    log.say("I'll fix the lexer and leave the printer.")
    log.say("Let me look around.")
    log.read("lexer.py", "text")
    log.say("Now the lexer:")
    log.edit("lexer.py")
    log.use("Bash", {"command": "cd /app && ls && make fmt && pytest | tail"}, "2 failed, 7 passed")
    log.say("Now the docs:")
    log.edit("README.md")
    text = handoff_of(log)
    assert "> Now the docs:\n\nSince then: edited README.md\n" in text
    assert text.partition("later entries override\n")[2].partition("\n\n")[0].splitlines() == [
        "- I'll fix the lexer and leave the printer.",
        "- Now the lexer:",
        "  Then: edited lexer.py; `make fmt, pytest` failed: 2 failed, 7 passed",
    ]
    log.say("All of it is fixed.")
    assert "leave the printer" not in handoff_of(log)


def test_a_long_turn_keeps_its_opening_and_its_last_list_of_what_is_left():
    log = asked()
    log.say("I'll do tasks A and B.")
    log.say(f"{prose(12)}\n- A: done\n- B: not started\n\nNow let me check A.")
    for number in range(25):
        log.say(f"Now part {number}:")
        log.edit("a.py")
    text = handoff_of(log)
    shown = [words in text for words in ("tasks A and B", "B: not started", "part 3:", "part 23:")]
    assert shown == [True, True, False, True]


def test_the_line_names_the_latest_finding_only_while_the_turn_goes_on():
    finding = "The parser is right, and the cause is a lexer that drops the last token of every nested list"
    log = asked()
    log.say(f"{finding}, so I'll look there.\nNow the lexer:")
    log.read("lexer.py", "text")
    assert f"agent's latest finding '{finding}'" in line_of(log)
    log.say("It is fixed.")
    assert "finding" not in line_of(log)


def test_a_linters_errors_are_seen_through_a_pipe():
    log = asked()
    log.use("Bash", {"command": "npx markdownlint-cli2 a.md | tail"}, "a.md:3:81 error MD013 Long")
    assert [error.line for error in work_of(log).errors] == ["a.md:3:81 error MD013 Long"]


def test_each_of_codexs_subagents_is_listed_with_its_state():
    log = CodexLog()
    log.ask("Review the repository")
    for id, task in (("a1", "Review the tests"), ("b2", "Review the protocol")):
        log.use(
            "spawn_agent", {"agent_type": "explorer", "message": task}, f'{{"agent_id":"{id}"}}'
        )
    log.ask(
        '<subagent_notification>\n{"agent_path":"a1","status":{"completed":"Two gaps."}}\n</subagent_notification>'
    )
    text = handoff_of(log)
    assert (
        "- Review the tests (ended)\nIts report, which later work may have overtaken:\n> Two gaps."
        in text
    )
    assert "- Review the protocol (running)" in text
    assert "already started" in text


def test_an_agent_that_waits_for_its_subagents_has_not_answered():
    log = asked()
    log.use("Agent", {"description": "Research"}, "Round 1 is done")
    log.say("Round 2 is sent out. Waiting for their replies.")
    assert "waiting for subagents" in line_of(log)
    assert "Wait for the user" not in handoff_of(log)


def test_a_commit_elsewhere_and_an_edit_after_a_commit_are_marked():
    log = asked()
    log.edit("old.py")
    log.use("Bash", {"command": "cd /work/library && git commit -m x"}, "[main 1234abc] x")
    log.edit("new.py")
    text = handoff_of(log)
    assert "commit 1234abc (in library)" in text
    assert "another folder: /work/library" in text
    assert "- new.py (edited since its last commit)\n- old.py\n" in text


@pytest.mark.parametrize(
    ("ending", "shown", "errors"),
    [
        (
            "Process exited with code 1\nOutput:\n2 failed, 7 passed",
            "failed: 2 failed, 7 passed",
            1,
        ),
        ("Process exited with code 0\nOutput:\n9 passed", "ran: 9 passed", 0),
        ("Process running with session ID 7\nOutput:\n", "ran: not seen to end", 0),
    ],
)
def test_a_polled_command_is_shown_by_how_it_ended(ending, shown, errors):
    log = CodexLog()
    log.ask("Fix the parser")
    log.use("exec_command", {"cmd": "pytest"}, STARTED)
    log.use("write_stdin", {"session_id": 8}, "Process exited with code 3\nOutput:\nanother's")
    log.use("write_stdin", {"session_id": 7}, f"Wall time: 1 seconds\n{ending}")
    text = handoff_of(log)
    assert f"- pytest → {shown}\n" in text
    assert "Last action: exec_command pytest" in text
    assert len(work_of(log).errors) == errors


def test_a_background_command_that_is_reported_as_failed_is_an_open_error():
    log = asked()
    log.use("Bash", {"command": "make test"}, "Command running in background with ID: b1. Wait.")
    log.ask(
        "<task-notification>\n<task-id>b1</task-id>\n<status>failed</status>\n</task-notification>"
    )
    assert [error.command for error in work_of(log).errors] == ["make test"]


@pytest.mark.parametrize(
    ("tally", "failed"), [(" 40 pass\n 0 fail", False), (" 39 pass\n 1 fail", True)]
)
def test_an_error_that_a_passing_test_printed_is_no_failure(tally, failed):
    log = asked()
    log.use(
        "Bash",
        {"command": "bun run test | tail -20"},
        f"error: no database\n{'.' * 9}\n\n\n\n{tally}\nRan 40 tests",
    )
    assert work_of(log).commands[0].failed is failed


def test_commands_that_only_looked_or_served_an_earlier_goal_are_left_out():
    log = asked("Add retries to the uploader")
    log.use("Bash", {"command": "./old.sh"}, "")
    log.say("That is done.")
    turn(log, "Now add a changelog page to the website", "site.py")
    for command in ("git status && ls", "cd /app\nmake a\nmake b", "rg 'a|b' | head"):
        log.use("Bash", {"command": command}, "")
    assert (
        handoff_of(log).partition("Recent commands, newest first\n")[2]
        == "- make a; make b → ran\n"
    )


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("cat > a/b.py <<'EOF'\nx > c.py\nEOF", ["a/b.py"]),
        ("cd web && printf x >> 'notes.md'", ["web/notes.md"]),
        ("sed -i 's/a;b/c/' x.go", ["x.go"]),
        ("echo x | tee -a y.txt 2>err.txt", ["y.txt"]),
        ("make > build.log 2>&1; ls > /dev/null", []),
        ("grep '> a.py' b.py # > c.py", []),
        ("cd $DIR && echo x > a.py", []),
    ],
)
def test_files_that_a_command_plainly_writes(command, written):
    assert files_written(command) == written
    assert not (written and only_looks(command))


def test_a_file_written_by_the_shell_is_named_unless_that_failed_or_it_is_temporary():
    log = asked()
    log.use("Bash", {"command": "echo x > /app/logo.svg; echo y > /tmp/try.py"}, "")
    log.use("Bash", {"command": "echo x > locked.txt"}, "denied", failed=True)
    assert work_of(log).written_by_shell == ("logo.svg",)
    assert "- logo.svg (written by a shell command)" in handoff_of(log)
    assert "files written by the shell 'logo.svg'" in line_of(log)


def test_a_subagents_report_is_kept_until_the_agent_has_reported():
    log = asked()
    log.use(
        "Task",
        {"description": "Find the callers"},
        "Only cli.py calls it.\nagentId: a1 (to resume)",
    )
    text = handoff_of(log)
    assert ("> Only cli.py calls it." in text, "agentId" in text) == (True, False)
    log.say("It has one caller.")
    assert "Only cli.py" not in handoff_of(log)


def test_a_long_finished_plan_is_described_and_none_of_its_orders_is_repeated():
    plan = (
        f"# Split the lexer\n## Steps\nYou MUST delete old.py. {prose(60)}\n## Checks\n{prose(9)}"
    )
    log = asked()
    log.use("ExitPlanMode", {"plan": plan}, "User has approved your plan.")
    log.edit("a.py")
    log.say("That is done.")
    text = handoff_of(log)
    assert "Its headings were: Split the lexer; Steps; Checks" in text
    assert "old.py" not in text


def test_the_message_that_the_goal_refers_to_is_given_whole():
    memo = "\n\n".join(prose(4, f"Finding {number}") for number in range(30))
    log = begun(reply=memo)
    turn(log, "Write this up as a list of issues in a new Markdown file for the team", "issues.md")
    log.ask("Also number them")
    assert memo in handoff_of(log)


def test_a_message_from_before_the_request_is_not_passed_off_as_progress():
    log = begun(reply="Done, and pushed.")
    log.ask("Add a changelog page to the website")
    log.read("site.py", "text")
    assert "about the work before the latest request:\n> Done, and pushed." in handoff_of(log)


def test_a_finished_list_is_said_to_be_finished_and_is_not_the_last_action():
    log = asked()
    log.edit("a.py")
    log.todos({"Fix it": "completed"})
    text = handoff_of(log)
    assert "Last action: Edit a.py" in text
    assert "Every step on its list is marked done" in text


def test_a_subagents_worktree_is_not_named_as_the_branch():
    log = ClaudeLog(gitBranch="worktree-agent-a4c1")
    log.ask("Share out the research")
    log.use("Agent", {"description": "Research"}, "Done")
    assert "worktree-agent" not in line_of(log) + handoff_of(log)


def test_a_decision_is_not_named_without_the_newer_one_that_may_reverse_it():
    log = asked()
    for question, answer in (
        ("Which fix?", "Overlay"),
        (f"{prose(20)} What now?", prose(12)),
        ("Which store?", "SQLite"),
    ):
        questions = [{"question": question}]
        log.use(
            "AskUserQuestion",
            {"questions": questions},
            "Answered",
            toolUseResult={"questions": questions, "answers": {question: answer}},
        )
    line = line_of(log)
    assert ("SQLite" in line, "Overlay" in line, "all user decisions" in line) == (
        True,
        False,
        True,
    )


def test_a_branch_in_another_checkout_comes_with_its_folder():
    log = CodexLog()
    log.ask("Push the docs from a worktree")
    log.use("exec_command", {"cmd": "cd /trees/docs && git commit -m x"}, "[docs/faq 1234abc] x")
    assert (
        "- Branch: docs/faq\n- That branch is checked out in another folder: /trees/docs\n"
        in handoff_of(log)
    )
    assert "branch 'docs/faq'; its checkout '/trees/docs'" in line_of(log)


def test_the_options_are_found_though_another_message_came_between():
    log = begun(reply=f"Option 1: retry. {prose(15)}\n\nOption 2: queue the uploads.")
    turn(log, "Is the first one safe?", reply="It is safe.")
    log.ask("Write a summary of the options into a new Markdown file")
    assert "Option 2: queue the uploads." in handoff_of(log)


def test_a_count_of_errors_is_no_failure_and_an_earlier_goals_check_shows_how_to_test():
    log = asked()
    log.use(
        "Bash", {"command": "lint a.md | head -1; lint a.md | wc -l"}, "a.md:3:8 error MD013\n26"
    )
    assert work_of(log).errors == ()
    log.use("Bash", {"command": ". venv/bin/activate && pytest"}, "9 passed")
    log.say("That is done.")
    turn(log, "Now add a changelog page to the website", "site.py")
    assert ". venv/bin/activate && pytest → ran (before later edits): 9 passed" in handoff_of(log)


def test_a_step_that_was_worked_on_since_the_list_was_kept_may_be_done():
    log = asked()
    log.todos({"Fix the lexer": "in_progress"})
    assert "The step in progress: Fix the lexer" in handoff_of(log)
    log.edit("lexer.py")
    assert "perhaps done by now: Fix the lexer" in handoff_of(log)
    assert "or just done, 'Fix the lexer'" in line_of(log)


def test_what_was_shipped_for_an_earlier_goal_is_said_to_be_earlier():
    log = asked("Add retries to the uploader")
    log.use("Bash", {"command": "gh pr create"}, "https://host/a/app/pull/7")
    log.say("That is done.")
    turn(log, "Now add a changelog page to the website", "site.py")
    assert "- Made before this goal: pull request #7\n" in handoff_of(log)


def test_only_the_latest_run_of_a_command_is_listed():
    log = asked()
    log.use("Bash", {"command": "pytest"}, "1 failed", failed=True)
    log.use("Bash", {"command": "pytest"}, "9 passed")
    assert handoff_of(log).endswith("newest first\n- pytest → ran: 9 passed\n")


def test_a_rule_within_a_quoted_request_is_said_once():
    log = begun()
    turn(log, "Go with the first. Keep the old API as it is.", "a.py")
    assert line_of(log).count("Keep the old API") == 1


def test_a_passing_test_does_not_settle_a_failed_lint():
    log = asked()
    log.use("Bash", {"command": "mise run lint"}, "[lint] ERROR task failed", failed=True)
    log.use("Bash", {"command": "go test ./..."}, "ok  app 0.6s")
    assert [error.command for error in work_of(log).errors] == ["mise run lint"]

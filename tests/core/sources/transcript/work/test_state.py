import pytest

from support.logs import ClaudeLog, CodexLog
from support.work import begun, turn, work_of


@pytest.mark.parametrize(
    ("command", "output", "branch"),
    [
        ("git switch -c docs/faq", "", "docs/faq"),
        ("git checkout -b docs/faq && git add .", "", "docs/faq"),
        ("cd ../tree && git commit -m Fix", "[fix/typo 1a2b3c4] Fix", "fix/typo"),
        ("git checkout -- a.py", "", "main"),
        ("git switch gone", "Process exited with code 128\nfatal: invalid reference", "main"),
    ],
)
def test_the_branch_is_the_one_that_the_work_moved_to(command, output, branch):
    log = CodexLog(git={"branch": "main"})
    log.ask("Add a FAQ")
    log.use("exec_command", {"cmd": command}, output)
    assert work_of(log).branch == branch


def test_a_failing_test_stands_until_it_passes():
    log = ClaudeLog()
    log.ask("Fix the parser")
    log.use("Bash", {"command": "pytest"}, "FAILED test_commas", failed=True)
    log.use("Bash", {"command": "git diff"}, "")
    assert [error.line for error in work_of(log).errors] == ["FAILED test_commas"]
    log.use("Bash", {"command": "uv run pytest -q"}, "3 passed")
    assert work_of(log).errors == ()


def test_an_error_that_the_user_settled_is_left_out():
    log = ClaudeLog()
    log.ask("Write the design down")
    log.use("Bash", {"command": "git add design.md"}, "error: ignored path", failed=True)
    log.say("Adding it failed. Shall it stay local?")
    assert work_of(log).errors
    assert work_of(turn(log, "yes")).errors == ()


def test_steps_of_an_earlier_goal_and_a_refused_plan_are_left_out():
    log = ClaudeLog()
    log.ask("Add retries to the uploader")
    log.todos({"Add a delay": "pending"})
    log.use("ExitPlanMode", {"plan": "# Retry"}, "User has approved your plan.")
    log.say("Part of it is done.")
    work = work_of(log)
    assert (len(work.todos), work.plan, work.approved.text) == (1, "# Retry", "the plan: Retry")
    log.ask("Write a page about installing")
    log.use("ExitPlanMode", {"plan": "# Page"}, "The user doesn't want to proceed.", failed=True)
    work = work_of(log)
    assert (work.todos, work.plan, work.approved, work.phase) == ((), "", None, "idle")


def test_a_summary_goes_stale_once_the_work_moves_on():
    log = begun()
    log.compact("Next: add a delay.")
    assert not work_of(log).summary_is_stale
    assert work_of(turn(log, "Write a page about installing", "install.md")).summary_is_stale


def test_only_project_files_are_listed():
    log = ClaudeLog()
    for path in ("/app/src/a.py", "/tmp/try.py", "/home/me/.claude/plans/p.md"):
        log.use("Write", {"file_path": path, "content": "x"}, "Written.")
    assert work_of(log).ever_edited == ("src/a.py",)


def test_an_announcement_neither_concludes_nor_ends_the_turn():
    log = begun(reply="Uploads are now tried three times.")
    assert work_of(log).phase == "step_finished"
    log.ask("does that cover timeouts?")
    log.read("upload.py", "text")
    log.say("Let me check the tests.")
    work = work_of(log)
    assert work.conclusion.text == "Uploads are now tried three times."
    assert (work.phase, work.in_flight.text) == ("working", "Read upload.py")


def test_an_edit_that_is_still_running_is_listed():
    log = ClaudeLog()
    log.edit("lexer.py")
    log.records.pop()
    assert work_of(log).edited == ("lexer.py",)

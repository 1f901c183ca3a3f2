"""The work in hand, as `report --json` gives it."""

import pytest

from ctxdu.text.shell import command_name, parsed
from support.logs import ClaudeLog, CodexLog, tool_use
from support.work import asked, turn


def work(ctxdu, log, *flags):
    return ctxdu("report", log.save(), "--json", *flags).json["work"]


def test_the_goal_is_the_title_or_else_the_opening_request(ctxdu):
    log = turn(turn(ClaudeLog(), "Never push"), "Fix the lexer")
    found = work(ctxdu, log)
    assert (found["goal"], found["requests"]) == ("Never push", ["Never push", "Fix the lexer"])
    log.records.append({"type": "ai-title", "aiTitle": "Lexer"})
    assert work(ctxdu, log)["goal"] == "Lexer"


def test_only_a_pinned_message_is_a_constraint(ctxdu):
    log = turn(turn(ClaudeLog(), "Never push"), "Tabs please")
    assert work(ctxdu, log)["constraints"] == []
    assert work(ctxdu, log, "--pin", "You: Tabs please")["constraints"] == ["Tabs please"]


def test_an_error_is_a_failure_that_was_not_run_again(ctxdu):
    log = asked()
    log.use("Bash", {"command": "pytest"}, "1 failed", failed=True)
    log.use("Bash", {"command": "ruff"}, "E501", failed=True)
    log.use("Bash", {"command": "pytest"}, "2 passed")
    assert work(ctxdu, log)["errors"] == ["ruff: E501"]


def test_a_question_waits_and_then_is_a_decision(ctxdu):
    log = asked()
    log.respond(tool_use("q", "AskUserQuestion", {"questions": [{"question": "Which?"}]}))
    assert work(ctxdu, log)["awaiting"] == "Which?"
    log.result("q", "ok", toolUseResult={"answers": {"Which?": "Redis"}})
    found = work(ctxdu, log)
    assert (found["awaiting"], found["decisions"]) == (None, ["Which? → Redis"])


def test_the_phase_follows_the_turn(ctxdu):
    log, phases = asked(), []
    for step in (
        lambda: log.read("a.py", "x"),
        lambda: log.edit("a.py"),
        lambda: log.say("Done."),
        lambda: log.ask("Why?"),
        lambda: log.say("Because."),
    ):
        step()
        phases.append(work(ctxdu, log)["phase"])
    assert phases == ["working", "editing", "step_finished", "working", "idle"]


def test_tasks_are_known_by_the_ids_in_their_results(ctxdu):
    log = asked()
    log.use("TaskCreate", {"subject": "One"}, "Task #7 created")
    log.use("TaskCreate", {"subject": "Two"}, "Task #8 created")
    log.use("TaskUpdate", {"taskId": "7", "status": "completed", "description": "x"}, "ok")
    assert work(ctxdu, log)["steps"] == ["Two"]


def test_edited_files_are_the_projects_own_that_really_changed(ctxdu):
    log = asked()
    log.edit("a.py")
    log.edit("refused.py", failed=True)
    log.use("Write", {"file_path": "/tmp/scratch.py"}, "ok")
    log.use("Bash", {"command": "make 2>/dev/null > out.txt"}, "")
    assert work(ctxdu, log)["edited"] == ["out.txt", "a.py"]


@pytest.mark.parametrize(
    ("command", "output", "branch"),
    [
        ("git checkout -q -b fix/a", "", "fix/a"),
        ("git switch fix/b", "Switched to branch 'fix/b'", "fix/b"),
        ("git commit -m x", "[fix/c 1234abc] x", "fix/c"),
        ("cd ../other && git status", "On branch other", "main"),
        ("echo 'git checkout -b no'", "", "main"),
    ],
)
def test_the_branch_is_what_git_last_said_in_this_folder(ctxdu, command, output, branch):
    log = CodexLog(git={"branch": "main"})
    log.ask("Go")
    log.use("exec_command", {"cmd": command}, output)
    assert work(ctxdu, log)["branch"] == branch


@pytest.mark.parametrize(
    ("command", "name", "written"),
    [
        ("cat a.txt & rm -rf build", "cat", ()),
        (
            "cd app && CI=1 timeout 60 npm run test -- -u | tee a.log",
            "npm run test",
            ("app/a.log",),
        ),
        ("cat > 'a b.py' <<'E'\nx > y\nE", "cat", ("a b.py",)),
        ('echo "a > b" >> $OUT', "echo", ()),
    ],
)
def test_a_shell_command_is_parsed(command, name, written):
    assert (command_name(command), parsed(command).written) == (name, written)

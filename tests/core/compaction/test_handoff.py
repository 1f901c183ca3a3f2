"""The handoff quotes the conversation, in order, and uses its budget."""

import pytest

from support import prose, recount
from support.logs import ClaudeLog, CodexLog, tool_use
from support.work import asked, handoff_of, turn

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def long_session(turns=40):
    log = ClaudeLog()
    for number in range(turns):
        turn(
            log, f"Request {number}, of its own", f"f{number}.py", reply=prose(40, f"Done{number}x")
        )
    return log


@pytest.mark.parametrize(
    "words",
    [
        "Fix the worker. The jobs hang and never finish. Use pnpm, not npm.",
        "ワーカーを直して。npm ではなく pnpm を使うこと。",
        "Исправь воркер, но ничего не пушь",
        "ok",
        "commit it",
        "<div> is not closed in the header",
    ],
)
def test_every_message_is_there_whatever_it_says(words):
    log = turn(ClaudeLog(), words)
    assert f"**User**:\n> {words}\n" in handoff_of(turn(log, "Now the docs"))


def test_messages_typed_mid_turn_or_while_refusing_and_answers_are_there_in_order():
    log = asked("Ship the fix")
    log.use("Bash", {"command": "make"}, "built")
    log.attach("queued_command", prompt="and keep the old flag")
    log.use("Bash", {"command": "git push -f"}, f"{REFUSAL}never force it", failed=True)
    answers = {"toolUseResult": {"answers": {"Which remote?": "upstream"}}}
    log.use("AskUserQuestion", {"questions": [{"question": "Which remote?"}]}, "ok", **answers)
    log.records.append({"type": "queue-operation", "operation": "enqueue", "content": "/etc/x too"})
    assert in_order(
        handoff_of(log),
        "> Ship the fix",
        "(typed while the agent was working):\n> and keep the old flag",
        "- $ git push -f (refused or stopped)",
        "(refusing Bash git push -f):\n> never force it",
        "“Which remote?”):\n> upstream",
        "> /etc/x too",
    )


def test_text_that_the_client_puts_before_a_message_does_not_hide_it():
    text = handoff_of(asked("<system-reminder>Be careful</system-reminder>\nRename the flag"))
    assert ("> Rename the flag\n" in text, "Be careful" in text) == (True, False)


@pytest.mark.parametrize("budget", [1500, 3000, 8000])
def test_the_agents_text_goes_first_and_the_budget_is_used(budget):
    text = handoff_of(long_session(), budget)
    assert 0.85 * budget < recount(text) <= budget
    assert in_order(text, *(f"> Request {number}, of its own\n" for number in range(40)))
    assert prose(40, "Done39x") in text
    assert prose(40, "Done0x") not in text


def test_messages_without_room_are_counted_and_the_first_and_last_stay():
    text = handoff_of(long_session(), 200)
    assert recount(text) <= 200
    kept = text.count("**User**")
    assert in_order(text, "> Request 0,", f"{40 - kept} messages of the user's]", "> Request 39,")


def test_a_long_request_is_whole_while_there_is_room():
    request = f"{prose(90)} Never force-push. {prose(40, 'More')}"
    assert request in handoff_of(turn(long_session(), request))


def test_only_the_paste_is_cut_from_a_message():
    paste = "\n".join(f"worker {number} timed out" for number in range(9000))
    words = ["It hangs:", paste, "Never force-push.", paste, "Use pnpm."]
    text = handoff_of(turn(turn(ClaudeLog(), "\n\n".join(words)), "Go on"))
    assert in_order(
        text, "It hangs:", "worker 0 ", "timed out […]", "Never force-push.", "Use pnpm."
    )


def test_the_state_of_the_last_turn_is_what_the_log_shows():
    log = asked()
    log.respond({"type": "text", "text": "All done."}, tool_use("t1", "Bash", {"command": "make"}))
    assert in_order(handoff_of(log), "had not ended", "> All done.", "- $ make (no result yet)")
    log.result("t1", "ok")
    log.say("Now let me check the tests:")
    assert "had ended its last turn" in handoff_of(log)
    log.ask("[Request interrupted by user]")
    assert "The user interrupted the last turn" in handoff_of(log)


def test_a_command_comes_with_its_own_last_lines_and_no_judgement():
    log = asked()
    log.use("Bash", {"command": "cat a.txt & rm -rf build"}, "a")
    log.use("Bash", {"command": "pytest | tail"}, f"{prose(3)}\n" * 50 + "\x1b[31m2 failed\x1b[0m")
    log.use("Bash", {"command": "make"}, "Exit code 2\nld: no such file", failed=True)
    text = handoff_of(log)
    assert in_order(text, "- $ cat a.txt & rm -rf build\n", "- $ pytest | tail\n", "> 2 failed\n")
    assert "- $ make (failed)\n> Exit code 2\n> ld: no such file\n" in text


def test_codexs_wrapping_is_not_quoted():
    log = CodexLog()
    log.ask("Build it")
    log.use("exec_command", {"cmd": "make"}, "Chunk ID: 1\nProcess exited with code 0\nOutput:\nok")
    assert "- $ make\n> ok\n" in handoff_of(log)


def test_the_plan_todos_summary_and_reports_stand_where_they_happened():
    log = asked()
    log.compact(
        "This session is being continued.\nSummary:\nThe lexer is done.\nContinue the conversation from where it left off."
    )
    log.use("ExitPlanMode", {"plan": "# Old plan"}, "Approved.\n## Approved Plan:\n# Edited plan")
    log.todos({"Write it": "pending"})
    log.use("Task", {"description": "Find callers"}, "Three callers.\nagentId: a1")
    log.todos({"Write it": "in_progress", "Test it": "pending"})
    log.ask(
        '<task-notification><summary>Agent "Docs" completed</summary><result>Two pages.</result></task-notification>'
    )
    log.edit("late.py")
    text = handoff_of(log)
    assert in_order(
        text,
        "> The lexer is done.",
        "(approved by the user):\n> # Edited plan",
        "> Three callers.",
        "may lag behind the work**:\n> - [ ] (in progress) Write it\n> - [ ] Test it",
        "> Two pages.",
        "- Edit late.py",
    )
    assert [
        one
        for one in ("being continued", "left off", "agentId")
        if one in text.partition("## Paths")[0]
    ] == []


def test_names_that_the_agent_handled_take_at_most_a_sixth():
    log = asked()
    log.read("big.py", "\n".join(f"def handler_{number}(): pass" for number in range(3000)))
    log.use("Edit", {"file_path": "/app/a.py", "new_string": "retry_queue"}, "ok")
    names = handoff_of(log, 3000).partition("## Paths and identifiers")[2]
    assert "retry_queue" in names and "handler_1 " in names
    assert 400 < recount(names) <= 500


@pytest.mark.parametrize(
    "command", [None, "sed -i s/a/b/ spec.md", "cd docs && cat > ../spec.md <<E\nx\nE"]
)
def test_a_pinned_file_that_was_edited_since_is_only_named(command):
    log = asked()
    pin = "tool_results/" + log.read("spec.md", "The old rule.")[-10:]
    assert "> The old rule." in handoff_of(log, pins={pin})
    log.use("Bash", {"command": command}, "") if command else log.edit("spec.md")
    text = handoff_of(log, pins={pin})
    assert "(Read spec.md): the file was edited since" in text and "The old rule." not in text


def test_a_secret_is_masked_before_its_output_is_cut():
    body = "\n".join(["QUJD" * 16] * 12)
    log = asked()
    log.use(
        "Bash",
        {"command": "gen-key"},
        f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----",
    )
    assert "QUJD" not in handoff_of(log)

import pytest

from support.logs import ClaudeLog, CodexLog
from support.work import begun, texts, turn, work_of

GOAL = "Add retries to the uploader"


@pytest.mark.parametrize(
    "remark",
    [
        "how do we know which server is active?",
        "commit and push",
        "no, make it three attempts",
        "give me a command to try that locally",
        "Warum dauert das eigentlich so lange?",
    ],
)
def test_a_passing_remark_does_not_become_the_goal(remark):
    work = work_of(turn(begun(), remark))
    assert (work.goal.text, work.latest_request.text) == (GOAL, remark)


@pytest.mark.parametrize(
    "asked",
    [
        "Write a page about installing on Windows",
        "Schreib bitte eine Anleitung zur Installation",
        "请写一份在视窗系统上安装的说明文档",
    ],
)
def test_a_new_request_that_was_acted_on_replaces_the_goal(asked):
    assert work_of(turn(begun(), asked, "install.md")).goal.text == asked


def test_a_title_keeps_a_follow_up_under_its_goal():
    log = turn(begun(), "can we add a few tests for the uploader?", "test_upload.py")
    log.records.append({"type": "ai-title", "aiTitle": "Uploader retries"})
    assert work_of(log).goal.text == GOAL


def test_a_recap_states_a_goal_that_the_user_steered():
    log = turn(ClaudeLog(), "Design a mascot for the banner", reply="A fox or an owl?")
    turn(log, "no, only print the product name")
    recap = "We're putting the product name in the banner. Next: review."
    log.add("system", subtype="away_summary", content=recap)
    assert work_of(log).goal.text == "We're putting the product name in the banner."


def test_a_go_ahead_carries_its_scope():
    log = begun("Start with phase 0", reply="Next is Phase 1, the home page. Say go.")
    log.ask("go ahead with phase 1")
    work = work_of(log)
    assert "Phase 1, the home page" in work.approved.text
    assert work.goal == work.approved
    assert not work.latest_is_answered


def test_a_bare_answer_carries_its_option_and_interface_commands_are_left_out():
    log = begun(reply="Where should failures go?\n\n1. **A log file**\n2. **The screen**")
    assert work_of(log).awaiting.text == "Where should failures go?"
    log.ask("<command-name>/theme</command-name>")
    log.ask("2")
    work = work_of(log)
    assert texts(work.requests) == [GOAL, "2 (The screen)"]
    assert texts(work.decisions) == ["Where should failures go? → The screen"]
    assert work.awaiting is None


@pytest.mark.parametrize("is_delivered", [True, False])
def test_a_request_typed_mid_turn_is_kept(is_delivered):
    log = ClaudeLog()
    log.ask(GOAL)
    log.edit("upload.py")
    queue = {"type": "queue-operation"}
    log.records.append(queue | {"operation": "enqueue", "content": "cover downloads too"})
    if is_delivered:
        log.records.append(queue | {"operation": "remove"})
        log.edit("download.py")
    work = work_of(log)
    assert texts(work.requests) == [GOAL, "cover downloads too"]
    assert (work.goal.text, work.phase) == (GOAL, "editing")


def test_a_fork_does_not_take_on_its_parents_work():
    log = CodexLog()
    log.ask("Rewrite the importer. Never touch the schema.")
    log.use("update_plan", {"plan": [{"step": "Rewrite", "status": "in_progress"}]}, "ok")
    log.use("spawn_agent", {}, "You are the newly spawned agent. The history was forked.")
    log.ask("Review the last commit")
    work = work_of(log)
    assert texts(work.requests) == ["Review the last commit"]
    assert (work.todos, work.constraints) == ((), ())


def test_the_report_has_the_work_and_the_goal_names_its_item(ctxdu):
    log = begun()
    report = ctxdu("report", log.save(), "--json").json
    assert report["work"]["goal"] == GOAL
    assert report["work"]["edited"] == ["retry.py", "upload.py"]
    labels = {item["id"]: item["label"] for one in report["components"] for item in one["items"]}
    goal = work_of(log).goal
    assert (labels[goal.item], goal.call) == (f"You: {GOAL}", 1)

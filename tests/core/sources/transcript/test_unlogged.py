"""Growth that a log shows only the occasion for, and logged text that is never sent."""

import pytest

from ctxdu.sources import Source
from ctxdu.tokens import claude
from support import prose
from support.logs import ClaudeLog, tool_use

PLAN_FILE = {"file_path": "/home/me/.claude/plans/a.md", "content": "Steps"}
TODOS = {"Write the parser": "pending"}


def started(version, **more):
    log = ClaudeLog(version=version, **more)
    log.ask("Go")
    return log


def run(log, command="ls", unlogged=0):
    log.use("Bash", {"command": command}, "ok")
    log.size += unlogged


def items_of(log):
    context = Source(str(log.save())).load()
    items = [item for component in context.components for item in component.items]
    assert sum(item.size for item in items) == context.facts.usage.used
    return items


def sizes(log, label):
    return [item.size for item in items_of(log) if item.label.startswith(label)]


def finished(log, label):
    """The sizes under this label, and the unexplained ones, once a call has measured them."""
    log.say("Done")
    return sizes(log, label), sizes(log, "Unexplained")


def near(*values):
    return pytest.approx(list(values), abs=15)


def used(log):
    return sum(item.size for item in items_of(log))


@pytest.mark.parametrize(("version", "due"), [("2.0.5", (6, 9, 12)), ("2.1.14", (10,))])
def test_todo_reminders_come_when_the_todo_tools_go_unused(version, due):
    log = started(version)
    for number in range(1, 13):
        run(log, unlogged=105 if number in due else 0)
    assert finished(log, "Todo reminder") == (near(*[105] * len(due)), [])


def test_a_reminder_is_expected_when_due_and_dropped_if_it_never_came():
    log = started("2.1.14")
    for _ in range(10):
        run(log)
    assert sizes(log, "Todo reminder") == [105]
    assert sum(finished(log, "Todo reminder")[0]) < 10


def test_early_versions_repeat_the_todo_list_after_each_change():
    log = started("1.0.29")
    log.todos(TODOS)
    log.size += 120
    assert finished(log, "Todo reminder") == (near(120), [])


def test_plan_mode_is_dated_from_its_turn_and_ends_with_approval():
    log = started("2.0.55")
    run(log, unlogged=900)
    run(log, unlogged=900)
    log.use("Write", PLAN_FILE, "Written")
    log.size += 900
    assert used(log) == pytest.approx(log.size, abs=30)
    log.use("ExitPlanMode", {}, "User has approved your plan.")
    run(log, unlogged=700)
    assert finished(log, "Plan mode") == (near(900, 900, 900), near(700))


@pytest.mark.parametrize(("version", "is_sent"), [("2.0.5", True), ("2.0.55", False)])
def test_a_plan_that_the_client_copied_into_its_log_costs_nothing(version, is_sent):
    log = started(version)
    log.respond(tool_use("t1", "ExitPlanMode", {"plan": prose(1000)}), final=False)
    assert (used(log) > log.prompts[-1] + 500) == is_sent


def test_files_are_attached_again_after_a_compaction():
    log = started("2.1.39")
    log.say("Hello")
    log.compact("Summary")
    log.size += 4000
    assert finished(log, "Files attached again") == (near(4000), [])


@pytest.mark.parametrize(
    ("version", "command", "is_explained"),
    [
        ("1.0.29", "ruff format", True),
        ("1.0.29", "git log --format=%h", False),
        ("2.1.150", "ruff format", False),
    ],
)
def test_a_formatter_explains_growth_only_where_its_changes_go_unlogged(
    version, command, is_explained
):
    log = started(version)
    run(log, command, unlogged=2500)
    expected = (near(2500), []) if is_explained else ([], near(2500))
    assert finished(log, "Changes that a formatter") == expected


def test_a_subagent_is_told_of_skills_with_its_first_results_only():
    log = started("2.1.101", isSidechain=True, agentId="a1")
    run(log, unlogged=2500)
    run(log, unlogged=900)
    assert finished(log, "Listing of skills") == (near(2500), near(900))


def test_a_subagent_that_logs_its_listing_is_given_no_other():
    log = started("2.1.150", isSidechain=True, agentId="a1")
    log.attach("skill_listing", cost=8, content="- tidy: Tidies up")
    run(log, unlogged=2500)
    assert finished(log, "Listing of skills") == ([], near(2500))


@pytest.mark.parametrize("thinking", [0, 50])
def test_a_result_written_before_its_call_still_counts(thinking):
    log = started("2.1.170")
    log.read("a.py", prose(1000), thinking=thinking)
    log.records[-2:] = log.records[:-3:-1]
    assert used(log) == pytest.approx(log.size, abs=30)
    log.say("Done")
    assert len(sizes(log, "Read")) == 2
    assert sizes(log, "Unexplained") == []


def test_results_of_parallel_calls_have_a_longer_frame():
    log = started("2.1.150")
    ids = ("t1", "t2", "t3")
    log.respond(*(tool_use(id, "Bash", {"command": "ls"}) for id in ids))
    for id in ids:
        log.result(id, "ok")
    assert used(log) == log.size + 20 * len(ids)


def test_another_model_brings_its_own_system_prompt():
    log = started("2.1.150")
    run(log, unlogged=1800)
    log.model = "claude-sonnet-4-6"
    assert finished(log, "Growth of the system prompt") == (near(1800), [])


def test_another_vocabulary_counts_the_whole_history_again():
    log = started("2.1.150")
    log.read("a.py", prose(1000))
    log.say("Read it")
    before = max(sizes(log, "Read"))
    log.ask("Go on")
    log.model = "claude-opus-4-7"
    log.size = round(log.size * 1.3)
    after, unexplained = finished(log, "Read")
    assert (max(after), unexplained) == (pytest.approx(before * 1.3, rel=0.01), [])


@pytest.mark.parametrize(("minute", "is_explained"), [(1, True), (30, False)])
def test_a_cache_missed_before_it_expired_shows_a_change_of_tools(minute, is_explained):
    log = started("2.1.150", timestamp="2026-01-01T10:00:00Z")
    run(log, unlogged=6000)
    log.common["timestamp"] = f"2026-01-01T10:{minute:02}:00Z"
    log.say("Done")
    usage = log.records[-1]["message"]["usage"]
    usage["cache_creation_input_tokens"] = usage.pop("cache_read_input_tokens")
    label = "Growth of the system prompt" if is_explained else "Unexplained"
    assert sizes(log, label) == near(6000)


def test_a_prompt_overstated_for_one_call_is_not_taken_for_cleared_results():
    log = started("2.1.150")
    log.read("a.py", prose(4000))
    run(log, unlogged=3000)
    run(log, unlogged=-3100)
    read, unexplained = finished(log, "Read")
    assert unexplained == []
    assert max(read) == pytest.approx(log.count(prose(4000)), abs=150)


@pytest.mark.skipif(not claude.has_ctok(), reason="one sample is enough only with ctok")
def test_one_result_gives_away_a_mislabelled_vocabulary():
    log = started("2.1.98", model="claude-opus-4-7")
    log.model = "claude-opus-4-6"
    # The vocabularies differ more on code than on plain words.
    code = "const handleRequest = await SessionManager.createConnection(DEFAULT_OPTIONS);\n"
    log.read("a.js", code * 20)
    log.read("b.js", code * 60)
    assert used(log) == pytest.approx(log.size, abs=30)

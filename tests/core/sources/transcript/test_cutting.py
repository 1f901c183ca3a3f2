"""A transcript under a budget is cut as a list of messages is."""

from support import assert_adds_up, items_of, prose
from support.logs import FIXED, ClaudeLog


def test_old_calls_and_results_become_stubs_while_the_file_in_use_stays(ctxdu):
    log = ClaudeLog()
    log.ask("Please fix the parser")
    log.use("Write", {"file_path": "/app/old.py", "content": prose(400, "Old")}, "ok")
    log.use("Bash", {"command": "git log"}, prose(400, "Log"))
    log.read("parser.py", prose(60, "Parser"))
    log.say("Reading on")
    budget = FIXED + (log.size - FIXED) // 6

    data = ctxdu("report", log.save(), "--json", "--budget", str(budget)).json

    assert_adds_up(data)
    assert data["fitted"] <= budget
    calls = {item["label"].split()[0]: item["action"] for item in items_of(data, "tool_calls")}
    results = {item["label"].split()[0]: item["action"] for item in items_of(data, "tool_results")}
    assert (calls["Write"], results["Bash"], results["Read"]) == ("shorten", "shorten", "keep")

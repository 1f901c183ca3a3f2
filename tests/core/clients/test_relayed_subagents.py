"""Some versions of Claude Code copy a subagent's messages into the parent's log as progress."""

import pytest

from support.logs import ClaudeLog


@pytest.mark.parametrize("calls_in_own_file", [0, 1, 2])
def test_their_calls_count_once_and_leave_the_parent_as_it_is(ctxdu, home, calls_in_own_file):
    project = home / ".claude/projects/-app"
    child = ClaudeLog(isSidechain=True, agentId="a1")
    child.ask("Look around")
    for number in range(2):
        child.say("Looking")
        child.records[-1]["message"]["id"] = f"child{number}"
    parent = ClaudeLog()
    parent.ask("Fix the parser")
    parent.say("Delegating")
    path = parent.save(project / "s1.jsonl")
    (alone,) = ctxdu("sessions", "--json").json["sessions"]
    report = ctxdu("report", path, "--json").json

    for record in child.records:
        message = {key: record[key] for key in ("type", "uuid", "message")}
        message["uuid"] += "c"
        parent.add("progress", data={"type": "agent_progress", "agentId": "a1", "message": message})
    parent.save(path)
    if calls_in_own_file:
        del child.records[1 + calls_in_own_file :]
        child.save(project / "s1/subagents/agent-a1.jsonl")

    listed = ctxdu("sessions", "--json").json
    assert listed["spend"]["calls"] == 3
    (row,) = listed["sessions"]
    assert (row["spend"], row["reported"]) == (alone["spend"], alone["reported"])
    after = ctxdu("report", path, "--json").json
    assert (after["spend"], after["components"]) == (report["spend"], report["components"])

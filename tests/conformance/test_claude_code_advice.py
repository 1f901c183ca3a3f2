"""The settings that `ctxdu spend` advises do what it says in Claude Code."""

import json

from conformance import mcp_server
from conformance.drivers.claude_code import ClaudeCode, asks_for_summary, write
from conformance.model import Reply, Usage
from ctxdu.clients import client_named
from ctxdu.clients.protocol import Run
from ctxdu.sessions.advice import savings_in
from ctxdu.sources.transcript.follower import whole_thread
from ctxdu.sources.transcript.replay import rough_windows

CLIENT = client_named("claude-code")


def tools_sent(claude):
    return {tool["name"] for tool in claude.run("Hello", ["Done."])[-1].body["tools"]}


def test_withheld_schemas_are_not_sent(tmp_path):
    with ClaudeCode(tmp_path) as claude:
        program, *arguments = mcp_server.command("docs")
        server = {"command": program, "args": arguments, "alwaysLoad": True}
        write(claude.home / ".claude.json", {"mcpServers": {"docs": server}})
        before = tools_sent(claude)
        thread = whole_thread(claude.log(), None)
        unused = [schema.tool for schema in savings_in(thread, [*rough_windows(thread)]).schemas]
        assert {"Agent", "mcp__docs"} < set(unused)

        claude.configure(json.loads(CLIENT.setting_to_withhold(unused).text))
        after = tools_sent(claude)
        assert after == before - {*unused, "mcp__docs__lookup"}
        assert after > {"Bash", "Read", "Edit"}


def test_it_compacts_at_the_advised_point(tmp_path):
    with ClaudeCode(tmp_path) as claude:
        claude.configure(json.loads(CLIENT.setting_to_compact_at(70_000, 1_000_000, Run()).text))
        claude.run("Hello", ["Done."])
        under, over = (
            Reply(calls=(claude.shell("true"),), usage=Usage(input=size))
            for size in (69_500, 70_500)
        )
        requests = claude.resume("Go on", [under, over, "Done."])
        assert [asks_for_summary(one) for one in requests[:3]] == [False, False, True]

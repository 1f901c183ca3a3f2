"""The settings that `ctxdu spend` advises do what it says in Claude Code."""

import json

from conformance import mcp_server
from conformance.drivers.claude_code import ClaudeCode, asks_for_summary, write
from conformance.model import Reply, Usage
from ctxdu.clients import client_named
from ctxdu.clients.protocol import Run

CLIENT = client_named("claude-code")


def tools_sent(claude):
    return {tool["name"] for tool in claude.run("Hello", ["Done."])[-1].body["tools"]}


def test_withheld_schemas_are_not_sent(tmp_path):
    with ClaudeCode(tmp_path) as claude:
        program, *arguments = mcp_server.command("docs")
        server = {"command": program, "args": arguments, "alwaysLoad": True}
        write(claude.home / ".claude.json", {"mcpServers": {"docs": server}})
        before = tools_sent(claude)
        setting = CLIENT.setting_to_withhold(["Agent", "WebFetch", "mcp__docs"])
        claude.configure(json.loads(setting.text))
        assert before - tools_sent(claude) >= {"Agent", "WebFetch", "mcp__docs__lookup"}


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

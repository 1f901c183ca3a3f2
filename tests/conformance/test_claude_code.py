"""Claude Code's sessions, and the point at which it compacts them."""

import json

import pytest

from conformance import mcp_server
from conformance.checks import assert_calls_match, marker, markers_in
from conformance.drivers.claude_code import ClaudeCode, asks_for_summary, write
from conformance.model import Reply, ToolCall, Usage

STUBBING_PLUGIN = """
export function register(on) {
  on("session.compact", ($, event, next) => ({
    messages: event.messages.map((message) => {
      if (!JSON.stringify(message.toolResults ?? []).includes("MARK-old-END")) return message;
      const { handle, ...rest } = message;
      const toolResults = rest.toolResults.map((one) => ({ ...one, text: "MARK-stub-END" }));
      return { ...rest, toolResults };
    }),
  }));
}
"""


@pytest.fixture
def claude(tmp_path):
    with ClaudeCode(tmp_path) as driver:
        yield driver


def turns(requests):
    return [request for request in requests if request.is_scripted]


def test_each_call_of_a_session_and_its_subagent_and_fork(claude):
    program, *arguments = mcp_server.command("docs")
    server = {"command": program, "args": arguments, "alwaysLoad": True}
    write(claude.home / ".claude.json", {"mcpServers": {"docs": server}})
    write(claude.project / "CLAUDE.md", marker("instructions"))
    notes = write(claude.project / "notes.txt", marker("notes"))
    both = (claude.read(notes), ToolCall("mcp__docs__lookup", {}))

    thought = marker("thought") + " I wonder." * 300

    def thoughtful(request):
        usage = Usage(input=len(request.text) // 4, output=400)
        return Reply(marker("plan"), calls=both, thinking=thought, usage=usage)

    inner = [claude.shell(f"echo {marker('inner')}"), marker("report")]
    script = [thoughtful, claude.delegate(marker("task")), *inner, marker("answer")]
    first, second, *delegated, last = claude.run(marker("ask"), script)
    log = claude.log()
    assert {"docs-tool", "docs-result", "notes", "thought"} <= markers_in(last.text)

    claude.summary = marker("manual")
    claude.resume("/compact")
    claude.summary = marker("automatic")
    full = Reply(calls=(claude.shell(f"echo {marker('shell')}"),), usage=Usage(input=990_000))
    resumed = turns(claude.resume(marker("again"), [full, marker("after")]))
    assert "manual" in markers_in(resumed[0].text)
    assert "automatic" in markers_in(resumed[1].text)
    assert_calls_match(claude, log, [first, second, last, *resumed])

    [subagent] = log.with_suffix("").glob("subagents/*.jsonl")
    assert_calls_match(claude, subagent, delegated)

    forked = claude.resume(marker("fork"), ["Done."], "--fork-session")
    [fork] = set(claude.logs()) - {log}
    assert_calls_match(claude, fork, [resumed[1], *forked])


def test_a_plugin_that_replaces_a_compaction(claude):
    plugin = claude.home / "plugin"
    write(plugin / ".claude-plugin/plugin.json", {"name": "stubs"})
    write(plugin / "hooks/hooks.json", {"modules": ["./register.ts"]})
    write(plugin / "hooks/register.ts", STUBBING_PLUGIN)
    reads = [claude.read(write(claude.project / name, marker(name))) for name in ("old", "kept")]
    claude.run(marker("ask"), [*reads, marker("answer")])
    claude.resume("/compact", [], "--plugin-dir", plugin)
    [request] = claude.resume(marker("again"), ["Done."])
    assert markers_in(request.text) == {"ask", "stub", "kept", "answer", "again"}
    assert_calls_match(claude, claude.log(), claude.model.calls)


def test_the_fixed_part_names_each_tool_that_was_sent(claude):
    [request] = claude.run("Hello", ["Done."])
    sent = {tool["name"] for tool in request.body["tools"] if not tool.get("defer_loading")}
    labels = [item.label for item in claude.context(claude.log()).items()]
    assert {one.removeprefix("Schema of ") for one in labels if "Schema of " in one} == sent


def test_spend_is_the_clients_own_total(claude):
    usage = Usage(input=3000, cache_read=20_000, cache_write=5000, output=400)
    script = [Reply(calls=(claude.shell("true"),), usage=usage), Reply("Done.", usage=usage)]
    claude.run("Hello", script)
    records = map(json.loads, claude.log().read_text().splitlines())
    *_, total = (one["totalCostUSD"] for one in records if one["type"] == "cost-state")
    assert claude.report(claude.log(), "--spend")["spend"]["cost"] == pytest.approx(total, abs=1e-4)


def for_model(name, window, **others):
    return {"modelSettings": {name: {"autoCompactWindow": window}}, **others}


@pytest.mark.parametrize(
    ("settings", "point"),
    [
        ({}, 367_000),
        ({"autoCompactWindow": 1_000_000}, 967_000),
        ({"autoCompactWindow": 50_000}, 367_000),
        (for_model("claude-opus-5-6", 300_000, autoCompactWindow=500_000), 267_000),
        (for_model("opus", "auto", autoCompactWindow=500_000), 367_000),
        (for_model("opus", 300_000, env={"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "50000"}), 67_000),
        (for_model("claude-sonnet-4-5", 150_000, model="claude-sonnet-4-5-20250929"), 117_000),
        ({"model": "custom", "env": {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "150000"}}, 117_000),
        ({"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}}, 490_000),
    ],
)
def test_it_compacts_where_ctxdu_says(claude, settings, point):
    claude.configure(settings)
    claude.run("Hello", ["Done."])
    assert claude.context(claude.log()).budget == point
    under, over = (
        Reply(calls=(claude.shell("true"),), usage=Usage(input=point + step))
        for step in (-500, 500)
    )
    requests = claude.resume("Go on", [under, over, "Done."])
    assert [asks_for_summary(one) for one in requests[:3]] == [False, False, True]

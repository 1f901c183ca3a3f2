import json

import pytest

from ctxdu.model.options import Options
from ctxdu.sources import Source
from support import prose, write
from support.logs import FIXED, ClaudeLog, CodexLog


def system_of(log, **options):
    context = Source(str(log.save())).load(Options(**options))
    return {item.id: item for item in context.components[0].items}


def total(items):
    return sum(item.size for item in items.values())


def answered(log):
    log.ask("Go")
    log.say("Done")
    return log


def schema(name, **more):
    return {"name": name, "description": prose(20), **more}


def test_a_snapshot_names_the_prompt_each_tool_and_each_server():
    log = ClaudeLog()
    log.attach("prompt_snapshot", systemPrompt=[prose(50)])
    tools = [schema("Bash"), schema("mcp__db__get"), schema("mcp__db__put")]
    log.attach("prompt_snapshot", tools=[*tools, schema("Later", defer_loading=True)])
    items = system_of(answered(log))
    assert set(items) == {"system/fixed", "system/prompt", "system/tool-Bash", "system/server-db"}
    assert total(items) == FIXED
    assert items["system/server-db"].size > 1.8 * items["system/tool-Bash"].size
    assert all(item.remedy for item in items.values())


@pytest.mark.parametrize(
    "output",
    [
        "\x1b[1mContext Usage\x1b[22m\n⛁ System prompt: \x1b[2m3.0k tokens (1.5%)\n"
        "⛁ MCP tools: 950 tokens (0.5%)\n⛁ Messages: 8k tokens (4%)",
        "## Context Usage\n| System prompt | 3k | 1.5% |\n| MCP tools (deferred) | 9k | 4% |\n"
        "| MCP tools | 950 | 0.5% |",
    ],
)
def test_the_output_of_the_context_command_splits_it(output):
    log = answered(ClaudeLog())
    log.ask(f"<local-command-stdout>{output}</local-command-stdout>")
    sizes = {item.label: item.size for item in system_of(log).values()}
    assert sizes == {
        "System prompt": 3000,
        "Schemas of MCP tools": 950,
        "Rest of the first prompt (not logged)": FIXED - 3950,
    }


def test_codex_names_the_tools_that_its_app_added():
    log = CodexLog(dynamic_tools=[schema("read_terminal"), schema("later", deferLoading=True)])
    log.ask("Go")
    log.usage(10)
    items = system_of(log)
    assert set(items) == {"system/fixed", "system/tool-read_terminal"}
    assert total(items) == 6000


def test_the_projects_instructions_are_named_as_read_today(tmp_path):
    write("CLAUDE.md", prose(100))
    write("deeper/CLAUDE.md", prose(100))
    log = answered(ClaudeLog(cwd=str(tmp_path)))
    items = system_of(log)
    assert set(items) == {"system/fixed", "system/file-CLAUDE.md"}
    assert items["system/file-CLAUDE.md"].note == "as read today"
    assert items["system/file-CLAUDE.md"].basis == "estimated"
    assert total(items) == FIXED
    assert set(system_of(log, rough=True)) == {"system/fixed"}


def test_a_file_that_has_grown_since_never_exceeds_the_fixed_part(tmp_path):
    write("CLAUDE.md", prose(5000))
    items = system_of(answered(ClaudeLog(cwd=str(tmp_path))))
    assert total(items) == FIXED
    assert "scaled down" in items["system/file-CLAUDE.md"].note


def test_files_are_not_read_for_a_client_that_logs_them(tmp_path):
    write("CLAUDE.md", prose(100))
    write("AGENTS.md", prose(100))
    claude = ClaudeLog(cwd=str(tmp_path))
    claude.attach("instructions", files=[{"path": "CLAUDE.md", "content": "Be brief."}])
    assert set(system_of(answered(claude))) == {"system/fixed"}
    codex = CodexLog(cwd=str(tmp_path))
    codex.ask("Go")
    codex.usage(10)
    assert set(system_of(codex)) == {"system/fixed"}


def labels_in(log):
    return [item.label for item in Source(str(log.save())).load().items()]


@pytest.mark.parametrize(
    ("summary", "label"),
    [
        ('Agent "Audit the parser" finished', "Subagent report: Audit the parser"),
        ('Background command "Run tests" completed (exit code 0)', "Background command: Run tests"),
        ("Monitor event: disk full", "Background task: Monitor event: disk full"),
    ],
)
def test_a_notification_carries_its_tasks_name(summary, label):
    words = f"<task-notification>\n<task-id>a8ac</task-id>\n<summary>{summary}</summary>\n"
    log = answered(ClaudeLog())
    log.ask(words)
    log.attach("queued_command", prompt=words)
    assert labels_in(log).count(label) == 2


def test_a_codex_subagent_is_named_by_its_task():
    id = "019d0000-0000-7000-8000-000000000001"
    log = CodexLog()
    log.ask("Go")
    log.use("spawn_agent", {"agent_type": "explorer", "message": "Audit it"}, json.dumps([id]))
    log.use("wait_agent", {"targets": [id]}, "{}")
    log.ask(f'<subagent_notification>\n{{"agent_path":"{id}"}}')
    expected = {"spawn_agent Audit it", "wait_agent Audit it", "Subagent report: Audit it"}
    assert expected <= set(labels_in(log))


def test_advice_on_using_skills_is_not_taken_for_skills():
    log = CodexLog()
    listing = "### Available skills\n- pdf: Reads\n### How to use skills\n- Discovery: Look\n"
    log.ask(f"<skills_instructions>\n{listing}</skills_instructions>", role="developer")
    labels = labels_in(log)
    assert "pdf" in labels and "Discovery" not in labels

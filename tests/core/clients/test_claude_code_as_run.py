"""What the real Claude Code does, on logs and projects written here."""

from pathlib import Path

import pytest

from ctxdu.clients import client_named
from ctxdu.clients.events import entries_in
from ctxdu.sources.transcript.follower import whole_thread
from support import items_of, write
from support.logs import ClaudeLog, tool_use
from support.reviews import codes, listed, loaded, review_of, skill

MODEL = "claude-opus-5-6"


def log_at(size, model=MODEL):
    log = ClaudeLog(model=model, cwd=str(Path.cwd()))
    log.ask("Fix the parser")
    grow(log, size)
    return log


def grow(log, size):
    log.size = size
    log.say("Working")


def compact_while_idle(log):
    log.compact("Summary", trigger="auto")
    log.add("system", subtype="informational", content="Compacted while idle, to save usage")


def budget_of(ctxdu, log):
    return ctxdu("report", log.save(), "--json").json["budget"]


@pytest.fixture
def review(ctxdu):
    return review_of(ctxdu)


def test_an_idle_compaction_says_nothing_of_the_window(ctxdu, home):
    log = log_at(230_000)
    compact_while_idle(log)
    grow(log, 220_000)
    assert budget_of(ctxdu, log) == 967_000
    write(home / ".claude/projects/app/s1.jsonl", log.text())
    [row] = ctxdu("sessions", "--json", "--since", "all").json["sessions"]
    assert row["until_compaction"] == pytest.approx(747_000, abs=100)


def test_an_idle_compaction_is_known_in_the_part_of_a_log_that_is_skipped():
    log = log_at(900_000)
    log.compact("Summary", trigger="auto")
    for _ in range(2):
        grow(log, 230_000)
        compact_while_idle(log)
    log.compact("Summary")
    path = Path(log.save())
    with path.open("rb") as stream:
        client = client_named("claude-code")
        skipped = client.skip_history(stream, path, windows=1, count_compactions=True)
    assert [one.is_automatic for one in skipped.before.compactions] == [True, False, False]


@pytest.mark.parametrize(
    ("settings", "point"),
    [
        ({"modelSettings": {MODEL: {"autoCompactWindow": 300_000}}}, 267_000),
        ({"modelSettings": {"opus[1m]": {"autoCompactWindow": 300_000}}}, 267_000),
        ({"modelSettings": {"sonnet": {"autoCompactWindow": 300_000}}}, 967_000),
        ({"autoCompactWindow": 50_000}, 967_000),
        ({"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "50000"}}, 67_000),
        ({"env": {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "150000"}}, 967_000),
        ({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}, 167_000),
    ],
)
def test_settings_move_the_point_of_compaction(ctxdu, home, settings, point):
    write(home / ".claude/settings.json", settings)
    assert budget_of(ctxdu, log_at(60_000)) == point


def test_behind_another_address_it_compacts_a_long_window_early(ctxdu, home):
    log = log_at(60_000)
    log.records.append({"type": "api-request-route", "provider": "customEndpoint"})
    assert budget_of(ctxdu, log) == 367_000
    write(home / ".claude/projects/app/s1.jsonl", log.text())
    [row] = ctxdu("sessions", "--json", "--since", "all").json["sessions"]
    assert row["until_compaction"] == pytest.approx(307_000, abs=100)


def test_the_logged_request_gives_the_fixed_part(ctxdu):
    log = ClaudeLog()
    log.attach("session_context", context={})
    log.ask("Fix the parser")
    for name in ("Read", "Other"):
        tools = [{"name": name, "description": "Does it."}, {"name": "Late", "defer_loading": True}]
        shape = {"system": [{"type": "text", "text": "Be brief."}], "tools": tools}
        log.records.append({"type": "api-request-shape", "shapeHash": name, "shape": shape})
        log.records.append({"type": "api-request", "id": f"for-{name}", "shapeHash": name})
    log.say("Done")
    log.records[-1]["requestRef"] = "for-Read"
    data = ctxdu("report", log.save(), "--json").json
    labels = {item["label"] for part in data["components"] for item in part["items"]}
    assert {one for one in labels if "Schema" in one} == {"Schema of Read"}
    assert "System prompt" in labels
    assert data["warnings"] == []


def test_what_a_plugin_keeps_replaces_the_originals():
    log = ClaudeLog()

    def turn(number, output, usage, parent=None):
        call = tool_use(f"t{number}", "Read", {"file_path": "a"})
        message = {"id": f"m{number}", "content": [call], "usage": {"input_tokens": usage}}
        uuid = log.add("assistant", message=message)
        log.leaf = parent or uuid
        log.result(f"t{number}", output)
        return uuid

    log.ask("Read them")
    turn(1, "old", 100)
    original = turn(2, "kept", 200)
    log.leaf = None
    log.add("system", subtype="compact_boundary", compactMetadata={"trigger": "manual"})
    log.ask("Read them")
    turn(1, "stub", 0)
    turn(2, "kept", 0, parent=original)
    thread = whole_thread(Path(log.save()))
    results = [entry.text for entry in entries_in(thread.events) if entry.kind == "result"]
    assert results == ["old", "kept", "stub", "kept"]
    assert len(thread.calls) == 2


@pytest.mark.parametrize("ending", [*":,.;!?)]", "...", ")."])
def test_punctuation_after_an_import_does_not_stop_it(review, ending):
    write("repo/docs/a.md", "Rules")
    write("repo/CLAUDE.md", f"See @docs/a.md{ending} the rules")
    data = review("claude-code")
    assert (loaded(data), codes(data)) == (["CLAUDE.md", "docs/a.md"], [])


def test_files_outside_the_project_wait_for_approval(review, home):
    write("repo/CLAUDE.md", "@../imported.md")
    write("imported.md", "Imported")
    write("linked.md", "Linked")
    Path("repo/.claude/rules").mkdir(parents=True)
    Path("repo/.claude/rules/a.md").symlink_to(Path("linked.md").resolve())
    data = review("claude-code")
    assert (loaded(data), set(codes(data))) == (["CLAUDE.md"], {"import-outside"})
    approval = {str(Path("repo").resolve()): {"hasClaudeMdExternalIncludesApproved": True}}
    write(home / ".claude.json", {"projects": approval})
    assert len(loaded(review("claude-code"))) == 3


def test_agents_files_load_whatever_the_project_sets(review):
    write("repo/AGENTS.md", "One")
    write("repo/.claude/AGENTS.md", "Two")
    never = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md"}}}
    write("repo/.claude/settings.json", {"pluginConfigs": never})
    assert loaded(review("claude-code")) == ["AGENTS.md", ".claude/AGENTS.md"]


def test_without_front_matter_the_first_line_describes_a_skill(review, ctxdu):
    skill("repo/.claude/skills", "plain")
    write("repo/.claude/skills/bare/SKILL.md", "# Title\n\nParagraph")
    write("repo/.claude/skills/late/SKILL.md", "\n---\ndescription: Unseen\n---\nBody")
    write("repo/.claude/agents/nameless.md", "---\ndescription: Unseen\n---\nBody")
    data = review("claude-code")
    assert (listed(data), codes(data)) == (["bare", "late", "plain"], ["front-matter", "unlisted"])
    sent = ctxdu("bundle", "repo").out
    assert "bare: Title" in sent
    assert "Unseen" not in sent


@pytest.mark.parametrize("servers", [{"db": {"command": "db"}}, "./more.json", ["./more.json"]])
def test_a_plugins_manifest_may_hold_or_name_its_servers(review, home, servers):
    plugin = home / ".claude/plugins/cache/shop/kit/1"
    write(plugin / ".claude-plugin/plugin.json", {"mcpServers": servers})
    write(plugin / "more.json", {"mcpServers": {"db": {"command": "db"}}})
    write(home / ".claude/settings.json", {"enabledPlugins": {"kit@shop": True}})
    assert "plugin:kit:db" in str(review("claude-code"))


def test_logged_thinking_has_a_size_though_its_count_is_zero(ctxdu):
    log = ClaudeLog()
    log.ask("Fix the parser")
    blocks = [{"type": "thinking", "thinking": "Hmm. " * 200}, {"type": "text", "text": "Done"}]
    details = {"output_tokens_details": {"thinking_tokens": 0}}
    usage = {"input_tokens": log.size, "output_tokens": 400, **details}
    message = {"id": "m", "content": blocks, "usage": usage, "stop_reason": "end_turn"}
    log.add("assistant", message=message)
    [thought] = items_of(ctxdu("report", log.save(), "--json").json, "thinking")
    assert thought["tokens"] > 350

"""What a review counts for MCP servers."""

import json
import re
from pathlib import Path

import pytest

from support import assert_adds_up, items_of, prose, write
from support.logs import ClaudeLog

SAVED = ".ctxdu/mcp/db.json"
QUERY = {"name": "query", "description": prose(9), "inputSchema": {"type": "object"}}
ERASE = {"name": "erase", "description": prose(5), "inputSchema": {"type": "object"}}
BOTH = ["query", "erase"]
PAGES = [{"id": 1, "result": {"tools": [QUERY], "nextCursor": "2"}}, {"result": {"tools": [ERASE]}}]


@pytest.fixture(autouse=True)
def project(home):
    write(".mcp.json", {"mcpServers": {"db": {"command": "db"}}})
    write(SAVED, {"tools": [QUERY, ERASE], "instructions": "Read first."})


@pytest.fixture
def report(ctxdu):
    return lambda *flags: ctxdu("report", ".", "--json", "--tokenizer", "o200k_base", *flags).json


def loaded_and_deferred(data):
    assert_adds_up(data)
    rows = (items_of(data, "tools"), data["on_demand"])
    return tuple([row["id"].split("/")[-1] for row in one if "db/" in row["id"]] for one in rows)


def test_by_default_only_names_and_instructions_count(ctxdu, report):
    assert loaded_and_deferred(report()) == ([], BOTH)
    assert ctxdu("bundle", ".").out == "mcp__db__query\nmcp__db__erase\n## db\nRead first.\n"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"env": {"ENABLE_TOOL_SEARCH": "false"}}, (BOTH, [])),
        ({"env": {"ENABLE_TOOL_SEARCH": "auto"}}, (BOTH, [])),
        ({"env": {"ENABLE_TOOL_SEARCH": "auto:1"}}, ([], BOTH)),
        ({"env": {"ANTHROPIC_BASE_URL": "https://proxy.invalid"}}, ([], BOTH)),
        ({"permissions": {"deny": ["ToolSearch"]}}, (BOTH, [])),
        ({"permissions": {"deny": ["mcp__db__erase"]}}, ([], ["query"])),
        ({"permissions": {"deny": ["mcp__db__*"]}}, ([], [])),
        ({"permissions": {"deny": ["mcp__db"]}}, ([], [])),
    ],
)
def test_claude_codes_settings_decide_what_is_loaded(report, settings, expected):
    write(".claude/settings.json", settings)
    write(".claude/settings.local.json", {"permissions": {"deny": ["WebFetch"]}})
    assert loaded_and_deferred(report("--window", "5000")) == expected


@pytest.mark.parametrize(
    ("client", "path", "content", "expected"),
    [
        ("codex", ".codex/config.toml", '[mcp_servers.db]\ndisabled_tools = ["erase"]', ([], ["query"])),
        ("codex", ".codex/config.toml", 'model = "gpt-5"\n[mcp_servers.db]\nenabled_tools = ["erase"]', (["erase"], [])),
        ("gemini", ".gemini/settings.json", {"mcpServers": {"db": {"excludeTools": ["erase"]}}}, (["query"], [])),
        ("opencode", "opencode.json", {"mcp": {"db": {}}}, (BOTH, [])),
        ("opencode", "opencode.json", {"mcp": {"db": {}}, "tools": {"db_*": False, "db_query": True}}, (["query"], [])),
    ],
)  # fmt: skip
def test_each_client_has_its_own_rules(report, client, path, content, expected):
    write(path, content)
    assert loaded_and_deferred(report("--client", client)) == expected


def test_dropping_a_server_drops_its_tools_but_not_the_reverse(report):
    write(".mcp.json", {"mcpServers": {"db": {"command": "db", "alwaysLoad": True}}})
    write(SAVED, {"tools": [QUERY, ERASE]})
    for dropped, kept in (("tools/db", [False] * 3), ("tools/db/query", [True, False, True])):
        assert [item["fitted"] > 0 for item in items_of(report("--drop", dropped), "tools")] == kept


def test_long_texts_are_cut_and_one_tool_can_ask_to_be_loaded(ctxdu):
    tool = {"name": "a", "description": "§" * 5000, "_meta": {"anthropic/alwaysLoad": True}}
    write(SAVED, {"tools": [tool], "instructions": "¶" * 5000})
    sent = ctxdu("bundle", ".").out
    assert (sent.count("§"), sent.count("¶")) == (4096, 4096)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": [QUERY, ERASE]}}),
        json.dumps([QUERY, ERASE]),
        json.dumps(PAGES),
        "\ufeff" + "\r\n".join(json.dumps(page, indent=1) for page in PAGES),
        "".join(f"event: message\ndata: {json.dumps(page)}\n\n" for page in PAGES),
    ],
    ids=["reply", "array", "pages", "one after another", "event stream"],
)
def test_a_list_works_however_it_was_saved(report, content):
    write(SAVED, content)
    data = report()
    assert (loaded_and_deferred(data), data["unsized"]) == (([], BOTH), [])


@pytest.mark.parametrize("content", ["", "{", "[1]", '{"tools": [1]}', '{"error": {"code": 1}}'])
def test_a_damaged_list_is_named(report, content):
    write(SAVED, content)
    data = report()
    assert [finding["place"] for finding in data["findings"]] == [f"{SAVED}:1"]
    assert data["unsized"] == ["MCP server db (run `ctxdu probe db`)"]


def test_a_missing_page_fails_a_strict_check(ctxdu):
    assert ctxdu("check", "--strict").status == 0
    write(SAVED, PAGES[0])
    assert [ctxdu("check").status, ctxdu("check", "--strict").status] == [0, 1]


def test_transcripts_size_a_server_but_never_in_a_plain_check(ctxdu, report, home):
    Path(SAVED).unlink()
    log = ClaudeLog(cwd=str(Path.cwd()))
    log.attach("deferred_tools_delta", addedLines=["mcp__db__erase"])
    log.attach("prompt_snapshot", tools=[{"name": "mcp__db__query", "description": prose(9)}])
    log.ask("Hello")
    log.use("Read", {"file_path": "a"}, "Text")
    log.save(home / ".claude/projects" / re.sub(r"\W|_", "-", str(Path.cwd())) / "a.jsonl")
    sizes = {row["label"]: row["tokens"] for row in report()["on_demand"]}
    assert (sizes["db › erase"], sizes["db › query"] > 50) == (None, True)
    assert ctxdu("check", "--strict").status == 1
    assert ctxdu("check", "--strict", "--user").status == 0
    write(".claude/settings.json", {"env": {"ENABLE_TOOL_SEARCH": "false"}})
    assert "schemas not counted" in items_of(report(), "tools")[0]["note"]

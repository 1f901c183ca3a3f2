"""Each client's loading rules."""

import re
from pathlib import Path

import pytest

from support import items_of, write
from support.reviews import codes, listed, loaded, review_of, skill


@pytest.fixture
def review(ctxdu):
    return review_of(ctxdu)


def test_claude_loads_the_hierarchy_in_order(review, home):
    names = (
        "CLAUDE.md",
        "repo/CLAUDE.md",
        "repo/.claude/CLAUDE.md",
        "repo/CLAUDE.local.md",
        "repo/app/CLAUDE.md",
    )
    for path in (home / "system/etc/claude-code/CLAUDE.md", home / ".claude/CLAUDE.md", *names):
        write(path, f"From {path}")
    write("repo/app/deep/CLAUDE.md", "Nested")
    write("repo/app/node_modules/x/CLAUDE.md", "Never")
    data = review("claude-code", "repo/app")
    assert loaded(data) == [
        "~/system/etc/claude-code/CLAUDE.md",
        "~/.claude/CLAUDE.md",
        "../CLAUDE.md",
        "CLAUDE.md",
        ".claude/CLAUDE.md",
        "CLAUDE.local.md",
        "app/CLAUDE.md",
    ]
    scopes = [item["facets"]["scope"] for item in items_of(data, "instructions")]
    assert scopes == [
        "managed",
        "user",
        "above the repository",
        "project",
        "project",
        "local",
        "project",
    ]
    assert [item["label"] for item in data["on_demand"]] == ["app/deep/CLAUDE.md"]
    assert data["tokenizer"] == "claude"


def test_claude_imports_to_four_hops_and_counts_cycles_and_twins_once(review):
    write(
        "repo/CLAUDE.md",
        "See @1.md @twin.md and @gone.md.\n`@span.md` @aws/nx-plugin a@b.md\n```\n@fence.md\n```",
    )
    for hop in range(1, 6):
        write(f"repo/{hop}.md", f"Hop {hop}: @{hop + 1}.md and back to @CLAUDE.md")
    write("repo/span.md", "No")
    write("repo/fence.md", "No")
    Path("repo/twin.md").symlink_to("1.md")
    data = review("claude-code")
    assert loaded(data) == ["CLAUDE.md", "1.md", "2.md", "3.md", "4.md"]
    assert [(f["code"], f["place"]) for f in data["findings"]] == [
        ("import-too-deep", "4.md:1"),
        ("broken-import", "CLAUDE.md:1"),
    ]


def test_claude_rules_comments_and_excludes(review, ctxdu):
    write(
        "repo/CLAUDE.md",
        "# Top\n<!-- hidden\n# Not a heading -->\nShown\n\n## Second\n```\n<!-- code -->\n```",
    )
    write("repo/.claude/rules/a/always.md", "---\ntitle: x\n---\nAlways")
    write("repo/.claude/rules/scoped.md", "---\npaths: ['*.go']\n---\nScoped")
    write("repo/.claude/rules/excluded.md", "Excluded")
    write("repo/.claude/settings.json", {"claudeMdExcludes": ["**/excluded.md"]})
    data, text = review("claude-code"), ctxdu("bundle", "repo").out
    assert [item["origin"] for item in items_of(data)] == [
        "CLAUDE.md:1",
        "CLAUDE.md:6",
        ".claude/rules/a/always.md:4",
    ]
    assert "hidden" not in text and "<!-- code -->" in text
    assert [item["label"] for item in data["on_demand"]] == [".claude/rules/scoped.md"]


def test_claude_falls_back_to_agents_md(review, home):
    write(home / ".claude/CLAUDE.md", "The user's own file does not prevent it")
    write("repo/AGENTS.md", "Rules")
    assert loaded(review("claude-code")) == ["~/.claude/CLAUDE.md", "AGENTS.md"]
    write("repo/CLAUDE.local.md", "Mine")
    data = review("claude-code")
    assert (loaded(data)[1:], codes(data)) == (["CLAUDE.local.md"], ["not-read"])


@pytest.mark.parametrize(
    ("mode", "own_file", "expected"),
    [
        ("claude-md", "other.md", []),
        ("claude-md-or-agents-md", "CLAUDE.md", ["CLAUDE.md"]),
        ("claude-md-and-agents-md", "CLAUDE.md", ["CLAUDE.md", "AGENTS.md"]),
        ("managed-only", "CLAUDE.md", []),
    ],
)
def test_an_option_says_whether_claude_reads_agents_md(review, home, mode, own_file, expected):
    write("repo/AGENTS.md", "Rules")
    write(f"repo/{own_file}", "Own")
    plugin = {"agents-md@builtin": {"options": {"instructionFiles": mode}}}
    write(home / ".claude/settings.json", {"pluginConfigs": plugin})
    assert loaded(review("claude-code")) == expected


def test_claude_lists_skills_commands_agents_and_enabled_plugins(review, home):
    for name, more in (
        ("plain", ""),
        ("twice", ""),
        ("hidden", "disable-model-invocation: true\n"),
        ("off", ""),
        ("bare", ""),
    ):
        skill("repo/.claude/skills", name, more=more)
    skill(home / ".claude/skills", "twice")
    skill("repo/.claude/skills", "long", "word " * 400)
    skill("repo/.claude/skills", "broken", "Fine\nnot a key")
    write("repo/.claude/commands/git/ship.md", "Ship it.")
    write("repo/.claude/agents/helper.md", "---\nname: helper\ndescription: Helps.\n---\n")
    for plugin in ("on", "disabled"):
        skill(home / f".claude/plugins/cache/market/{plugin}/1.0.0/skills", "tool")
    settings = {"enabledPlugins": {"on@market": True, "disabled@market": False}}
    write(
        "repo/.claude/settings.json",
        settings | {"skillOverrides": {"off": "off", "bare": "name-only"}},
    )
    data = review("claude-code")
    assert listed(data) == [
        "twice",
        "bare",
        "broken",
        "long",
        "plain",
        "git:ship",
        "on:tool",
        "helper",
    ]
    assert codes(data) == ["description-cut", "front-matter", "shadowed"]
    assert items_of(data)[1]["tokens"] < 5
    assert any("hidden" in item["note"] for item in data["on_demand"])


def test_claudes_listing_budget(review, ctxdu, home):
    write(home / ".claude/settings.json", {"model": "claude-haiku-4-5"})
    for number in range(100):
        skill("repo/.claude/skills", f"s{number:03}", "x" * 91)
    data = review("claude-code")
    assert len(listed(data)) == 100
    assert "1,999 characters over its budget of 8,000" in data["findings"][0]["message"]
    assert len(ctxdu("bundle", "repo").out) <= 8001
    assert codes(review("claude-code", "repo", "--window", "1m")) == []
    write("repo/.claude/settings.json", data["findings"][0]["settings"])
    assert codes(review("claude-code")) == []


def test_claudes_memory_is_cut_at_its_cap(review, home):
    folder = (
        home / ".claude/projects" / re.sub(r"\W|_", "-", str(Path("repo").resolve())) / "memory"
    )
    write(folder / "MEMORY.md", "".join(f"- fact {n}\n" for n in range(230)))
    write(folder / "topic.md", "More")
    data = review("claude-code")
    assert (data["findings"][0]["place"].rpartition(":")[2], len(data["on_demand"])) == ("201", 1)
    write("repo/.claude/settings.json", {"autoMemoryEnabled": False})
    assert review("claude-code")["used"] == 0


def test_codex_takes_one_file_for_each_folder_within_32_kib(review, home):
    write(home / ".codex/AGENTS.md", "p" * 40_000)
    write(home / ".codex/AGENTS.override.md", " ")
    write(home / ".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md"]')
    write("AGENTS.md", "Above")
    write("repo/AGENTS.md", "Overridden")
    write("repo/x.md", "Import")
    write("repo/AGENTS.override.md", "@x.md")
    write("repo/a/TEAM.md", "line\n" * 8000)
    write("repo/a/b/AGENTS.md", "Deep")
    data = review("codex", "repo/a/b")
    assert loaded(data) == ["~/.codex/AGENTS.md", "AGENTS.override.md", "a/TEAM.md"]
    cuts = [
        finding["place"] for finding in data["findings"] if finding["code"] == "instructions-cut"
    ]
    assert (cuts, data["tokenizer"]) == (["a/TEAM.md:6553", "a/b/AGENTS.md:1"], "o200k_base")


def test_codex_skills_can_repeat_be_hidden_or_overflow(review, home):
    for name in ("twice", "implicit", "off"):
        path = skill("repo/.agents/skills", name).resolve()
    skill(home / ".agents/skills", "twice")
    write(
        "repo/.agents/skills/implicit/agents/openai.yaml",
        "policy: {allow_implicit_invocation: false}",
    )
    rule = f'[[skills.config]]\npath = "{path}"\nenabled = false'
    write(home / ".codex/config.toml", f"features.omit_skill_descriptions = false\n{rule}")
    assert listed(review("codex")) == ["twice", "twice"]
    assert (
        "descriptions are cut to about"
        in review("codex", "repo", "--window", "1000")["findings"][0]["message"]
    )
    assert len(listed(review("codex", "repo", "--window", "600"))) == 1


def test_opencode_rules(review, home):
    write(home / ".claude/CLAUDE.md", "Fallback")
    write("repo/CLAUDE.md", "Loses")
    write("repo/docs/a.md", "Extra")
    write("repo/AGENTS.md", "Root")
    write("repo/app/AGENTS.md", "App")
    write(
        "repo/opencode.jsonc",
        '{ // note\n"instructions": ["docs/*.md"], "permission": {"skill": {"secret-*": "deny"}},}',
    )
    skill("repo/.opencode/skill/deep", "own")
    skill("repo/.claude/skills", "shared")
    skill("repo/.agents/skills", "secret-x")
    write("repo/.agents/skills/nameless/SKILL.md", "Just text")
    data = review("opencode", "repo/app")
    assert loaded(data) == ["~/.claude/CLAUDE.md", "AGENTS.md", "app/AGENTS.md", "docs/a.md"]
    assert (listed(data), codes(data)) == (["own", "shared"], ["unlisted"])


@pytest.mark.parametrize(
    ("client", "path", "content"),
    [
        ("claude-code", ".mcp.json", {"mcpServers": {"db": {"env": {"K": "PRIVATE"}}}}),
        (
            "codex",
            ".codex/config.toml",
            '[mcp_servers.db.env]\nK = "PRIVATE"\n[mcp_servers.off]\nenabled = false',
        ),
        (
            "opencode",
            "opencode.json",
            {"mcp": {"db": {"headers": {"K": "PRIVATE"}}, "off": {"enabled": False}}},
        ),
    ],
)
def test_servers_are_named_and_no_more_and_their_files_tell_the_client(
    review, ctxdu, client, path, content
):
    write(f"repo/{path}", content)
    outcome = ctxdu("report", "repo", "--json")
    assert (outcome.json["project"]["client"], "PRIVATE" in outcome.out) == (client, False)
    assert [(i["label"], "not counted" in i["note"]) for i in items_of(outcome.json, "tools")] == [
        ("db", True)
    ]


def test_trouble_is_a_finding_and_the_review_goes_on(review):
    write("repo/.claude/CLAUDE.md", "Fine")
    write("repo/.claude/settings.json", "{\n oops")
    write("repo/CLAUDE.local.md", b"\0\1\2")
    Path("repo/CLAUDE.md").symlink_to("CLAUDE.md")
    Path("repo/.claude/rules").symlink_to("rules")
    data = review("claude-code")
    assert (loaded(data), codes(data)) == (
        [".claude/CLAUDE.md"],
        ["malformed-settings", *["unreadable"] * 3],
    )

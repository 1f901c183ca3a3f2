"""Cases in which a client does not do what a reader of the files would expect."""

import re
from pathlib import Path

import pytest

from support import items_of, write
from support.reviews import codes, listed, loaded, review_of, skill

SKILL_FOLDERS = {
    "claude-code": ".claude/skills",
    "codex": ".agents/skills",
    "opencode": ".opencode/skills",
    "gemini": ".gemini/skills",
}
INSTRUCTIONS = [("claude-code", "CLAUDE.md"), ("gemini", "GEMINI.md")]


@pytest.fixture
def review(ctxdu):
    return review_of(ctxdu)


@pytest.mark.parametrize(
    ("settings", "budget"),
    [
        ({}, 30_000),
        ({"model": "opus"}, 30_000),
        ({"model": "sonnet[1m]"}, 30_000),
        ({"model": "opusplan"}, 30_000),
        ({"model": "our-gateway"}, 30_000),
        ({"model": "claude-haiku-4-5"}, 8_000),
        ({"model": "claude-sonnet-4-5"}, 8_000),
        ({"model": "claude-sonnet-4-5[1m]"}, 40_000),
        ({"model": "opus", "env": {"ANTHROPIC_MODEL": "claude-haiku-4-5"}}, 8_000),
        ({"model": "opus", "env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-1"}}, 8_000),
        ({"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}, 6_000),
    ],
)
def test_the_model_sets_claudes_listing_budget(review, settings, budget):
    write("repo/.claude/settings.json", settings)
    for number in range(28):
        skill("repo/.claude/skills", f"s{number}", "word " * 300)
    messages = [finding["message"] for finding in review("claude-code")["findings"]]
    assert any(f"over its budget of {budget:,};" in message for message in messages)


def test_the_assumed_model_is_named_and_later_settings_win(review, ctxdu, home):
    write("repo/CLAUDE.md", "Text")
    assert "Assuming the default model: a window of 1,000,000" in ctxdu("check", "repo").out
    write(home / ".claude/settings.json", {"model": "opus"})
    write(
        "repo/.claude/settings.json", '{\n// Cheaper.\n"model": "claude-haiku-4-5" /* for now */\n}'
    )
    assert (
        "Assuming claude-haiku-4-5, from the settings: a window of 200,000"
        in ctxdu("report", "repo").out
    )
    write(home / "system/etc/claude-code/managed-settings.json", {"model": "sonnet"})
    assert review("claude-code")["project"]["assumed"]["chosen"] == "sonnet"


def test_codex_takes_its_window_from_the_model(review):
    assert review("codex")["project"]["assumed"]["window"] == 272_000
    write("repo/.codex/config.toml", 'model = "gpt-6.1-sol"')
    assert review("codex")["project"]["assumed"]["window"] == 500_000


@pytest.mark.parametrize(("client", "name"), INSTRUCTIONS)
@pytest.mark.parametrize(
    ("mention", "code"),
    [
        *((f"@docs/a.md{end}", "import-punctuation") for end in ("。", "'s", ":12")),
        ("(@docs/a.md)", "import-punctuation"),
        ("@docs/my rules.md", "import-space"),
        ('@"docs/my rules.md".', "import-space"),
        ("@docs/a.md.txt", "broken-import"),
    ],
)
def test_an_import_that_loads_nothing_is_a_finding(review, client, name, mention, code):
    write("repo/docs/a.md", "Rules")
    write("repo/docs/my rules.md", "Rules")
    write(f"repo/{name}", f"# Title\n\nFirst\nSee {mention} it has the rules")
    data = review(client)
    assert loaded(data) == [name]
    assert [(one["code"], one["place"]) for one in data["findings"]] == [(code, f"{name}:4")]
    assert data["findings"][0]["remedy"]


@pytest.mark.parametrize("text", ["**@a b.md**", "@a b.md#part", "@a b.md: and @a b.md"])
def test_imports_that_claude_does_load(review, text):
    write("repo/a b.md", "Rules")
    write("repo/CLAUDE.md", text.replace("a b", r"a\ b") + "\n\n<!--\n@gone.md\n-->\n")
    data = review("claude-code")
    assert (loaded(data), codes(data)) == (["CLAUDE.md", "a b.md"], [])


@pytest.mark.parametrize("client", ["claude-code", "gemini"])
def test_a_skill_two_folders_down_loads_only_through_a_link(review, client):
    place = Path("repo", SKILL_FOLDERS[client])
    skill(place / "team", "ship")
    assert (listed(data := review(client)), codes(data)) == ([], ["misplaced-skill"])
    (place / "ship").symlink_to("team/ship")
    assert (listed(data := review(client)), codes(data)) == (["ship"], [])


def test_claude_names_a_skill_by_its_folder_and_holds_back_one_with_paths(review):
    write("repo/.claude/skills/folder/SKILL.md", "---\nname: other\ndescription: Does.\n---\n")
    skill("repo/.claude/skills", "scoped", more="paths: **/*.go\n")
    data = review("claude-code")
    assert (listed(data), codes(data)) == (["folder"], [])
    assert any("listed when **/*.go is read" in item["note"] for item in data["on_demand"])


@pytest.mark.parametrize("client", SKILL_FOLDERS)
def test_every_client_forgives_a_colon_in_a_description(review, ctxdu, client):
    skill(f"repo/{SKILL_FOLDERS[client]}", "ship", 'Use when: deploying "live"')
    if client == "codex":
        write("repo/.codex/config.toml", "features.omit_skill_descriptions = false")
    assert codes(review(client)) == []
    assert 'Use when: deploying "live"' in ctxdu("bundle", "repo", "--client", client).out


@pytest.mark.parametrize(
    ("client", "names", "found"),
    [
        ("claude-code", ["ship"], ["front-matter"]),
        ("codex", [], ["front-matter"]),
        ("opencode", ["ship"], []),
        ("gemini", ["ship"], []),
    ],
)
def test_clients_differ_on_a_colon_in_a_wrapped_description(review, client, names, found):
    skill(f"repo/{SKILL_FOLDERS[client]}", "ship", "Use when: deploying\n  or releasing")
    assert (listed(data := review(client)), codes(data)) == (names, found)


def memory_of(home, folder):
    name = re.sub(r"\W|_", "-", str(Path(folder).resolve()))
    return home / ".claude/projects" / name / "memory/MEMORY.md"


def test_a_worktree_has_its_own_instructions_and_the_repositorys_memory(review, home):
    tree = "repo/.claude/worktrees/fix"
    write(f"{tree}/.git", f"gitdir: {Path('repo/.git/worktrees/fix').resolve()}\n")
    write("CLAUDE.md", "Above")
    for folder in ("repo", tree):
        write(f"{folder}/CLAUDE.md", "Instructions")
        write(f"{folder}/.claude/rules/a.md", "A rule")
    write(memory_of(home, "repo"), "Shared")
    data = review("claude-code", tree)
    assert loaded(data) == ["../CLAUDE.md", "CLAUDE.md", ".claude/rules/a.md"]
    assert len(items_of(data, "working_memory")) == 1


def test_comments_in_memory_are_removed_before_it_is_cut(review, ctxdu, home):
    write(memory_of(home, "repo"), "<!--\n" + "aside\n" * 300 + "-->\nA fact\n")
    assert codes(review("claude-code")) == []
    assert ctxdu("bundle", "repo").out.strip() == "A fact"


def test_codex_skips_some_skills_and_a_projects_rules_for_them(review):
    skill("repo/.agents/skills", "kept")
    skill("repo/.agents/skills/.drafts", "hidden")
    write("repo/.agents/skills/bare/SKILL.md", "---\nname: bare\n---\nA body")
    write("repo/.codex/config.toml", '[[skills.config]]\nname = "kept"\nenabled = false')
    data = review("codex")
    assert (listed(data), codes(data)) == (["kept"], ["misplaced-skill", "unlisted"])

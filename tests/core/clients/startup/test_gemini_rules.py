"""Gemini CLI's loading rules."""

from pathlib import Path

import pytest

from support import items_of, write
from support.reviews import codes, listed, loaded, review_of, skill


@pytest.fixture
def review(ctxdu):
    return review_of(ctxdu)


def test_the_hierarchy_loads_under_every_configured_name(review, home):
    write(home / ".gemini/settings.json", {"context": {"fileName": ["AGENTS.md"]}})
    names = ("GEMINI.md", "repo/GEMINI.md", "repo/app/AGENTS.md", "repo/app/deep/GEMINI.md")
    for path in (home / ".gemini/GEMINI.md", *names):
        write(path, f"From {path}")
    data = review("gemini", "repo/app")
    assert loaded(data) == ["~/.gemini/GEMINI.md", "GEMINI.md", "app/AGENTS.md"]
    assert [item["label"] for item in data["on_demand"]] == ["app/deep/GEMINI.md"]


def test_imports_go_five_deep_and_stay_in_the_project(review, ctxdu):
    write("outside.md", "No")
    write("repo/GEMINI.md", "@./1.md @../outside.md `@span.md`")
    for hop in range(1, 7):
        write(f"repo/{hop}.md", f"@./{hop + 1}.md")
    data = review("gemini")
    assert loaded(data) == ["GEMINI.md", "1.md", "2.md", "3.md", "4.md", "5.md"]
    assert codes(data) == ["import-outside", "import-too-deep"]
    assert ctxdu("check", "repo").status == 1


def test_extensions_skills_agents_and_servers(review, home):
    extensions = home / ".gemini/extensions"
    for name in ("on", "off"):
        manifest = {"name": name, "contextFileName": "NOTES.md", "mcpServers": {name: {}}}
        write(extensions / name / "gemini-extension.json", manifest)
        write(extensions / name / "NOTES.md", name)
        skill(extensions / name / "skills", f"from-{name}")
    overrides = {"off": {"overrides": [f"!{Path.cwd()}/*"]}}
    write(extensions / "extension-enablement.json", overrides)
    for name in ("twice", "disabled"):
        skill("repo/.gemini/skills", name)
    skill("repo/.agents/skills", "twice")
    write(home / ".gemini/agents/helper.md", "---\nname: helper\ndescription: Helps.\n---\n")
    settings = {
        "skills": {"disabled": ["disabled"]},
        "mcpServers": {"db": {"env": {"KEY": "PRIVATE"}}, "banned": {}},
        "mcp": {"excluded": ["banned"]},
    }
    write("repo/.gemini/settings.json", settings)
    data = review("gemini")
    assert loaded(data) == ["~/.gemini/extensions/on/NOTES.md"]
    assert (listed(data), "shadowed" in codes(data)) == (["twice", "from-on", "helper"], False)
    assert sorted(item["label"] for item in items_of(data, "tools")) == ["db", "on"]
    assert "PRIVATE" not in str(data)


def test_it_is_chosen_only_where_no_other_client_has_files(ctxdu):
    write(".gemini/settings.json", {})
    assert ctxdu("check", "--json").json["project"]["client"] == "gemini"
    write("CLAUDE.md", "Text")
    assert ctxdu("check", "--json").json["project"]["client"] == "claude-code"

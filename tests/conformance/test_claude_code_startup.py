"""What Claude Code sends at its start, against the review."""

import pytest

from conformance import mcp_server
from conformance.checks import assert_review_matches, marker, markers_in
from conformance.drivers.claude_code import ClaudeCode, write

AFTER_AN_IMPORT = [":", ".", ",", ";", "!", "?", ")", "]", ").", "...", '"', "'s", ":12", "。"]


@pytest.fixture
def claude(tmp_path):
    with ClaudeCode(tmp_path) as driver:
        (driver.project / ".git").mkdir()
        yield driver


def described(name, before=""):
    return (
        f"{before}---\nname: {name}\ndescription: {marker(name)}\n---\n{marker(name + '-body')}\n"
    )


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def sent_as_reviewed(claude, unlogged=()):
    [request] = claude.run("Hello", ["Done."])
    assert_review_matches(claude, request, unlogged)
    return markers_in(request.text)


def test_instructions_and_what_they_import(claude):
    project, home = claude.project, claude.home
    lines = [marker("root"), f"<!-- {marker('comment')} -->", "@~/outside.md @front.md @link.md"]
    for number, ending in enumerate(AFTER_AN_IMPORT):
        write(project / f"docs/{number}.md", marker(f"import-{number}"))
        lines.append(f"See @docs/{number}.md{ending} for more")
    write(project / "CLAUDE.md", "\n\n".join(lines))
    write(project / "front.md", described("front"))
    write(home / "outside.md", marker("outside"))
    link(project / "link.md", write(home / "linked.md", marker("linked-import")))
    link(project / "CLAUDE.local.md", write(home / "local.md", marker("local")))
    write(project / "AGENTS.md", marker("agents"))
    both = {"options": {"instructionFiles": "claude-md-and-agents-md"}}
    write(project / ".claude/settings.json", {"pluginConfigs": {"agents-md@builtin": both}})

    rules = project / ".claude/rules"
    write(rules / "plain.md", marker("rule"))
    write(rules / "scoped.md", f"---\npaths: src/**\n---\n{marker('scoped')}")
    link(rules / "inside.md", write(project / "inside.md", marker("linked-inside")))
    link(rules / "outside.md", write(home / "rule.md", marker("linked-rule")))
    link(rules / "folder", write(home / "rules/one.md", marker("linked-folder")).parent)
    write(home / ".claude/CLAUDE.md", f"{marker('user')} @~/mine.md")
    write(home / "mine.md", marker("user-import"))
    link(home / ".claude/rules/mine.md", write(home / "my-rule.md", marker("user-rule")))
    write(project.parent / "CLAUDE.md", f"{marker('above')} @beside.md")
    write(project.parent / "beside.md", marker("beside"))

    unapproved = sent_as_reviewed(claude)
    approval = {str(project): {"hasClaudeMdExternalIncludesApproved": True}}
    write(home / ".claude.json", {"projects": approval})
    added = sent_as_reviewed(claude) - unapproved
    assert added == {"outside", "linked-import", "linked-rule", "linked-folder", "beside"}


def test_from_a_subfolder_the_roots_imports_are_outside(claude):
    write(claude.project / "CLAUDE.md", f"{marker('root')} @more.md")
    write(claude.project / "more.md", marker("more"))
    claude.project = write(claude.project / "app/CLAUDE.md", marker("app")).parent
    assert sent_as_reviewed(claude) == {"root", "app"}


def test_agents_files_skills_commands_agents_and_plugins(claude):
    own = claude.project / ".claude"
    write(claude.project / "AGENTS.md", marker("agents"))
    write(own / "AGENTS.md", marker("inner-agents"))
    write(own / "skills/plain/SKILL.md", described("plain"))
    write(own / "skills/blank/SKILL.md", described("blank", before="\n"))
    write(own / "skills/bom/SKILL.md", described("bom", before="\ufeff"))
    write(own / "skills/lower/skill.md", described("lower"))
    write(own / "skills/group/deep/SKILL.md", described("deep"))
    write(own / "skills/bare/SKILL.md", f"# {marker('heading')}\n\n{marker('paragraph')}")
    write(own / "commands/ship.md", described("command"))
    write(own / "agents/plain.md", described("agent"))
    write(own / "agents/blank.md", described("blank-agent", before="\n"))
    write(own / "agents/nameless.md", f"---\ndescription: {marker('nameless')}\n---\nBody")
    write(claude.home / ".claude/skills/mine/SKILL.md", described("mine"))
    install_plugin(claude)

    # A server's text is known to ctxdu only from a transcript, which this run leaves.
    sent = sent_as_reviewed(claude)
    assert {"inner-agents", "heading", "plugin-skill", "inline-instructions"} <= sent


def install_plugin(claude):
    market, plugins = claude.home / "market", claude.home / ".claude/plugins"
    program, *arguments = mcp_server.command("inline")
    manifest = {"name": "kit", "mcpServers": {"inline": {"command": program, "args": arguments}}}
    folder = market / "kit"
    write(folder / ".claude-plugin/plugin.json", manifest)
    write(folder / "skills/one/SKILL.md", described("plugin-skill"))
    listing = {"owner": {"name": "shop"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    write(market / ".claude-plugin/marketplace.json", {"name": "shop", **listing})
    known = {
        "source": {"source": "directory", "path": str(market)},
        "installLocation": str(market),
        "lastUpdated": "2026-01-01T00:00:00Z",
    }
    write(plugins / "known_marketplaces.json", {"shop": known})
    installed = {"kit@shop": [{"scope": "user", "installPath": str(folder), "version": "1"}]}
    write(plugins / "installed_plugins.json", {"version": 2, "plugins": installed})
    claude.configure({"enabledPlugins": {"kit@shop": True}})

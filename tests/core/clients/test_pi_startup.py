"""What pi loads before the first prompt."""

from pathlib import Path

import pytest

from ctxdu.clients.pi.startup import load
from ctxdu.clients.startup.site import Site
from ctxdu.model.errors import CtxduError
from ctxdu.model.options import Options
from ctxdu.sources import load as load_source
from support import write


def started(folder="."):
    return load(Site(folder=Path(folder).resolve(), root=Path(folder).resolve(), with_user=True))


def skill(path, name, before=""):
    write(path, f"{before}---\nname: {name}\ndescription: Does it.\n---\nSteps.\n")


def test_agents_md_alone_does_not_make_it_the_default():
    write("AGENTS.md", "Use tabs.")
    assert load_source(Path(), Options()).facts.review.client == "codex"
    write(".pi/settings.json", {})
    assert load_source(Path(), Options()).facts.review.client == "codex"
    Path("AGENTS.md").unlink()
    assert load_source(Path(), Options()).facts.review.client == "pi"


def test_one_instruction_file_of_each_folder_is_loaded():
    write("CLAUDE.md", "Above.")
    write("app/AGENTS.md", "Here.")
    write("app/CLAUDE.md", "Passed over.")
    assert [loaded.text for loaded in started("app").instructions] == ["Above.", "Here."]


def test_a_work_tree_inside_its_checkout_has_only_its_own_copy():
    write("AGENTS.md", "Main.")
    write("tree/AGENTS.md", "Own.")
    write("tree/.git", f"gitdir: {Path.cwd()}/.git/worktrees/tree\n")
    assert [loaded.text for loaded in started("tree").instructions] == ["Own."]


def test_skills_are_found_as_pi_finds_them():
    skill(".pi/skills/a/SKILL.md", "a")
    skill(".pi/skills/a/references/SKILL.md", "inner")
    skill(".pi/skills/loose.md", "loose")
    skill(".pi/skills/late/SKILL.md", "late", before="\n")
    skill(".agents/skills/top.md", "top")
    skill(".agents/skills/off/SKILL.md", "off")
    skill(".pi/npm/node_modules/@acme/kit/skills/n/SKILL.md", "from-npm")
    skill(".pi/git/example.com/acme/kit/skills/g/SKILL.md", "from-git")
    packages = ["npm:@acme/kit@1.0.0", {"source": "git:example.com/acme/kit@v1"}]
    write(".pi/settings.json", {"skills": ["-skills/off"], "packages": packages})
    assert [listed.name for listed in started().listing] == ["a", "loose", "from-npm", "from-git"]
    write(Path.home() / ".pi/agent/trust.json", {str(Path.cwd()): False})
    assert started().listing == []


def test_only_direct_tools_are_sent_and_a_project_can_switch_a_server_off():
    mixed = {"command": "x", "toolExposure": {"get_*": "direct"}}
    servers = {"plain": {"command": "x"}, "mixed": mixed, "off": {"command": "x"}}
    write(Path.home() / ".pi/agent/mcp.json", {"mcpServers": servers})
    write(".pi/mcp.json", {"mcpServers": {"off": {"enabled": False}}})
    found = started().servers
    assert {name: one.deferral.is_on for name, one in found.items()} == {
        "plain": True,
        "mixed": False,
    }
    assert [found["mixed"].is_hidden(tool) for tool in ("get_a", "put_a")] == [False, True]


def test_a_command_for_a_variable_is_never_run():
    write(".pi/mcp.json", {"mcpServers": {"db": {"command": "x", "env": {"KEY": "!pass db"}}}})
    with pytest.raises(CtxduError, match="does not run"):
        started().servers["db"].launch.expand("!pass db")

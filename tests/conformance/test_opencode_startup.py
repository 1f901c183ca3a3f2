"""The review against OpenCode's first request.

To compare on real projects too, show the box an archive named projects.tar.gz, which holds
projects/NAME/, and name it: `--see FOLDER --run tests/conformance/test_opencode_startup.py ARCHIVE`.
"""

import os
import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import pytest

from conformance import mcp_server
from conformance.checks import assert_review_matches, marker, markers_in
from conformance.drivers.opencode import VERSIONS, OpenCode2
from ctxdu.clients.opencode.startup import load
from ctxdu.clients.startup.site import Site
from support import write

BUILT_IN_SKILLS = {"customize-opencode", "opencode", "report"}


@pytest.fixture(scope="module", params=VERSIONS)
def opencode(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("opencode")) as driver:
        write(driver.home / ".claude/CLAUDE.md", marker("users-claude"))
        skill(driver.home / ".claude/skills/users-claude-skill/SKILL.md")
        skill(driver.home / ".agents/skills/users-agents-skill/SKILL.md")
        skill(driver.home / ".config/opencode/skills/users-own-skill/SKILL.md")
        yield driver


def skill(path, front="name: {name}\ndescription: {mark}", before=""):
    name = path.parent.name if path.stem.lower() == "skill" else path.stem
    front = front.format(name=name, mark=marker(name))
    write(path, f"{before}---\n{front}\n---\n{marker(f'{name}-body')}\n")


def first_request(opencode):
    opencode.begin()
    return opencode.say("Hello.")[0]


def write_skills(project):
    own = project / ".opencode/skills"
    for folder in (
        *(".claude/skills/claude", ".agents/skills/shared", ".opencode/skill/singular"),
        *(".opencode/skills/plain", ".opencode/skills/plain/references/inner"),
        *(".opencode/skills/group/deep", ".opencode/skills/a/b/c/d/e/f/very-deep"),
        *(".opencode/skills/.hidden/own-hidden", ".claude/skills/.hidden/claude-hidden"),
        ".opencode/skills/denied",
        *("more/configured", "elsewhere/linked", "skills/unseen"),
    ):
        skill(project / folder / "SKILL.md")
    (own / "linked").symlink_to(project / "elsewhere/linked")
    skill(own / "lower/skill.md")
    skill(own / "loose.md")
    skill(own / "late/SKILL.md", before="\n")
    skill(own / "bom/SKILL.md", before="\ufeff")
    skill(own / "nameless/SKILL.md", "description: {mark}")
    skill(own / "renamed/SKILL.md", "name: Another name\ndescription: {mark}")
    skill(own / "silent/SKILL.md", "name: {name}")
    skill(own / "colon/SKILL.md", "name: {name}\ndescription: Use when: {mark}")
    skill(own / "broken/SKILL.md", "name: {name}\ndescription: {mark}\ntags: [a")
    skill(
        own / "manual/SKILL.md", "name: {name}\ndescription: {mark}\ndisable-model-invocation: true"
    )


def write_agents(project):
    own = project / ".opencode/agents"
    skill(own / "helper.md", "description: {mark}\nmode: subagent")
    skill(own / "team/member.md", "description: {mark}\nmode: subagent")
    skill(own / "modeless.md", "description: {mark}")
    skill(own / "main.md", "description: {mark}\nmode: primary")
    skill(own / "off.md", "description: {mark}\nmode: subagent\ndisable: true")
    skill(own / "unseen-agent.md", "description: {mark}\nmode: subagent\nhidden: true")
    skill(own / "barred.md", "description: {mark}\nmode: subagent")
    skill(own / "undescribed.md", "mode: subagent")
    skill(project / ".claude/agents/claudes.md")
    skill(project / ".opencode/commands/command.md")


def test_the_review_lists_what_the_first_request_held(opencode):
    agent = {"description": marker("in-settings"), "mode": "subagent"}
    settings = {
        "instructions": ["docs/*.md"],
        "skills": {"paths": ["more"]},
        "permission": {"skill": {"den*": "deny"}, "task": {"barred": "deny"}},
        "agent": {"in-settings": agent, "no-mode": {"description": marker("no-mode")}},
    }
    opencode.use_project("traps", settings)
    project = opencode.project
    write(project / "AGENTS.md", f"{marker('agents')} See @imported.md")
    for name in ("CLAUDE", "CONTEXT", "AGENTS.local", "imported", "docs/style", "cart/AGENTS"):
        write(project / f"{name}.md", marker(re.sub(r"\W", "-", name)))
    write_skills(project)
    write_agents(project)
    request = first_request(opencode)
    assert {"agents", "docs-style", "plain", "configured", "helper"} <= markers_in(request.text)
    assert_review_matches(opencode, request)


def test_only_version_1_falls_back_on_claudes_files(opencode):
    opencode.use_project("for-claude")
    write(opencode.project / "CLAUDE.md", marker("claude"))
    request = first_request(opencode)
    assert ("claude" in markers_in(request.text)) != isinstance(opencode, OpenCode2)
    assert_review_matches(opencode, request)


def test_servers_and_settings_in_each_versions_own_form(opencode):
    shop, off = ({"type": "local", "command": mcp_server.command(name)} for name in ("shop", "off"))
    settings = {"mcp": {"shop": shop, "off": off | {"enabled": False}}}
    if isinstance(opencode, OpenCode2):
        settings = {
            "mcp": {
                "servers": {"shop": shop | {"codemode": False}, "off": off | {"disabled": True}}
            },
            "skills": ["more"],
            "permissions": [{"action": "skill", "resource": "denied", "effect": "deny"}],
            "agents": {"helper": {"description": marker("helper"), "mode": "subagent"}},
        }
    opencode.use_project("servers", settings)
    skill(opencode.project / "more/configured/SKILL.md")
    skill(opencode.project / "more/denied/SKILL.md")
    probe = opencode.ctxdu("probe", "shop", "--client", "opencode", "--yes")
    assert probe.returncode == 0, probe.stderr
    opencode.wait_for_server("shop")
    request = first_request(opencode)
    assert {"shop-tool", "shop-instructions"} <= markers_in(request.text)
    assert_review_matches(opencode, request)


def disarm(project):
    """Nothing that somebody else's project names may be started or fetched."""
    for path in project.rglob("opencode.json*"):
        path.unlink()
    for name in ("plugin", "plugins", "tool", "tools"):
        shutil.rmtree(project / ".opencode" / name, ignore_errors=True)
    for name in (".mcp.json", ".claude/settings.json", ".opencode/package.json"):
        (project / name).unlink(missing_ok=True)


def differences(opencode):
    """What was only sent, what was only reviewed, and how many files and skills agree."""
    system = "\n".join(block["text"] for block in first_request(opencode).body["system"])
    skill_form = r"<skill>\s*<(?:id|name)>(.*?)</.*?<description>(.*?)</description>"
    skills = re.findall(skill_form, system, re.S)
    sent = {
        f"- {name}: {' '.join(words.split())}"
        for name, words in skills
        if name not in BUILT_IN_SKILLS
    }
    sent |= {Path(path).resolve() for path in re.findall(r"^Instructions from: (.*)", system, re.M)}
    site = Site(folder=opencode.project, root=opencode.project, with_user=True)
    with mock.patch.dict(os.environ, opencode.environment(), clear=True):
        startup = load(site)
    reviewed = {listed.entry for listed in startup.listing if listed.kind == "skill"}
    reviewed |= {loaded.path.resolve() for loaded in startup.instructions}
    return sent - reviewed, reviewed - sent, len(sent & reviewed)


def gather_skills(projects, place):
    """Most lie where OpenCode does not look. Of two with one name, version 1 takes either."""
    for path in sorted(projects.rglob("SKILL.md")):
        (place / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, place / path.parent.name)


def compare_on(archive):
    for version in VERSIONS:
        with tempfile.TemporaryDirectory() as folder, version(folder) as opencode:
            with tarfile.open(archive) as projects:
                projects.extractall(folder, filter="data")
            for project in sorted(Path(folder, "projects").glob("*/")):
                disarm(project)
                opencode.use_project(f"projects/{project.name}")
                print(version.__name__, project.name, *differences(opencode), flush=True)
            opencode.use_project("every-skill")
            gather_skills(Path(folder, "projects"), opencode.project / ".agents/skills")
            print(version.__name__, "every skill", *differences(opencode), flush=True)


if __name__ == "__main__":
    compare_on(sys.argv[1])

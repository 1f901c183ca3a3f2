"""Gemini CLI: its sessions, its point of compression, and what it loads."""

import hashlib
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from conformance import mcp_server
from conformance.checks import assert_calls_match, assert_review_matches, marker, markers_in
from conformance.drivers.gemini import Gemini
from conformance.model import Reply, ToolCall, Usage
from ctxdu.clients.gemini.startup import STARTUP_RULES
from ctxdu.clients.startup.site import Site
from support import write


def server(name):
    program, *arguments = mcp_server.command(name)
    return {"command": program, "args": arguments}


def described(name):
    return f"---\nname: {name}\ndescription: {marker(name)}\n---\n{marker(f'{name}-body')}\n"


def reading(gemini, name, prompt):
    path = write(gemini.project / f"{name}.txt", marker(name))
    return Reply(calls=(gemini.read(path),), usage=Usage(input=prompt))


def test_tools_a_server_and_a_resume(tmp_path):
    with Gemini(tmp_path, mcpServers={"db": server("db")}) as gemini:
        notes = write(gemini.project / "notes.txt", marker("notes"))
        gemini.run(
            marker("ask"), [gemini.read(notes), ToolCall("mcp_db_lookup", {}), marker("answer")]
        )
        log = gemini.log()
        gemini.resume(marker("again"), ["Done."])
        assert "db-result" in markers_in(gemini.model.calls[-1].text)
        assert_calls_match(gemini, log, gemini.model.calls, unlogged=["db-tool"])


@pytest.mark.parametrize(
    ("settings", "point"), [({}, 524_288), ({"model": {"compressionThreshold": 0.25}}, 262_144)]
)
def test_it_compresses_at_the_point(tmp_path, settings, point):
    with Gemini(tmp_path, **settings) as gemini:
        gemini.model.aside = lambda _: f"<state_snapshot>{marker('summary')}</state_snapshot>"
        script = [reading(gemini, "under", point - 1), reading(gemini, "over", point), "Done."]
        gemini.run(marker("old"), [marker("old-answer")])  # It summarises only whole turns.
        gemini.resume(marker("ask"), script)
        calls = gemini.model.calls
        assert ["summary" in markers_in(call.text) for call in calls[1:]] == [False, False, True]
        assert gemini.context(gemini.log()).budget == point
        assert_calls_match(gemini, gemini.log(), calls)


def test_the_review_lists_what_is_sent(tmp_path):
    with Gemini(tmp_path, mcpServers={"merged": {"timeout": 200_000}}) as gemini:
        home, project = gemini.home / ".gemini", gemini.project
        write(project / "GEMINI.md", f"{marker('root')} @a.md and @b.md: or `@c.md`")
        for name in ("a", "b", "c", "AGENTS", "deep/GEMINI"):
            write(project / f"{name}.md", marker(name.replace("/", "-")))
        write(home / "GEMINI.md", marker("user"))
        write(home / "skills/own/SKILL.md", described("own"))
        write(home / "agents/mine.md", described("mine"))
        write(project / ".agents/skills/shared/SKILL.md", described("shared"))
        skills = project / ".gemini/skills"
        write(skills / "late/SKILL.md", "\n" + described("late"))
        write(skills / "bom/SKILL.md", "\ufeff" + described("bom"))
        write(skills / "lower/skill.md", described("lower"))
        write(skills / "far/down/SKILL.md", described("down"))
        for name in ("accepted", "new"):
            write(project / f".gemini/agents/{name}.md", described(name))
        digest = hashlib.sha256(described("accepted").encode()).hexdigest()
        write(home / "acknowledgments/agents.json", {str(project): {"accepted": digest}})
        servers = {name: server(name) for name in ("merged", "off")}
        manifest = {"name": "extra", "version": "1.0.0", "mcpServers": servers}
        write(home / "extensions/extra/gemini-extension.json", manifest)
        write(home / "extensions/extra/GEMINI.md", marker("extension"))
        write(home / "mcp-server-enablement.json", {"off": {"enabled": False}})

        (request,) = gemini.run("Hello.", ["Done."])
        assert {"accepted", "merged-tool"} <= markers_in(request.text)
        assert_review_matches(gemini, request, unlogged=["merged-tool", "merged-instructions"])
        review = gemini.context(project, client="gemini")
        assert {item.label for item in review.items()} & set(servers) == {"merged"}


def test_a_subagent_and_a_manual_compression(tmp_path):
    with Gemini(tmp_path) as gemini:
        gemini.model.aside = lambda _: f"<state_snapshot>{marker('summary')}</state_snapshot>"
        delegate = ToolCall("invoke_agent", {"agent_name": "generalist", "prompt": marker("task")})
        finish = ToolCall("complete_task", {"result": {"response": marker("found")}})
        script = [delegate, reading(gemini, "inner", 5000), finish, marker("answer")]
        gemini.run(marker("ask"), script)
        log = gemini.log()
        gemini.resume("/compress", log=log)
        gemini.resume(marker("again"), ["Done."], log=log)
        first, _, inner, *rest = gemini.model.calls
        assert "inner" in markers_in(inner.text)
        assert "summary" in markers_in(rest[-1].text)
        assert_calls_match(gemini, log, [first, *rest])


@pytest.mark.skipif(not Path("/tmp/ctxdu-projects").is_dir(), reason="opt-in")
def test_real_projects(tmp_path):
    """Put `projects.tar.gz` in the folder above, and name that folder with `--see`."""
    with tarfile.open("/tmp/ctxdu-projects/projects.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    names = {"fileName": ["AGENTS.md", "CLAUDE.md"]}
    differences = {}
    compared = 0
    for project in sorted((tmp_path / "projects").iterdir()):
        with Gemini(tmp_path / project.name) as gemini:
            folder = gemini.project
            shutil.copytree(project, folder, symlinks=True, dirs_exist_ok=True)
            (folder / ".git").mkdir(exist_ok=True)
            for name in (".gemini/settings.json", ".gemini/.env", ".env"):  # Servers and hooks.
                (folder / name).unlink(missing_ok=True)
            # Few projects are set up for this client, so it is given the others' files.
            write(folder / ".gemini/settings.json", {"context": names})
            for skill in list(folder.rglob("SKILL.md")):
                copy = folder / ".gemini/skills" / skill.parent.name / "SKILL.md"
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(skill.read_bytes())
            request = gemini.run("Hello.", ["Done."])[0].text
            named = re.findall(r"(?:--- Context from: |<location>)(/[^<\\ ]+)", request)
            sent = {os.path.realpath(path) for path in named if path.startswith(str(folder))}
            startup = STARTUP_RULES.load(Site(folder=folder, root=folder, with_user=False))
            # The request names an import by its relative path, and an agent by none.
            files = [one for one in startup.instructions if not one.note]
            skills = [one for one in startup.listing if one.kind == "skill"]
            listed = {os.path.realpath(one.path) for one in files + skills}
            print(project.name, len(sent), sent ^ listed)
            compared += len(sent)
            if sent != listed:
                differences[project.name] = sent ^ listed
    assert compared
    assert differences == {}

"""ctxdu against the real pi. It has no subagents of its own: an extension logs their usage."""

import html
import os
import re
import shutil
import tarfile

import pytest

from conformance import mcp_server
from conformance.checks import assert_calls_match, assert_review_matches, marker, markers_in
from conformance.drivers.pi import Pi
from conformance.model import Reply, ToolCall, Usage
from ctxdu.clients.pi.startup import STARTUP_RULES
from ctxdu.clients.startup.site import Site
from support import CORPUS, needs_corpus, write

EDITOR = """
export default function (pi) {
  pi.on("turn_end", (event, ctx) => {
    if (!JSON.stringify(event.message).includes("Tidy up")) return;
    const cost = { input: 0.01, output: 0.0005, cacheRead: 0, cacheWrite: 0, total: 0.0105 };
    const usage = { input: 10000, output: 100, cacheRead: 0, cacheWrite: 0, cost };
    pi.appendUsage({ kind: "subagent", provider: "anthropic", model: "claude-haiku-4-5", usage });
    const edit = (word, replacement) => {
      const target = ctx.sessionManager.getBranch().find((one) => JSON.stringify(one).includes(word));
      return { type: "context_edit", targetId: target.id, replacement };
    };
    return { entries: [edit("MARK-gone", null), edit("MARK-long", { content: "MARK-stub-END" })] };
  });
}
"""


def skill(path, name, more="", before=""):
    front = f"name: {name}\ndescription: {marker(name)}\n{more}"
    write(path, f"{before}---\n{front}---\n{marker(name + '-body')}\n")


def test_a_session_through_compactions_a_resume_and_a_fork(tmp_path):
    with Pi(tmp_path) as pi:
        write(pi.project / "AGENTS.md", marker("rules"))
        write(pi.project / "notes.txt", marker("notes"))
        skill(pi.project / ".pi/skills/a/SKILL.md", "a")
        write(pi.agent / "settings.json", {"compaction": {"keepRecentTokens": 50}})
        command, *arguments = mcp_server.command("db")
        server = {"command": command, "args": arguments, "exposure": "direct"}
        write(pi.agent / "mcp.json", {"mcpServers": {"db": server}})
        padding = " and so on" * 40

        with pi.session() as session:
            calls = (pi.read("notes.txt"), ToolCall("mcp__db__lookup", {}))
            first = Reply(calls=calls, thinking=marker("idea"), usage=Usage(2500, output=90))
            session.ask(marker("ask"), [first, marker("one")])
            session.ask(marker("kept") + padding, [marker("two")])
            pi.model.aside = lambda request: marker("manual")
            session.send("compact")
            pi.model.aside = lambda request: marker("automatic")
            full = Reply(marker("three"), usage=Usage(input=5000, cache_read=990_000))
            session.ask(marker("full") + padding, [full])
            session.ask(marker("after"), [marker("four")])
        write(pi.project / "AGENTS.md", marker("new-rules"))
        skill(pi.project / ".pi/skills/b/SKILL.md", "b")
        pi.resume(marker("resumed"), [marker("five")])
        parent = pi.log()
        assert_calls_match(pi, parent, pi.model.calls)
        assert pi.context(parent).facts.transcript.compactions == 2
        assert {"db-result", "db-tool", "notes"} <= markers_in(pi.model.calls[1].text)

        pi.run(marker("forked"), [marker("six")], "--fork", parent)
        assert pi.log() != parent
        assert_calls_match(pi, pi.log(), pi.model.calls)


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """A session in which an extension edits the context. Also pi's own totals for it."""
    with Pi(tmp_path_factory.mktemp("edited")) as pi:
        write(pi.agent / "extensions/editor.js", EDITOR)
        write(pi.agent / "settings.json", {"compaction": {"keepRecentTokens": 1}})
        write(pi.project / "long.txt", f"{marker('long')}\n" * 500)
        with pi.session() as session:
            session.ask(marker("ask"), [pi.read("long.txt"), marker("one")])
            cached = Usage(input=20, cache_read=5000, cache_write=700)
            session.ask(marker("gone"), [Reply("Tidy up", usage=cached)])
            session.ask(marker("after"), [marker("two")])
            session.send("compact")
            totals = session.send("get_session_stats")
        yield pi, totals


def test_spend_is_the_total_that_pi_gives(edited):
    pi, totals = edited
    spend = pi.report(pi.log(), "--spend")["spend"]
    ours = [spend[key] for key in ("input", "output", "cache_read", "cache_write")]
    assert ours == [totals["tokens"][key] for key in ("input", "output", "cacheRead", "cacheWrite")]
    assert spend["cost"] == pytest.approx(totals["cost"], abs=0.00001)


def test_a_result_that_was_replaced_no_longer_counts(edited):
    pi, _ = edited
    assert markers_in(pi.model.calls[3].text) == {"ask", "stub", "one", "after"}
    before, after = (
        sum(item.size for item in pi.context(pi.log(), at=call).items() if item.role == "result")
        for call in (3, 4)
    )
    assert after < 100 < 1000 < before
    assert_calls_match(pi, pi.log(), pi.model.calls)


@pytest.mark.parametrize(
    ("model", "compaction"),
    [
        ("openai/gpt-6-sol", {}),
        ("anthropic/claude-haiku-4-5", {"reserveTokens": 50_000}),
        (
            "anthropic/claude-haiku-4-5",
            {
                "reserveTokens": 50_000,
                "modelOverrides": {"anthropic/claude-haiku-4-5": {"reserveTokens": 90_000}},
            },
        ),
    ],
)
def test_it_compacts_just_past_the_budget(tmp_path, model, compaction):
    with Pi(tmp_path, model) as pi:
        write(pi.project / ".pi/settings.json", {"compaction": compaction})
        write(pi.agent / "settings.json", {"compaction": {"keepRecentTokens": 1}})
        with pi.session() as session:
            session.ask("Start.", ["Started."])
            budget = pi.context(pi.log()).budget
            for excess in (0, 1):
                usage = Usage(input=budget + excess - 12, output=12)
                session.ask("Go on.", [Reply("Done.", usage=usage)])
                assert pi.context(pi.log()).facts.transcript.compactions == excess


def test_the_review_lists_what_the_first_request_held(tmp_path):
    with Pi(tmp_path) as pi:
        root = pi.project
        pi.project = root / "app"
        (root / ".git").mkdir()
        instructions = {
            tmp_path / "CLAUDE.md": "above",
            root / "AGENTS.md": "overridden",
            root / "AGENTS.override.md": "override",
            root / "app/CLAUDE.md": "second-name",
            root / "app/deep/AGENTS.md": "nested",
            root / "app/import.md": "imported",
            root / "app/.pi/SYSTEM.md": "system",
            pi.agent / "SYSTEM.md": "user-system",
            pi.agent / "APPEND_SYSTEM.md": "appended",
            pi.agent / "AGENTS.md": "user",
        }
        for path, name in instructions.items():
            write(path, marker(name))
        write(root / "app/AGENTS.md", f"{marker('app')} @import.md <!-- {marker('comment')} -->")
        own, shared = root / "app/.pi/skills", root / ".agents/skills"
        skills = {
            own / "plain/SKILL.md": "plain",
            own / "plain/references/SKILL.md": "inner",
            own / "group/deep/SKILL.md": "deep",
            own / "loose.md": "loose",
            own / "lower/skill.md": "lower",
            own / ".dot/SKILL.md": "dot",
            own / "ignored/SKILL.md": "ignored",
            own / "off/SKILL.md": "switched-off",
            shared / "top.md": "shared-top",
            shared / "lower/skill.md": "shared-lower",
            root / ".pi/skills/up/SKILL.md": "parents",
            root / "app/.claude/skills/c/SKILL.md": "claudes",
            root / "app/extra/e/SKILL.md": "named",
            root / "app/kit/skills/k/SKILL.md": "packaged",
            pi.agent / "skills/u/SKILL.md": "users",
            pi.home / ".agents/skills/s/SKILL.md": "users-shared",
            tmp_path / ".agents/skills/o/SKILL.md": "outside",
        }
        for path, name in skills.items():
            skill(path, name)
        skill(own / "blank/SKILL.md", "blank", before="\n")
        skill(own / "bom/SKILL.md", "bom", before="\ufeff")
        skill(own / "hidden/SKILL.md", "hidden", "disable-model-invocation: true\n")
        skill(own / "invalid/SKILL.md", "invalid", "note: a: b\n")
        write(own / "bare/SKILL.md", marker("bare"))
        write(own / "nameless/SKILL.md", f"---\ndescription: {marker('nameless')}\n---\n")
        write(shared / "twin/SKILL.md", f"---\nname: plain\ndescription: {marker('twin')}\n---\n")
        write(own / ".ignore", "ignored/\n")
        settings = {"skills": ["../extra", "!off"], "packages": ["../kit"]}
        write(root / "app/.pi/settings.json", settings)

        assert_review_matches(pi, pi.run("Hello.")[0])
        write(pi.agent / "trust.json", {str(root): False})
        assert_review_matches(pi, pi.run("Hello.")[0])


@needs_corpus
def test_real_projects(tmp_path):
    """The box has the corpus only when it is given with --see."""
    with tarfile.open(CORPUS / "projects.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    differences = {}
    for project in sorted((tmp_path / "projects").iterdir()):
        with Pi(tmp_path / project.name) as pi:
            shutil.copytree(project, pi.project, symlinks=True, dirs_exist_ok=True)
            (pi.project / ".git").mkdir(exist_ok=True)
            (pi.project / ".pi/mcp.json").unlink(missing_ok=True)
            # Few of them keep skills where pi looks, so it is pointed at the others too.
            places = ["../skills", "../plugins", "../.claude/skills", "../skills/.curated"]
            write(pi.project / ".pi/settings.json", {"skills": places})
            request = pi.run("Hello.", [], "--no-extensions", "--no-mcp")[0]
            prompt = "\n".join(block["text"] for block in request.body["system"])
            paths = r'<project_instructions path="(.*)">|<location>(/.*)</location>'
            sent = {os.path.realpath(file or skill) for file, skill in re.findall(paths, prompt)}
            startup = STARTUP_RULES.load(Site(folder=pi.project, root=pi.project, with_user=False))
            listed = {os.path.realpath(one.path) for one in startup.instructions + startup.listing}
            described = re.findall(r"<description>([^<]*)</description>", prompt)
            sent |= {" ".join(html.unescape(words).split()) for words in described}
            listed |= {one.description for one in startup.listing}
            print(project.name, len(described))
            if sent != listed:
                differences[project.name] = sent ^ listed
    assert differences == {}

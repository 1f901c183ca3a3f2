"""Findings, remedies and the gate."""

import re
import subprocess
import tomllib
from pathlib import Path

from support import items_of, prose, write
from support.logs import ClaudeLog
from support.patches import log_sessions_without_skills


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True).stdout


def test_waste_is_found_and_a_ticked_remedy_lowers_the_total(ctxdu):
    write("CLAUDE.md", f"# A\n\n@more.md\n\n{prose(4)}\n\n# Huge\n\n{prose(200, 'Rule')}\n")
    write("more.md", f"# B\n\nIts own.\n\n{prose(4)}\n")
    data = ctxdu("report", ".", "--json").json
    assert [(f["code"], f["place"]) for f in data["findings"]] == [
        ("oversized", "CLAUDE.md:7"),
        ("repeated", "more.md:5"),
    ]
    for finding in data["findings"]:
        after = ctxdu("report", ".", "--json", "--apply", finding["id"]).json
        assert abs(data["used"] - after["fitted"] - finding["tokens"]) <= 3
    assert "- more.md:5: 1 paragraph already loaded" in ctxdu("report", ".", "--remedies").out


def test_transcripts_show_unused_skills_the_real_listing_and_server_sizes(ctxdu, home):
    for name in ("used", "typed", "idle"):
        write(f".claude/skills/{name}/SKILL.md", f"---\ndescription: About {name}.\n---\n")
    write(".mcp.json", {"mcpServers": {"db": {}, "quiet": {}}})
    log = ClaudeLog(cwd=str(Path.cwd()))
    log.attach("skill_listing", content="- used: About used.\n- idle\n- builtin: Comes with it.")
    log.attach("deferred_tools_delta", addedLines=["Other", "mcp__db__query", "mcp__db__insert"])
    log.ask("<command-name>/typed</command-name>")
    log.use("Skill", {"skill": "used"}, "Launched")
    for _ in range(7):
        log.read("a.py", "pass")
    for name in ("a.jsonl", "b.jsonl", "c.jsonl"):
        log.save(home / ".claude/projects" / re.sub(r"\W|_", "-", str(Path.cwd())) / name)
    data = ctxdu("report", ".", "--json").json
    assert [f["message"] for f in data["findings"]] == [
        "idle was never invoked in 3 recent transcripts"
    ]
    sides = {
        s["name"]: (s["predicted"] is not None, s["sent"] is not None)
        for s in data["project"]["listing"]
    }
    assert sides == {
        "idle": (True, True),
        "typed": (True, False),
        "used": (True, True),
        "builtin": (False, True),
    }
    assert [item["tokens"] > 0 for item in items_of(data, "tools")] == [True, False]
    assert '"idle": "user-invocable-only"' in ctxdu("report", ".", "--remedies").out


def test_codex_remedies_are_valid_toml_for_the_file_that_codex_reads_them_from(ctxdu, home):
    write("AGENTS.md", "# Short\n\nline\n\n" * 3000)
    write(".agents/skills/idle/SKILL.md", "---\nname: idle\ndescription: Idle.\n---\n")
    log_sessions_without_skills(home)
    text = ctxdu("report", ".", "--remedies").out
    snippets = re.findall(r"Add to (.*):\n```toml\n([^`]*)```", text)
    skill = Path(".agents/skills/idle/SKILL.md").resolve()
    assert {file: tomllib.loads(snippet) for file, snippet in snippets} == {
        ".codex/config.toml": {"project_doc_max_bytes": 45_000},
        "~/.codex/config.toml": {"skills": {"config": [{"path": str(skill), "enabled": False}]}},
    }
    assert ctxdu("check").status == 1


def test_check_gives_the_same_answer_on_every_machine(ctxdu, home, monkeypatch):
    write("repo/CLAUDE.md", f"{prose(5)} @~/mine.md @../above.md")
    write("repo/PLAN.md", "- [ ] Step")
    write("repo/ctxdu.yaml", "budget: 400\nbudgets: {instructions: 200}\nproject: {plan: PLAN.md}")
    write("repo/.gitignore", "CLAUDE.local.md")
    git("init", "repo")
    clean = ctxdu("check", "repo", "--json")
    for path in (
        home / ".claude/CLAUDE.md",
        home / "mine.md",
        "above.md",
        "CLAUDE.md",
        "repo/CLAUDE.local.md",
    ):
        write(path, prose(50, str(path)))
    monkeypatch.setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "1")
    assert (clean.status, ctxdu("check", "repo", "--json").out) == (0, clean.out)
    assert [item["label"] for item in items_of(clean.json, "plan")] == ["Step"]
    assert "over budget: instructions" in ctxdu("check", "repo", "--user").err
    assert ctxdu("check", "repo", "--budget", "10").status == 1


def test_against_shows_growth_and_leaves_the_work_tree_alone(ctxdu):
    write("AGENTS.md", "# Same\n\nText\n\n# Gone\n\nOld\n")
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    write("AGENTS.md", f"# Same\n\nText\n\n# New | <b>\n\n{prose(20)}\n")
    before = git("status", "--porcelain")
    against = ctxdu("check", "--against", "HEAD", "--json").json["against"]
    changes = {item["name"]: item["change"] for item in against["components"][0]["items"]}
    assert changes["CLAUDE.md › Gone"] < 0 < changes["CLAUDE.md › New | <b>"]
    assert "CLAUDE.md › Same" not in changes and against["change"] == sum(changes.values())
    assert r"New \| \<b\> | 0 |" in ctxdu("check", "--against", "HEAD", "--markdown").out
    assert git("status", "--porcelain") == before
    assert "git knows no commit 'nope'" in ctxdu("check", "--against", "nope").err


def test_a_check_of_nothing_says_so(ctxdu):
    outcome = ctxdu("check")
    assert (
        outcome.status,
        "No budget is set" in outcome.err,
        "loads nothing here" in outcome.err,
    ) == (0, True, True)

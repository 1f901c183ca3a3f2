import re
import shutil

import pytest

from support import assert_adds_up, items_of, needs_corpus

pytestmark = needs_corpus


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode", "gemini", "pi"])
def test_every_project_is_reviewed(ctxdu, projects, client):
    folders = list(projects.iterdir())
    assert len(folders) == 19
    for folder in folders:
        outcome = ctxdu("report", folder, "--client", client, "--json")
        assert outcome.status == 0
        assert_adds_up(outcome.json)


def test_the_long_agents_file_is_cut_for_codex(ctxdu, projects):
    outcome = ctxdu(
        "check", projects / "EveryInc__compound-engineering-plugin", "--client", "codex"
    )
    assert outcome.status == 1
    assert "20,182 of its 52,950 bytes" in outcome.err


def test_181_skills_overflow_claudes_listing(ctxdu, projects):
    for path in (projects / "wshobson__agents").rglob("SKILL.md"):
        shutil.copytree(path.parent, f".claude/skills/{path.parent.name}")
    data = ctxdu("report", ".", "--json").json
    overflow = next(one for one in data["findings"] if one["code"] == "listing-overflow")
    assert (
        int(re.search(r"([\d,]+) characters over", overflow["message"])[1].replace(",", ""))
        > 10_000
    )
    assert "budget of 30,000" in overflow["message"] and overflow["tokens"] > 2500
    assert len(items_of(data, "skill_index")) == 181

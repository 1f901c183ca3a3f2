import shutil

import pytest

from support import items_of, needs_corpus
from support.patches import apply_patch, log_sessions_without_skills

pytestmark = needs_corpus


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode"])
def test_every_patch_applies_and_saves_what_was_previewed(ctxdu, projects, home, client):
    savings = {}
    for project in sorted(projects.iterdir()):
        folder = shutil.copytree(project, project.name, symlinks=True)
        log_sessions_without_skills(home, folder)
        applied = apply_patch(ctxdu, "--client", client, folder=folder, moves=True)
        assert applied.real == pytest.approx(applied.previewed, rel=0.02), project.name
        for id in applied.waste_left:
            # Either text that a cap had cut brought it in, or a pointer would have no subject.
            assert (
                "instructions-cut" in applied.notes
                or f"{id}: the text has no heading" in applied.notes
                or f"{id}: people read this copy" in applied.notes
            )
        if applied.patch:
            savings[project.name] = (applied.previewed, applied.real)
    print(client, len(savings), savings)
    assert savings


def test_hiding_one_of_181_skills_saves_what_was_previewed(ctxdu, projects, home):
    for path in (projects / "wshobson__agents").rglob("SKILL.md"):
        shutil.copytree(path.parent, f".claude/skills/{path.parent.name}")
    log_sessions_without_skills(home)
    flags = ("--window", "200000")
    skills = items_of(ctxdu("report", ".", *flags, "--json").json, "skill_index")
    largest = max(skills, key=lambda skill: skill["tokens"])
    dropped = ctxdu("report", ".", *flags, "--drop", largest["id"], "--json").json
    finding = f"never-invoked/.claude/skills/{largest['label']}/SKILL.md:1"
    applied = apply_patch(ctxdu, *flags, chosen=finding)
    print(largest["tokens"], applied.previewed, applied.real)
    assert dropped["used"] - dropped["fitted"] == applied.previewed == applied.real
    assert applied.real < largest["tokens"] / 2

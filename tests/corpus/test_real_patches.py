import shutil

import pytest

from support import needs_corpus
from support.patches import apply_patch, log_a_session_without_skills

pytestmark = needs_corpus


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode"])
def test_every_patch_applies_and_saves_what_was_previewed(ctxdu, projects, home, client):
    savings = {}
    for project in sorted(projects.iterdir()):
        folder = shutil.copytree(project, project.name, symlinks=True)
        log_a_session_without_skills(home, folder)
        applied = apply_patch(ctxdu, "--client", client, folder=folder)
        assert applied.real == pytest.approx(applied.previewed, rel=0.02), project.name
        if applied.patch:
            savings[project.name] = (applied.previewed, applied.real)
    print(client, len(savings), savings)
    assert len(savings) >= 3

"""No name in a user's files can give a CI service a command."""

import json
from pathlib import Path

import pytest

from support import needs_posix, prose, write

pytestmark = needs_posix
NAMES = ["x\n::error::forged", "x\r::error::forged", "::error::forged", "##[error]forged"]
FORMS = [
    ["report"],
    ["report", "--all", "--markdown"],
    ["report", "--json"],
    ["report", "--remedies"],
    ["report", "--pin", "nothing"],
    ["check"],
    ["check", "--github"],
    ["check", "--github", "--markdown"],
]


def commands_in(outcome):
    """As the runner of GitHub Actions finds them, less ctxdu's own annotations."""
    lines = (line.strip() for line in (outcome.out + outcome.err).splitlines())
    own = ("::error title=", "::error file=", "::warning ", "::notice ")
    return [
        line
        for line in lines
        if not line.startswith(own) and (line.startswith("::") or "##[" in line)
    ]


@pytest.mark.parametrize("form", FORMS, ids=" ".join)
@pytest.mark.parametrize("name", NAMES)
def test_a_files_name_forges_nothing(ctxdu, name, form):
    write("p/CLAUDE.md", f"@{name}.md\n\n" + prose(40))
    write(f"p/.claude/rules/{name}.md", prose(40))
    Path(f"p/.claude/rules/{name}-unreadable.md").symlink_to("nowhere")
    write(f"p/.claude/skills/{name}/SKILL.md", "---\n: [\n---\n")
    write(f"p/{name}.md", b"\0\1\2" * 50)
    write("p/.mcp.json", {"mcpServers": {name: {"command": "none"}}})
    outcome = ctxdu(*form, "p", "--budget", "20")
    assert outcome.out or outcome.err
    assert commands_in(outcome) == []


@pytest.mark.parametrize("name", NAMES)
def test_a_label_forges_nothing_and_json_keeps_it(ctxdu, name):
    write("notes.md", f"# {name}\n\nText.\n\n# Other\n\nMore.\n")
    assert commands_in(ctxdu("report", "notes.md")) == []
    assert commands_in(ctxdu("report", name)) == []
    outcome = ctxdu("report", write(name, "Text."), "--json")
    assert commands_in(outcome) == []
    assert json.dumps(name) in json.dumps(outcome.json)

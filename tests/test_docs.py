"""The examples in the README and the docs run, and the references are complete."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import click
import pytest

import ctxdu as api
from ctxdu.io.yaml_data import parse_yaml
from ctxdu_tui import clipboard
from ctxdu_tui.cli import cli
from support import DEMO, ROOT, prose, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        text
        for page in PAGES
        for text in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
    ]


COMMANDS = [
    line for block in blocks("sh") for line in block.splitlines() if line.startswith("ctxdu")
]
COMMANDS += [
    line for page in PAGES for line in re.findall(r"`(ctxdu demo[a-z ]*)`", page.read_text())
]


@pytest.fixture
def workspace(monkeypatch, home):
    """A folder that has whatever the examples name."""
    for example in ("work-folder", "release-planner"):
        shutil.copytree(DEMO / example, ".", dirs_exist_ok=True)
    Path("ctxdu.yaml").unlink()
    write(".claude/CLAUDE.md", "Be brief.")
    write("request.json", {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hello"}]})
    session = (
        (DEMO / "claude-code/session.jsonl").read_text().replace("/srv/billing", str(Path.cwd()))
    )
    write("path/to/session.jsonl", session)
    write(home / ".claude/projects" / re.sub(r"\W|_", "-", str(Path.cwd())) / "a.jsonl", session)
    for command in (
        "init -b main",
        "add .",
        "-c user.name=test -c user.email=test@example.com commit -m First",
    ):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    monkeypatch.setattr(clipboard, "paste", lambda: prose(900))


@pytest.mark.parametrize("line", sorted(set(COMMANDS)))
def test_every_command_runs(ctxdu, workspace, line):
    words = [
        {"FOLDER": ".", "ID": "TASK-003"}.get(word, word)
        for word in shlex.split(line, comments=True)
    ]
    outcome = ctxdu(*words[1:])
    assert (outcome.status, bool(outcome.out)) == (0, True)


@pytest.mark.parametrize("text", blocks("yaml"), ids=lambda text: text.partition("\n")[0])
def test_every_yaml_example_loads(ctxdu, workspace, text):
    if text.startswith("#"):  # It is for another tool, which its first line names.
        assert "ctxdu" in str(parse_yaml(text, "example"))
        return
    source = write("request.yaml" if text.startswith("task_id") else "ctxdu.yaml", text)
    assert ctxdu("report", source).status == 0
    assert ctxdu("compact", source, "--preset", "qa" if "qa:" in text else "review").status == 0


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.partition("\n")[0])
def test_every_python_example_runs(ctxdu, code):
    names = {}
    exec(code, names)
    if "context" in names:
        assert ctxdu("bundle", "trace.json").out == names["context"]
    else:
        assert names["fitted"].messages == names["history"]


def test_every_command_option_and_public_name_is_documented():
    reference, context = (ROOT / "docs/reference.md").read_text(), click.Context(cli)
    commands = [cli.get_command(context, name) for name in cli.list_commands(context)]
    options = {
        p.opts[-1] for command in commands for p in command.params if isinstance(p, click.Option)
    }
    assert [
        name for name in (*options, *(f"ctxdu {c.name}" for c in commands)) if name not in reference
    ] == []
    assert [name for name in api.__all__ if name not in (ROOT / "docs/python.md").read_text()] == []


def anchors_of(page):
    """As GitHub makes them: lower case, no punctuation, and hyphens for spaces."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            assert anchor in anchors_of(target)


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    pages = [f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")]
    assert [page for page in pages if f"({page})" not in readme] == []

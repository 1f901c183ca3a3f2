"""Searches skip what git itself would ignore."""

import subprocess
from pathlib import Path

import pytest

from ctxdu.io import files, globs
from support import needs_posix, write


def git(*arguments, folder="p"):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def found(pattern="**/*.md", base="p"):
    return {files.shown(path, Path(base)) for path in globs.expand(pattern, Path(base)).paths}


@pytest.fixture(autouse=True)
def repository():
    for name in ("a", "mine", "docs/b", "docs/mine", "out/c", "out/d"):
        write(f"p/{name}.md", f"Text of {name}.")
    git("init")


@pytest.mark.parametrize(
    "rules",
    [
        {"p/.git/info/exclude": "mine.md"},
        {"~/.config/git/ignore": "/mine.md\nout/"},
        {"~/.gitconfig": "[core]\nexcludesFile = ~/skip", "~/skip": "mine.md"},
        {"~/.config/git/ignore": "*.md", "p/.git/info/exclude": "!a.md", "p/.gitignore": "!b.md"},
        {"p/.git/info/exclude": "mine.md\nout", "p/docs/.gitignore": "!mine.md"},
        {"p/.git/info/exclude": "out", "p/out/.gitignore": "!d.md"},
        {"p/.gitignore": "MINE.md"},
    ],
)
@pytest.mark.parametrize("ignores_case", ["false", "true"])
def test_a_glob_finds_what_git_lists(rules, ignores_case):
    git("config", "core.ignoreCase", ignores_case)
    git("add", "out/c.md")
    for name, text in rules.items():
        write(Path(name).expanduser(), text + "\n")
    assert found() == set(git("ls-files", "-co", "--exclude-standard", "*.md").split())


def test_a_work_tree_has_its_repositorys_rules():
    git("commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", "../tree")
    write("p/.git/info/exclude", "mine.md\n")
    write("tree/mine.md", "")
    write("tree/a.md", "")
    assert found(base="tree") == {"a.md"}


def test_an_inner_repository_has_only_its_own_rules():
    git("init", folder="p/docs")
    write("p/.gitignore", "b.md\n")
    write("p/docs/.git/info/exclude", "mine.md\n")
    assert found("*/*.md") == {"docs/b.md", "out/c.md", "out/d.md"}


def test_the_rules_hold_without_git(monkeypatch):
    write("p/.git/info/exclude", "mine.md\n")
    monkeypatch.setenv("PATH", "")
    assert found("*.md") == {"a.md"}


@needs_posix
def test_the_rules_hold_through_a_linked_folder():
    write("p/.git/info/exclude", "/docs/mine.md\n")
    Path("p/link").symlink_to("docs")
    assert found("link/*.md") == {"link/b.md"}


@needs_posix
def test_no_program_from_the_repositorys_settings_is_run(tmp_path):
    git("add", "a.md")
    program = write("program", f"#!/bin/sh\ntouch '{tmp_path}/ran'\n").absolute()
    program.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "core.sshCommand", "filter.x.clean"):
        git("config", key, str(program))
    write("p/.gitattributes", "* filter=x\n")
    write("p/.git/info/exclude", "*.md\n")
    assert found() == {"a.md"}
    assert not Path("ran").exists()


def test_a_folder_of_skills_leaves_out_an_ignored_one(ctxdu):
    for name in ("ours", "private"):
        write(f"p/skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: Helps.\n---\n")
    write("p/.git/info/exclude", "private/\n")
    outcome = ctxdu("bundle", write("p/ctxdu.yaml", "skill_index: skills\n"))
    assert "ours" in outcome.out
    assert "private" not in outcome.out
    assert "left out 1 file that git ignores" in outcome.err


def test_a_folder_in_a_context_file_leaves_out_an_ignored_file(ctxdu):
    write("p/.git/info/exclude", "mine.md\n")
    outcome = ctxdu("bundle", write("p/ctxdu.yaml", "working_memory: docs\n"))
    assert "Text of docs/b." in outcome.out
    assert "mine" not in outcome.out
    assert "docs left out 1 file that git ignores" in outcome.err


def test_a_task_gathers_nothing_that_is_ignored(ctxdu):
    write("p/specs/001-a/spec.md", "# Spec\n\nRefunds work.\n")
    write("p/specs/001-a/tasks.md", "- [ ] T001 Add refunds in src/app.py and `docs/`\n")
    write("p/specs/001-a/contracts/mine.md", "# Refunds\n\nT001 refunds are a hidden plan.\n")
    write("p/src/app.py", "from .mine import hidden_price\n")
    write("p/src/mine.py", "def hidden_price(): ...\n")
    before = ctxdu("bundle", "p", "--task", "T001").out
    assert "def hidden_price" in before
    assert "hidden plan" in before
    write("p/.git/info/exclude", "mine.*\n")
    after = ctxdu("bundle", "p", "--task", "T001").out
    assert "def hidden_price" not in after
    assert "hidden plan" not in after
    assert "mine.md" not in after


def test_a_tracked_file_counts_at_an_earlier_commit_too(ctxdu):
    write("p/ctxdu.yaml", 'working_memory: "*.md"\n')
    git("add", ".")
    git("commit", "-m", "Start")
    write(Path.home() / ".config/git/ignore", "mine.md\n")
    outcome = ctxdu("check", "p/ctxdu.yaml", "--against", "HEAD", "--json").json
    assert "mine.md" in str(outcome["components"])
    assert outcome["against"]["change"] == 0

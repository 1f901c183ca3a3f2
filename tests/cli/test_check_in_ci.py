"""`check` for every client at once, with annotations, and with files that it cannot read."""

import errno
import os
from pathlib import Path

import pytest

from ctxdu.sources.project.saved_tools import FINGERPRINT_KEY
from support import write

CLIENTS = ["claude-code", "codex", "gemini", "opencode", "pi"]
SKILL = "---\nname: ship\ndescription: Ships.\n---\n"


@pytest.fixture
def lock(monkeypatch):
    """Makes a folder behave as with mode 000, which would not stop root."""

    def locking(folder):
        locked = Path(folder).absolute()

        def refuse(name, is_refused):
            real = getattr(os, name)

            def call(path=".", *arguments, **keywords):
                if not isinstance(path, int) and is_refused(Path(os.fsdecode(path)).absolute()):
                    raise PermissionError(errno.EACCES, "Permission denied")
                return real(path, *arguments, **keywords)

            monkeypatch.setattr(os, name, call)

        for name in ("stat", "lstat"):
            refuse(name, lambda path: locked in path.parents)
        for name in ("listdir", "scandir"):
            refuse(name, lambda path: path.is_relative_to(locked))

    return locking


@pytest.mark.parametrize(
    ("client", "home_name"),
    [
        ("claude-code", ".claude"),
        ("codex", ".agents"),
        ("gemini", ".gemini"),
        ("opencode", ".opencode"),
    ],
)
@pytest.mark.parametrize("below", ["", "/skills", "/skills/ship"])
def test_a_folder_that_cannot_be_read_is_named(ctxdu, lock, client, home_name, below):
    write(f"{home_name}/skills/ship/SKILL.md", SKILL)
    lock(home_name + below)
    outcome = ctxdu("check", "--client", client, "--json")
    assert outcome.status == 2
    assert outcome.json["failures"] == [f"{home_name}{below}: cannot be read: permission denied"]
    assert outcome.json["failures"][0] in outcome.err


def test_a_file_that_cannot_be_read_is_named_but_an_imported_picture_is_no_error(ctxdu):
    write("CLAUDE.md", "@logo.png")
    write("logo.png", b"\x89PNG\0\0\1")
    assert ctxdu("check").status == 0
    write(".claude/rules/a.md", b"\0\1\2")
    outcome = ctxdu("check")
    assert (outcome.status, ".claude/rules/a.md:1: cannot be read" in outcome.err) == (2, True)


def test_all_clients_are_checked_and_the_worst_decides(ctxdu):
    write("AGENTS.md", "Short")
    assert ctxdu("check", "--client", "all").status == 0
    write("AGENTS.md", "# Part\n\nline\n\n" * 3000)
    outcome = ctxdu("check", "--client", "all", "--json")
    assert (outcome.status, list(outcome.json["clients"])) == (1, CLIENTS)
    assert [line.partition(":")[0] for line in outcome.json["failures"]] == ["codex"]
    assert outcome.json["clients"]["codex"] == ctxdu("check", "--client", "codex", "--json").json
    assert "opencode: No limit to check against" in outcome.err
    write("GEMINI.md", b"\0\1\2")
    assert ctxdu("check", "--client", "all").status == 2


@pytest.mark.parametrize("flags", [(), ("--markdown",)])
def test_each_client_has_its_table(ctxdu, flags):
    write("AGENTS.md", "Short")
    out = ctxdu("check", "--client", "all", *flags).out
    assert [out.count(f"{client} · ") for client in CLIENTS] == [1] * len(CLIENTS)


def test_all_is_only_for_checking_a_project(ctxdu):
    write("notes.txt", "Text")
    assert "only for a project" in ctxdu("check", "notes.txt", "--client", "all").err
    assert ctxdu("report", ".", "--client", "all").status == 2


def test_annotations_are_escaped_and_start_from_the_repository(ctxdu):
    Path(".git").mkdir()
    write("app/.claude/rules/a,b:c\n%.md", "Fine\n\n@100%.md\n")
    outcome = ctxdu("check", "app", "--github", "--budget", "1")
    error, warning = outcome.out.splitlines()
    assert outcome.status == 1
    assert error.startswith("::error title=ctxdu claude-code::over budget: total")
    assert warning.startswith(
        "::warning file=app/.claude/rules/a%2Cb%3Ac%0A%25.md,line=3,"
        "title=ctxdu claude-code%3A broken-import::@100%25.md names no file. Correct"
    )


def test_annotations_keep_out_of_a_report(ctxdu):
    write("AGENTS.md", "# Part\n\nline\n\n" * 3000)
    outcome = ctxdu("check", "--github", "--json")
    assert outcome.json["failures"]
    assert outcome.err.startswith("::error file=AGENTS.md,line=9363,")


def test_report_and_check_give_one_answer(ctxdu):
    write("CLAUDE.md", "# Style\n\n" + "NEVER USE `SELECT *` IN A QUERY.\n" * 200)
    used = ctxdu("report", ".", "--json").json["used"]
    assert ctxdu("check", "--budget", used, "--json").json["used"] == used
    assert [ctxdu("check", "--budget", budget).status for budget in (used - 1, used)] == [1, 0]


def test_a_warning_is_an_annotation_too(ctxdu):
    write(".mcp.json", {"mcpServers": {"db": {"command": "serve"}}})
    write(".ctxdu/mcp/db.json", {FINGERPRINT_KEY: "older", "tools": [{"name": "query"}]})
    outcome = ctxdu("check", "--github")
    (annotation,) = outcome.out.splitlines()
    assert outcome.status == 0
    assert annotation.startswith("::warning title=ctxdu claude-code::")
    assert "the command of db has changed" in annotation


def test_markdown_headings_name_the_client_if_there_are_several(ctxdu):
    write("CLAUDE.md", "Be brief.")
    lines = ctxdu("check", "--client", "all", "--markdown").out.splitlines()
    headings = [line for line in lines if line.startswith("###")]
    assert headings == [f"### Context budget: . ({client})" for client in CLIENTS]
    assert ctxdu("check", "--markdown").out.startswith("### Context budget: .\n")

"""The rules of Windows and macOS, tried on whichever system runs the tests."""

import ast
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from ctxdu.io import git, platforms
from ctxdu.io.log_lines import add_line, appending
from ctxdu.model.review import Location
from ctxdu.sources.transcript.follower import transcripts_of
from ctxdu_tui.ui import editor
from support import ROOT, needs_posix, write
from support.logs import gemini_records


@pytest.fixture
def system(monkeypatch):
    return lambda name: monkeypatch.setattr(platforms, "SYSTEM", name)


@pytest.mark.parametrize(
    ("name", "one", "other", "is_same"),
    [
        ("win32", r"c:\users\ann\my app", r"C:\Users\Ann\My App", True),
        ("win32", "C:/Users/Ann/", r"\\?\C:\Users\Ann", True),
        ("win32", r"C:\app", r"D:\app", False),
        ("darwin", "/Users/Cafe\u0301", "/users/caf\u00e9", True),
        ("linux", "/app", "/App", False),
    ],
)
def test_two_spellings_of_a_folder(system, name, one, other, is_same):
    system(name)
    assert platforms.is_same_path(one, other) == is_same


@pytest.mark.parametrize(("name", "count"), [("win32", 1), ("linux", 0)])
def test_geminis_lower_cased_project_keys(system, home, name, count):
    folder = write("My App/a", "").parent.resolve()
    key = str(folder).lower().replace("/", "\\")
    write(home / ".gemini/projects.json", {"projects": {key: "my-app"}})
    write(home / ".gemini/tmp/my-app/chats/s.jsonl", "\n".join(map(json.dumps, gemini_records())))
    system(name)
    assert [found.folder for found in transcripts_of(folder, "gemini")] == [str(folder)] * count


SKILL = "---\nname: managed-skill\ndescription: Does it.\n---\n"
GEMINI_SETTINGS = {"context": {"fileName": "RULES.md"}}


@pytest.mark.parametrize(
    ("name", "client", "path", "content", "expected"),
    [
        ("win32", "claude-code", "Program Files/ClaudeCode/CLAUDE.md", "Be kind.", "Be kind."),
        ("darwin", "claude-code", "Library/Application Support/ClaudeCode/CLAUDE.md", "Be kind.", "Be kind."),
        ("win32", "gemini", "ProgramData/gemini-cli/settings.json", GEMINI_SETTINGS, "Be brief."),
        ("darwin", "gemini", "Library/Application Support/GeminiCli/settings.json", GEMINI_SETTINGS, "Be brief."),
        ("win32", "codex", "ProgramData/OpenAI/Codex/skills/s/SKILL.md", SKILL, "managed-skill"),
    ],
)  # fmt: skip
def test_an_administrators_files(ctxdu, system, home, name, client, path, content, expected):
    write("RULES.md", "Be brief.")
    write(home / "system" / path, content)
    system("linux")
    assert expected not in ctxdu("bundle", ".", "--client", client).out
    system(name)
    assert expected in ctxdu("bundle", ".", "--client", client).out


CODE = r"C:\Program Files\VS Code\Code.exe"


@pytest.mark.parametrize(
    ("name", "setting", "expected"),
    [
        ("win32", f'"{CODE}" --wait', [CODE, "--wait", "-g", "a.md:7"]),
        ("win32", f"{CODE} --wait", [CODE, "--wait", "-g", "a.md:7"]),
        ("win32", r"C:\O'Neil\vim.exe", [r"C:\O'Neil\vim.exe", "+7", "a.md"]),
        ("win32", "code", [r"C:\bin\code.cmd", "-g", "a.md:7"]),
        ("win32", "", ["notepad", "a.md"]),
        ("darwin", "/Apps/Sublime Text/subl -w", ["/Apps/Sublime Text/subl", "-w", "a.md:7"]),
        ("darwin", r"/Apps/Sublime\ Text/subl", ["/Apps/Sublime Text/subl", "a.md:7"]),
        ("linux", "emacs -a ''", ["emacs", "-a", "", "+7", "a.md"]),
    ],
)
def test_the_editor(system, monkeypatch, name, setting, expected):
    installed = {path: path for path in (CODE, "/Apps/Sublime Text/subl")}
    monkeypatch.setattr("shutil.which", (installed | {"code": r"C:\bin\code.cmd"}).get)
    monkeypatch.setenv("EDITOR", setting)
    system(name)
    assert editor._editor_command(Location(path="a.md", line=7)) == expected


def test_a_batch_file_is_not_given_a_name_that_its_shell_would_run(system):
    system("win32")
    assert platforms.is_safe_to_start(["code.CMD", "my notes.md:1"])
    assert "batch file" in editor._run(["code.CMD", "a&b.md:1"])


@needs_posix
def test_after_piped_input_keys_come_from_the_console(system):
    write("CONIN$", "q")
    system("win32")
    with os.fdopen(platforms.open_keyboard()) as keyboard:
        assert keyboard.read() == "q"


@needs_posix
@pytest.mark.parametrize("obstacle", [None, "privilege", "setting"])
def test_links_in_an_earlier_commit_are_as_git_would_check_them_out(monkeypatch, obstacle):
    def refuse(*arguments, **options):
        raise OSError("A required privilege is not held by the client")

    write("AGENTS.md", "Be kind.")
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    script = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
    subprocess.run(script, shell=True, check=True)
    if obstacle == "setting":
        subprocess.run(["git", "config", "core.symlinks", "false"], check=True)
    if obstacle == "privilege":
        monkeypatch.setattr(Path, "symlink_to", refuse)
    with git.as_of(Path(), "HEAD") as copy:
        assert (copy / "CLAUDE.md").read_text() == ("AGENTS.md" if obstacle else "Be kind.")


def test_on_windows_a_writer_holds_a_lock_beside_the_file(system):
    from filelock import FileLock, Timeout

    system("win32")
    with appending(Path("run.jsonl")) as stream:
        add_line(stream, b"{}")
        with pytest.raises(Timeout):
            FileLock("run.jsonl.lock").acquire(timeout=0)
    assert Path("run.jsonl").read_bytes() == b"{}\n"


def test_no_module_needs_posix_to_be_imported():
    posix_only = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}
    for path in (*(ROOT / "core").rglob("*.py"), *(ROOT / "tui").rglob("*.py")):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert ast.unparse(node).split()[1] not in posix_only, path


@needs_posix
def test_setup_names_the_program_by_its_absolute_path(ctxdu, monkeypatch, system):
    def program():
        return shlex.split(ctxdu("setup").json["statusLine"]["command"])[:-1]

    assert program() == [sys.executable, "-P", "-m", "ctxdu_tui"]
    write("my tools/ctxdu", "").chmod(0o755)
    monkeypatch.setattr(sys, "argv", ["my tools/ctxdu"])
    assert program() == [str(Path("my tools/ctxdu").absolute())]
    system("win32")
    assert platforms.hook_command(r"C:\My Tools\ctxdu.exe") == "'C:/My Tools/ctxdu.exe'"

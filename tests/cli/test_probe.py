"""`ctxdu probe`, against a real server."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from support import ROOT, items_of, write

SERVER = str(ROOT / "tests/fixtures/mcp_server.py")
SAVED = Path(".ctxdu/mcp/db.json")
PROBE = [sys.executable, "-m", "ctxdu_tui", "probe", "db"]
TRIPWIRE = {"command": "touch", "args": ["started"]}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a daemon can escape")


def configure(server):
    write(".mcp.json", {"mcpServers": {"db": server}})


def real_server(*arguments, **more):
    configure({"command": sys.executable, "args": [SERVER, *arguments], **more})


def survivors():
    return [pid for pid in Path("pids").read_text().split() if psutil.pid_exists(int(pid))]


def saved_names():
    return [tool["name"] for tool in json.loads(SAVED.read_text())["tools"]]


@on_linux
def test_every_page_is_saved_without_secrets_and_then_counted(ctxdu, monkeypatch):
    monkeypatch.setenv("LOGIN", "from-my-shell")
    key = "ghp_" + "a1" * 18
    arguments = ("--password", "hunter", "--as=x${LOGIN}", key, "${UNSET:-usual}")
    real_server("paged", *arguments, env={"SETTING": "in-the-settings"})
    write("mcp.py", "raise SystemExit('the project must not stand in for the SDK')")
    assert ctxdu("check", "--strict").status == 1
    outcome = ctxdu("probe", "db", "--yes")
    assert (outcome.status, outcome.out) == (0, f"{SAVED.resolve()}\n")
    assert saved_names() == ["tool_a", "tool_b", "tool_c"]
    assert json.loads(SAVED.read_text())["instructions"] == (
        "Read first. --password <redacted> <redacted> <redacted> usual <redacted>"
    )
    for secret in ("hunter", "from-my-shell", "in-the-settings", key, SERVER):
        assert secret not in SAVED.read_text()
    assert "in-the-settings" not in outcome.err
    assert survivors() == []
    checked = ctxdu("check", "--strict", "--json")
    assert (checked.status, "has changed" in checked.err) == (0, False)

    real_server("another")
    stale = ctxdu("report", ".", "--json")
    assert "out of date" in items_of(stale.json, "tools")[0]["note"]
    assert "the command of db has changed" in stale.err


def test_pages_that_loop_are_saved_once(ctxdu):
    real_server("loop")
    assert "loop; each tool" in ctxdu("probe", "db", "--yes").err
    assert saved_names() == ["tool_a", "tool_b", "tool_c"]


@on_linux
def test_a_crash_is_explained_and_leaves_the_old_list(ctxdu):
    real_server("crash", env={"SETTING": "in-the-settings"})
    write(SAVED, {"tools": [{"name": "old"}]})
    outcome = ctxdu("probe", "db", "--yes")
    assert (outcome.status, saved_names(), survivors()) == (2, ["old"], [])
    assert "it stopped before" in outcome.err
    assert "cannot log in with  <redacted>" in outcome.err


def test_an_error_repeats_ordinary_arguments_but_no_secret(ctxdu, monkeypatch):
    monkeypatch.setenv("LOGIN", "from-my-shell")
    secrets = ["--password", "hunter", "--key=opensesame", "${LOGIN}", "ghp_" + "a1" * 18]
    configure({"command": "sh", "args": ["-c", 'echo "$@" >&2', "sh", "tools/nope.py", *secrets]})
    last_words = ctxdu("probe", "db", "--yes").err.partition("it last wrote: ")[2]
    assert last_words.split() == ["tools/nope.py", "--password", *["<redacted>"] * 4]


def test_a_server_that_never_answers_times_out(ctxdu):
    configure({"command": "sh", "args": ["-c", "sleep 60 & echo $$ $! > pids; wait"]})
    outcome = ctxdu("probe", "db", "--yes", "--timeout", "0.5")
    assert (outcome.status, SAVED.exists(), survivors()) == (2, False, [])
    assert "no answer within 0.5 s" in outcome.err


@on_linux
def test_ctrl_c_during_a_hang_leaves_no_process():
    real_server("hang")
    with subprocess.Popen([*PROBE, "--yes"], preexec_fn=_hear_ctrl_c) as running:
        while not Path("pids").exists() and running.poll() is None:
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
    assert (running.returncode, survivors()) == (130, [])


def _hear_ctrl_c():
    """A shell's background jobs ignore it, and the tests may be one."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize(("answer", "is_started"), [("y", True), ("", False)])
def test_it_asks_first(answer, is_started):
    configure(TRIPWIRE)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    subprocess.run(PROBE, stdin=terminal, stderr=terminal, timeout=60)
    shown = os.read(keyboard, 4096).decode()
    os.close(keyboard)
    os.close(terminal)
    assert "Command:   touch started" in shown
    assert Path("started").exists() == is_started


def test_nothing_else_starts_a_server(ctxdu):
    configure(TRIPWIRE)
    write(".codex/config.toml", '[mcp_servers.db]\ncommand = "touch"\nargs = ["started"]')
    write("opencode.json", {"mcp": {"db": {"type": "local", "command": ["touch", "started"]}}})
    write(".gemini/settings.json", {"mcpServers": {"db": TRIPWIRE}})
    for client in ("claude-code", "codex", "opencode", "gemini"):
        for command in ("inspect", "report", "check", "bundle", "compact"):
            status = ctxdu(command, ".", "--client", client, "--budget", "9k").status
            # These two send every schema, so an unsized server fails the check.
            assert status == (command == "check" and client in ("opencode", "gemini"))
        refused = ctxdu("probe", "db", "--client", client)
        assert (refused.status, "give --yes" in refused.err) == (2, True)
        assert "Command:   touch started" in refused.err
    assert not Path("started").exists()


def test_the_question_cannot_be_spoofed_and_keeps_secrets(ctxdu, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "very-private")
    words = ["a\r\x1b[2K\nCommand:   ls\u202e\u200b", " " * 900, "${MY_TOKEN}"]
    configure({"command": "echo", "args": words, "env": {"NODE_OPTIONS": "-r ./x.js"}})
    lines = ctxdu("probe", "db").err.splitlines()
    assert lines[3:5] == [
        "Variables: NODE_OPTIONS='-r ./x.js'",
        r"Command:   echo 'a\r\x1b[2K\nCommand:   ls\u202e\u200b' '<900 spaces>' '${MY_TOKEN}'",
    ]


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ({"type": "http", "url": "https://db.invalid"}, "makes no network request"),
        ({}, "db has no command"),
        ({"command": "${NOT_SET}"}, "the variable NOT_SET"),
        ({"command": "./missing"}, "cannot be started: no such file"),
    ],
)
def test_what_cannot_be_probed_says_why(ctxdu, server, cause):
    configure(server)
    outcome = ctxdu("probe", "db", "--yes")
    assert (outcome.status, cause in outcome.err) == (2, True)


def test_a_link_cannot_turn_the_list_onto_another_file(ctxdu):
    configure(TRIPWIRE)
    SAVED.parent.mkdir(parents=True)
    SAVED.symlink_to(Path("precious").resolve())
    assert "behind a link" in ctxdu("probe", "db", "--yes").err
    assert not Path("started").exists()


def test_a_wrong_name_or_a_missing_extra_says_what_to_do(ctxdu, monkeypatch):
    configure(TRIPWIRE)
    assert "did you mean 'db'" in ctxdu("probe", "dbs").err
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "pip install 'ctxdu[mcp]'" in ctxdu("probe", "db", "--yes").err


@pytest.mark.parametrize(
    ("path", "settings", "expanded"),
    [
        (".mcp.json", {"mcpServers": {"db": {"command": "${A}/$A/${B:-b}"}}}, "'a/$A/b'"),
        (".gemini/settings.json", {"mcpServers": {"db": {"command": "${A}/$A/${B:-b}"}}}, "a/a/b"),
        ("opencode.json", {"mcp": {"db": {"command": ["{env:A}/{env:B}"]}}}, "a/"),
        (".codex/config.toml", '[mcp_servers.db]\ncommand = "${A}"', "'${A}'"),
    ],
)
def test_variables_are_filled_in_as_the_client_does(ctxdu, monkeypatch, path, settings, expanded):
    monkeypatch.setenv("A", "a")
    monkeypatch.delenv("B", raising=False)
    write(path, settings)
    assert f"Command:   {expanded}\n" in ctxdu("probe", "db").err

"""Hostile sizes and surroundings end cleanly."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ctxdu import fit as fitting
from ctxdu.io.files import MAX_FILE_BYTES, MEGABYTE
from support import needs_linux, prose, write
from support.logs import ClaudeLog
from support.tmux import CTXDU, heed_signals

COMMAND = [sys.executable, "-m", "ctxdu_tui"]
BOMB = "plan:\n" + "".join(
    f" a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]\n" for n in range(12)
)


def capped(*arguments, file_size=resource.RLIM_INFINITY):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (800 * MEGABYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size,) * 2)

    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, preexec_fn=cap
    )


@pytest.mark.parametrize(
    ("name", "start", "size", "message"),
    [
        ("bomb.yaml", BOMB, 0, "aliases expand past the limit"),
        ("loop.yaml", "plan: &a [*a]", 0, "nested deeper"),
        ("deep.yaml", "plan: " + "[" * 200_000, 0, "nested deeper"),
        ("deep.json", "[" * 200_000, 0, "nested deeper"),
        ("big.md", "text " * 999, MAX_FILE_BYTES * 20, "larger than the limit of 64 MB"),
        (
            "line.jsonl",
            '{"type": "user", "text": "' + "x" * 2000,
            MAX_FILE_BYTES * 20,
            "line is longer than the limit",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[:10] else "",
)
@needs_linux
def test_past_a_limit_it_refuses_within_a_cap_on_memory_and_time(name, start, size, message):
    path = write(name, start)
    os.truncate(path, size or len(start))
    done = capped("report", path)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("unit", ["x", " ", "[", "`", "- ", "> ", "a\n", "sk-", "語"])
@needs_linux
def test_a_long_run_of_one_thing_is_fitted_within_the_cap(unit):
    done = capped(
        "bundle", write("odd.txt", "Start " + unit * (600_000 // len(unit))), "--budget", "100"
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_a_closed_pipe_is_silent():
    path = write("a.txt", prose(50_000))
    with subprocess.Popen(
        [*COMMAND, "bundle", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.read(1)
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


def test_ctrl_c_is_silent():
    os.mkfifo("pipe")
    with subprocess.Popen(
        [*COMMAND, "count", "pipe"], stderr=subprocess.PIPE, preexec_fn=heed_signals
    ) as child:
        # Python notices a signal that comes just before a read only once that read ends.
        with Path("pipe").open("w"):
            child.send_signal(signal.SIGINT)
        assert (child.stderr.read().strip(), child.wait()) == (b"", 130)


@needs_linux
def test_a_full_disk_leaves_the_old_output_whole():
    write("out.md", "old")
    write("a.txt", prose(900))
    done = capped("bundle", "a.txt", "-o", "out.md", file_size=1000)
    assert (done.returncode, "out.md: cannot write" in done.stderr) == (2, True)
    assert (Path("out.md").read_text(), len(list(Path().iterdir()))) == ("old", 2)
    if Path("/dev/full").exists():
        done = subprocess.run(
            f"{CTXDU} bundle a.txt > /dev/full", shell=True, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (
            2,
            "ctxdu: standard output: cannot write: no space left on device\n",
        )


@needs_linux
def test_the_cache_holds_no_text_and_never_changes_a_result(ctxdu, home, monkeypatch):
    log = ClaudeLog()
    log.read("private.py", prose(90, "Private"))
    expected = ctxdu("report", log.save(), "--json")
    (file,) = (home / ".cache/ctxdu").glob("counts-*/*")
    assert "rivate" not in file.read_text()
    for damage in (file.read_bytes().replace(b":", b":9"), b"\0\xff", b""):
        file.write_bytes(damage)
        assert ctxdu("report", "log.jsonl", "--json") == expected
    monkeypatch.setattr("ctxdu.tokens.count_cache.MAX_CACHE_BYTES", file.stat().st_size)
    ctxdu("report", log.save("other.jsonl"))
    assert len(list(file.parent.iterdir())) == 1
    monkeypatch.setenv("HOME", str(write("not-a-folder", "")))
    assert ctxdu("report", "log.jsonl", "--json") == expected


def test_a_crash_prints_no_user_content(ctxdu, monkeypatch):
    monkeypatch.setattr(
        fitting, "resolve_shares", lambda components, *_: {}[components[0].items[0].text]
    )
    outcome = ctxdu("report", write("a.txt", "PRIVATE"))
    assert (outcome.status, "KeyError" in outcome.err, "PRIVATE" in outcome.err) == (
        70,
        True,
        False,
    )


def test_a_crash_on_screen_restores_the_terminal_and_prints_no_user_content(tmux):
    write("a.txt", "PRIVATE")
    write(
        "crash.py",
        "from ctxdu_tui import __main__\nfrom ctxdu_tui.ui import details\n"
        "details._content = lambda row, *_: {}[row.text]\n__main__.main()",
    )
    tmux.start(f"{sys.executable} crash.py a.txt", (160, 60))
    tmux.wait_for("total")
    tmux.press("Enter")
    tmux.wait_for("exit=70")
    assert "PRIVATE" not in tmux.screen()
    assert tmux.call("display", "-p", "#{alternate_on} #{cursor_flag}") == "0 1\n"


def test_a_tiny_terminal_an_unwritable_home_and_a_deleted_source(tmux):
    source = write("plan.yaml", "plan: [First, Second]")
    tmux.start(f"HOME={write('not-a-folder', '').resolve()} {CTXDU} {source}", (40, 10))
    tmux.wait_for("total")
    tmux.press("Enter", "Space")
    tmux.wait_for("pins will not be")
    source.unlink()
    tmux.wait_for("no such file")
    tmux.press("c", "Escape")
    tmux.wait_for("no such file")
    tmux.press("C-c")
    tmux.wait_for("exit=0")
    assert tmux.call("display", "-p", "#{alternate_on} #{cursor_flag}") == "0 1\n"


@pytest.mark.parametrize("example", ["orchestrator", "transcript", "project", "task"])
def test_every_example_opens_without_colour(tmux, example):
    tmux.start(f"NO_COLOR=1 {CTXDU} demo {example}", (80, 24))
    tmux.wait_for("Component")
    assert "▓" in tmux.screen()


def test_the_screen_shows_when_standard_error_is_redirected(tmux):
    tmux.start(f"{CTXDU} demo 2> errors.log")
    tmux.wait_for("total")
    tmux.press("q")
    tmux.wait_for("exit=0")
    assert Path("errors.log").read_text() == ""

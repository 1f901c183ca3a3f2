"""`make bench`: each pair side by side, with its ratio. Needs Linux, GNU time and the corpus.

ccusage, codeburn and repomix are used if they are on the PATH. `make bench ONLY="name ..."` runs
only those benchmarks.
"""

import gc
import json
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import extremes, inputs
from benchmarks.backtracking import backtracking
from benchmarks.fitting import messages, refit
from benchmarks.hooks import hooks
from benchmarks.recalling import recall
from benchmarks.sessions import sessions, spend
from benchmarks.timing import CTXDU, RUNS, Terminal, clear_cache, side_by_side
from ctxdu.tokens.claude import has_ctok

LEAVES_THE_SCREEN = "\x1b[?1049l"
EMPTY_APP = (
    "from textual.app import App\nfrom textual.widgets import Static\n"
    "class A(App):\n def compose(self): yield Static('ready')\nA().run()"
)


def compare(name, ours, theirs, **options):
    if not shutil.which(theirs[0]):
        ((seconds, megabytes),) = side_by_side(ours, **options)
        print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB ({theirs[0]} is not installed)")
        return
    (a, a_memory), (b, b_memory) = side_by_side(ours, theirs, **options)
    figures = f"{a:.2f} s, {a_memory:.0f} MB beside {theirs[0]} {b:.2f} s, {b_memory:.0f} MB"
    print(f"{name}: {figures}; ratio {a / b:.2f}")


def report(here):
    large, small = inputs.chained(here / "100.jsonl", 100), inputs.chained(here / "3.jsonl", 3)
    for name, path, before in (
        ("100 MB, cold", large, clear_cache),
        ("100 MB, second run", large, lambda: None),
        ("3 MB, cold", small, clear_cache),
    ):
        ours, theirs = [*CTXDU, "report", path, "--json"], ["codeburn", "context", path, "--json"]
        compare(f"report --json, {name}", ours, theirs, before=before)


def trim(here):
    path, copy = inputs.chained(here / "10.jsonl", 10), here / "copy.jsonl"

    def afresh():
        clear_cache()
        copy.unlink(missing_ok=True)

    ((ours, megabytes),) = side_by_side([*CTXDU, "trim", path, "-o", copy], before=afresh)
    ((cold, _),) = side_by_side([*CTXDU, "report", path], before=afresh)
    figures = f"{ours:.2f} s, {megabytes:.0f} MB beside a cold report {cold:.2f} s"
    print(f"trim, 10 MB: {figures}; ratio {ours / cold:.2f}")


def statusline(here):
    path = inputs.chained(here / "100.jsonl", 100)
    given = json.dumps(
        {
            "transcript_path": str(path),
            "context_window": {
                "context_window_size": 200_000,
                "current_usage": {"input_tokens": 80_000},
            },
        }
    )
    (ours, _), (python, _) = side_by_side(
        [*CTXDU, "statusline"], [sys.executable, "-c", "pass"],
        before=lambda: inputs.add_turn(path), given=given.encode(), runs=11,
    )  # fmt: skip
    print(f"statusline, 100 MB: {(ours - python) * 1000:.0f} ms beyond starting Python")


def first_frame(here):
    path, rounds = inputs.chained(here / "100.jsonl", 100), []
    for _ in range(RUNS):
        with Terminal([*CTXDU, path]) as ours:
            seconds = ours.seconds_until("77,")
        with Terminal([sys.executable, "-c", EMPTY_APP]) as empty:
            rounds.append((seconds, empty.seconds_until("ready")))
    a, b = map(median, zip(*rounds, strict=True))
    print(f"first frame, 100 MB: {a:.2f} s beside an empty app {b:.2f} s; ratio {a / b:.2f}")


def keys(here):
    with Terminal([*CTXDU, inputs.context_file(here, 10_000)]) as screen:
        screen.seconds_until("working memory")
        screen.press("\r")
        for name, key, shows in (
            ("move", "j", "step-"),
            ("pin, its mark", " ", "● step-"),
            ("sort", "s", "step-"),
        ):
            times = []
            for _ in range(RUNS):
                screen.press("j")
                screen.settle(1.5)
                times.append(screen.seconds_until(shows, lambda key=key: screen.press(key)))
            print(f"key to repaint, 10,000 items, {name}: {median(times) * 1000:.0f} ms")
        screen.settle(1.5)
        seconds = screen.seconds_until("counting", lambda: screen.press(" "))
        seconds += screen.seconds_until("live", lambda: None)
        print(f"key to new figures after a pin, 10,000 items: {seconds * 1000:.0f} ms")


def quitting(here):
    for name, last_key, shows in (("Ctrl+C", "\x03", LEAVES_THE_SCREEN), ("s", "s", "Save as")):
        with Terminal([*CTXDU, "demo", "trace"], cwd=here) as screen:
            screen.seconds_until("cache break")
            screen.settle()
            screen.seconds_until("save to a file", partial(screen.press, "c\r"))
            seconds = screen.seconds_until(shows, partial(screen.press, "jk" * 10 + last_key))
        print(f"{name} behind 20 keys in a dialog: {seconds:.2f} s")


def following(here):
    for megabytes in (3, 100):
        path = inputs.chained(here / f"{megabytes}.jsonl", megabytes)
        with Terminal([*CTXDU, path]) as screen:
            screen.seconds_until("live")
            screen.settle(3)
            times = []
            for _ in range(RUNS):
                screen.settle()
                times.append(
                    screen.seconds_until("compacts at", lambda path=path: inputs.add_turn(path))
                )
            screen.settle()
            idle = screen.share_of_a_core(10)
        print(
            f"following {megabytes} MB: change to repaint {median(times) * 1000:.0f} ms; idle {idle:.1%}"
        )


def task(here):
    folder = inputs.task_folder(here / "code", 1_000_000)
    theirs = ["repomix", "--compress", "--quiet", "-o", here / "out.xml", folder / "src"]
    compare("task bundle, 1 MB of Python", [*CTXDU, "bundle", folder, "--task", "t-1"], theirs)


def scaling(here):
    builders = {
        "context file": lambda n: [inputs.context_file(here / f"c{n}", 1000 * n)],
        "text": lambda n: [inputs.document(here / f"d{n}.md", 500 * n), "--budget", "8k"],
        "request": lambda n: [inputs.request(here / f"r{n}.json", 500 * n + 1), "--budget", "8k"],
        "project": lambda n: [inputs.project(here / f"p{n}", 200 * n)],
        "task": lambda n: [inputs.task_folder(here / f"t{n}", 300_000 * n), "--task", "t-1"],
        "Claude Code": lambda n: [inputs.uncompacted(here / f"w{n}.jsonl", 100_000 * n)],
        "Codex": lambda n: [inputs.rollout(here / f"x{n}.jsonl", 400 * n)],
    }
    for name, build in builders.items():
        (small, _), (large, _) = side_by_side(
            *([*CTXDU, "report", *build(n)] for n in (1, 10)), before=clear_cache, runs=1
        )
        print(
            f"ten times the size, {name}: {small:.2f} s to {large:.2f} s; ratio {large / small:.1f}"
        )


def picker(here):
    inputs.many_transcripts(Path.home(), here, 2000)
    with Terminal(CTXDU, cwd=here) as screen:
        start = screen.seconds_until("compacts at")
        screen.settle(2)
        opening = screen.seconds_until("A listed request", lambda: screen.press("o"))
    print(f"2,000 transcripts: first frame {start:.2f} s; sessions {opening:.2f} s")


BENCHMARKS = (
    report,
    recall,
    trim,
    extremes.long_window,
    extremes.huge_result,
    extremes.huge_log,
    extremes.huge_transcript,
    extremes.huge_json,
    extremes.large_request,
    extremes.base64_ticket,
    extremes.many_pins,
    statusline,
    hooks,
    first_frame,
    keys,
    quitting,
    following,
    task,
    scaling,
    picker,
    sessions,
    spend,
    refit,
    messages,
    backtracking,
)


def main(names):
    known = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    if not set(names) <= set(known):
        sys.exit(f"The benchmarks are: {', '.join(known)}.")
    print(f"ctok: {'installed' if has_ctok() else 'not installed'}")
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    for name in names or known:
        gc.collect()  # Or one benchmark would pay for clearing up after another.
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
            os.environ.clear()
            os.environ.update(
                kept, HOME=home, CTXDU_SYSTEM_ROOT=home, TERM="xterm-256color", LANG="C.UTF-8"
            )
            known[name](Path(folder).resolve())
        sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])

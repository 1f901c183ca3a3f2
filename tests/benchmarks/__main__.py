"""`make bench`: each pair side by side, with its ratio. Needs Linux, GNU time and the corpus.

ccusage, codeburn and repomix are used if they are on the PATH. Name benchmarks to run only those.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import inputs
from benchmarks.fitting import messages, refit
from benchmarks.sessions import sessions
from benchmarks.timing import RUNS, Terminal, side_by_side

CTXDU = [Path(sys.executable).with_name("ctxdu")]
EMPTY_APP = (
    "from textual.app import App\nfrom textual.widgets import Static\n"
    "class A(App):\n def compose(self): yield Static('ready')\nA().run()"
)


def clear_cache():
    shutil.rmtree(Path.home() / ".cache" / "ctxdu", ignore_errors=True)


def compare(name, target, ours, theirs, **options):
    if not shutil.which(theirs[0]):
        ((seconds, megabytes),) = side_by_side(ours, **options)
        print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB ({theirs[0]} is not installed)")
        return
    (a, a_memory), (b, b_memory) = side_by_side(ours, theirs, **options)
    figures = f"{a:.2f} s, {a_memory:.0f} MB beside {theirs[0]} {b:.2f} s, {b_memory:.0f} MB"
    print(f"{name}: {figures}; ratio {a / b:.2f} (target {target})")


def report(here):
    large, small = inputs.chained(here / "100.jsonl", 100), inputs.chained(here / "3.jsonl", 3)
    for name, path, target, before in (
        ("100 MB, cold", large, 0.5, clear_cache),
        ("100 MB, again", large, 0.2, lambda: None),
        ("3 MB, cold", small, 1, clear_cache),
    ):
        compare(
            f"report, {name}",
            target,
            [*CTXDU, "report", path],
            ["codeburn", "context", path],
            before=before,
        )


def long_window(here):
    command = [*CTXDU, "report", inputs.uncompacted(here / "1m.jsonl", 1_000_000)]
    for name, before in (("cold", clear_cache), ("again", lambda: None)):
        ((seconds, megabytes),) = side_by_side(command, before=before, runs=3)
        print(f"report, 1,000,000-token window, {name}: {seconds:.2f} s, {megabytes:.0f} MB")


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
    print(
        f"statusline, 100 MB: {(ours - python) * 1000:.0f} ms more than Python alone (target 100)"
    )


def first_frame(here):
    path, rounds = inputs.chained(here / "100.jsonl", 100), []
    for _ in range(RUNS):
        with Terminal([*CTXDU, path]) as ours:
            seconds = ours.seconds_until("77,")
        with Terminal([sys.executable, "-c", EMPTY_APP]) as empty:
            rounds.append((seconds, empty.seconds_until("ready")))
    a, b = map(median, zip(*rounds, strict=True))
    print(
        f"first frame, 100 MB: {a:.2f} s beside an empty app {b:.2f} s; ratio {a / b:.2f} (target 2)"
    )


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
            print(
                f"key to repaint, 10,000 items, {name}: {median(times) * 1000:.0f} ms (target 50)"
            )
        screen.settle(1.5)
        seconds = screen.seconds_until("counting", lambda: screen.press(" "))
        seconds += screen.seconds_until("live", lambda: None)
        print(f"key to new figures after a pin, 10,000 items: {seconds * 1000:.0f} ms (target 50)")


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
                    screen.seconds_until("until auto", lambda path=path: inputs.add_turn(path))
                )
            screen.settle()
            idle = screen.share_of_a_core(10)
        print(
            f"following {megabytes} MB: change to repaint {median(times) * 1000:.0f} ms (target 300); idle {idle:.1%} (target 1%)"
        )


def task(here):
    folder = inputs.task_folder(here / "code", 1_000_000)
    theirs = ["repomix", "--compress", "--quiet", "-o", here / "out.xml", folder / "src"]
    compare("task bundle, 1 MB of Python", 0.5, [*CTXDU, "bundle", folder, "--task", "t-1"], theirs)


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
            f"ten times the size, {name}: {small:.2f} s to {large:.2f} s; ratio {large / small:.1f} (target 12)"
        )


def picker(here):
    inputs.many_transcripts(Path.home(), here, 2000)
    with Terminal(CTXDU, cwd=here) as screen:
        start = screen.seconds_until("until auto")
        screen.settle(2)
        opening = screen.seconds_until("A listed request", lambda: screen.press("o"))
    print(f"2,000 transcripts: first frame {start:.2f} s; sessions {opening:.2f} s")


if __name__ == "__main__":
    path = os.environ["PATH"]
    for benchmark in (
        report,
        long_window,
        statusline,
        first_frame,
        keys,
        following,
        task,
        scaling,
        picker,
        sessions,
        refit,
        messages,
    ):
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
                os.environ.clear()
                os.environ.update(
                    PATH=path,
                    HOME=home,
                    CTXDU_SYSTEM_ROOT=home,
                    TERM="xterm-256color",
                    LANG="C.UTF-8",
                )
                benchmark(Path(folder).resolve())
            sys.stdout.flush()

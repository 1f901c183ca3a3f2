"""`ctxdu sessions` and `spend` on a home of about 600 transcripts, beside ccusage if it is on the PATH."""

import json
import re
import resource
import shutil
import subprocess
from pathlib import Path
from statistics import median

from benchmarks.timing import CTXDU, Terminal, clear_cache, run_once
from support import CORPUS

SESSIONS = [*CTXDU, "sessions"]
CCUSAGE = ["ccusage", "claude", "daily", "--offline", "--json"]
_IDS = re.compile(rb'"(msg|req)_')
_COPIES = 20
_ROUNDS = 3


def fill_home(home, copies=_COPIES, most=None):
    """Copies of the corpus's Claude Code transcripts, each with fresh ids for its calls."""
    originals = sorted((CORPUS / "transcripts" / "claude-code").glob("*.jsonl"))[:most]
    for copy in range(copies):
        project = home / ".claude" / "projects" / f"-work-{copy}"
        project.mkdir(parents=True)
        for path in originals:
            (project / path.name).write_bytes(_IDS.sub(rb'"\1_%02d' % copy, path.read_bytes()))


def sessions(here):
    fill_home(Path.home())
    compare_with_ccusage(["sessions", "--since", "all"], cold_target=2, second_target=0.33)
    clear_cache()
    with Terminal(SESSIONS) as screen:
        seconds = screen.seconds_until("$")
    print(f"sessions, cold: first rows in {seconds:.2f} s (target 1)")

    shutil.rmtree(Path.home() / ".claude")
    fill_home(Path.home(), copies=1, most=20)
    with Terminal(SESSIONS) as screen:
        screen.seconds_until("$")
        screen.settle(0.9)
        print(f"sessions, 20 live transcripts: idle {screen.share_of_a_core(10):.1%} (target 2%)")


def spend(here):
    fill_home(Path.home())
    compare_with_ccusage(["spend", "--since", "all"], cold_target=5, second_target=0.5)


def compare_with_ccusage(arguments, *, cold_target, second_target):
    ours = [*CTXDU, *arguments, "--json"]
    commands = [ours, ours, CCUSAGE] if shutil.which(CCUSAGE[0]) else [ours, ours]
    rounds = []
    for _ in range(_ROUNDS):
        clear_cache()
        rounds.append([_measured(command) for command in commands])
    cold, again, *peer = (
        list(map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)
    )

    for name, figures, target in (("cold", cold, cold_target), ("again", again, second_target)):
        line = f"{arguments[0]} --json, {name}: {_described(figures)}"
        if peer:
            by_clock, by_cpu = figures[0] / peer[0][0], figures[1] / peer[0][1]
            line += f"; ratio {by_clock:.2f}, of CPU time {by_cpu:.2f} (target {target})"
        print(line)
    if not peer:
        print("ccusage is not installed")
        return
    our_cost = json.loads(subprocess.check_output(ours))["spend"]["cost"]
    their_cost = json.loads(subprocess.check_output(CCUSAGE))["totals"]["totalCost"]
    print(f"ccusage: {_described(peer[0])}")
    print(
        f"list price: ${our_cost:,.2f} beside ccusage ${their_cost:,.2f}; "
        f"{our_cost / their_cost - 1:+.2%} (target within 1%; ours estimates unfinished output)"
    )


def _measured(command):
    """Seconds by the clock, seconds of CPU time, and peak megabytes."""
    before = _cpu_seconds_of_children()
    seconds, megabytes = run_once(command)
    return seconds, _cpu_seconds_of_children() - before, megabytes


def _cpu_seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _described(figures):
    seconds, cpu_seconds, megabytes = figures
    return f"{seconds:.2f} s, {cpu_seconds:.2f} s of CPU, {megabytes:.0f} MB"

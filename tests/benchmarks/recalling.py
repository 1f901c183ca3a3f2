"""`ctxdu recall` on a log of 100 MB, beside a cold `report`."""

import resource
from pathlib import Path
from statistics import median

from benchmarks import inputs
from benchmarks.timing import CTXDU, clear_cache, run_once

_ROUNDS = 3


def recall(here):
    project = Path.home() / ".claude" / "projects" / "-work"
    project.mkdir(parents=True)
    path = inputs.chained(project / "100.jsonl", 100)
    commands = {
        "report": ["report", path],
        "common words": ["recall", "the", "file", "--in", path],
        "no match": ["recall", "xylophone", "quagga", "--in", path],
        "--all, no match": ["recall", "xylophone", "quagga", "--all"],
    }
    rounds = [[_cold([*CTXDU, *one]) for one in commands.values()] for _ in range(_ROUNDS)]
    (report, _), *others = (
        map(median, zip(*runs, strict=True)) for runs in zip(*rounds, strict=True)
    )
    for name, (seconds, megabytes) in zip(list(commands)[1:], others, strict=True):
        print(
            f"recall, 100 MB, {name}: {seconds:.2f} s of CPU beside a cold report's {report:.2f} s; "
            f"ratio {seconds / report:.2f} (target 3); {megabytes:.0f} MB (target 300)"
        )


def _cold(command):
    """Seconds of CPU time, and peak megabytes."""
    clear_cache()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _, megabytes = run_once(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, megabytes

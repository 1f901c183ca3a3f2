"""Each hook on a 10 MB log."""

import json
import resource
import subprocess
from statistics import median

from benchmarks import inputs
from benchmarks.timing import CTXDU, RUNS, clear_cache, run_once

EVENTS = {
    "before a compaction": {"hook_event_name": "PreCompact", "trigger": "auto"},
    "after a compaction": {"hook_event_name": "SessionStart", "source": "compact"},
}


def hooks(here):
    log = inputs.chained(here / "10.jsonl", 10)
    for name, event in EVENTS.items():
        given = json.dumps(event | {"transcript_path": str(log)}).encode()
        # A hook that fails says nothing, and is quick about it.
        if not subprocess.check_output([*CTXDU, "hook"], input=given):
            raise SystemExit(f"The hook {name} printed nothing.")
        seconds, cpu_seconds = map(median, zip(*(_cold(given) for _ in range(RUNS)), strict=True))
        print(f"hook {name}, 10 MB: {seconds:.2f} s, {cpu_seconds:.2f} s of CPU (target 1)")


def _cold(given):
    clear_cache()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, _ = run_once([*CTXDU, "hook"], given)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

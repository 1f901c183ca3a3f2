"""Inputs that are huge in one way. Those counted for Claude are slowest where ctok is installed."""

import base64
import random

from benchmarks import inputs
from benchmarks.timing import CTXDU, clear_cache, side_by_side
from support import write


def _print_cold(name, target, *arguments):
    ((seconds, megabytes),) = side_by_side([*CTXDU, *arguments], before=clear_cache, runs=3)
    print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB (target {target})")


def huge_result(here):
    path = inputs.one_result(here / "log.jsonl", 20_000_000)
    _print_cold("report, one 20 MB tool result", "3 s, 300 MB", "report", path)


def huge_log(here):
    for name, has_pattern in (("a 60 MB log", True), ("a 60 MB log of unlike lines", False)):
        path = inputs.server_log(here / "server.log", 60, has_pattern=has_pattern)
        _print_cold(f"bundle, {name}", "5 s", "bundle", path, "--budget", "2k")


def huge_transcript(here):
    path = inputs.chained(here / "60.jsonl", 60)
    _print_cold("bundle, a 60 MB transcript", "5 s", "bundle", path, "--budget", "2k")


def huge_json(here):
    path = inputs.table(here / "users.json", 30)
    _print_cold("bundle, 30 MB of JSON", "5 s", "bundle", path, "--budget", "2k")


def large_request(here):
    path = inputs.anthropic_request(here / "request.json", 620_000)
    _print_cold("report, a 620 KB Anthropic request", "2 s", "report", path)


def long_window(here):
    path = inputs.uncompacted(here / "1m.jsonl", 1_000_000)
    _print_cold("report, 1,000,000-token window, cold", "1.5 s", "report", path)
    ((seconds, megabytes),) = side_by_side([*CTXDU, "report", path], runs=3)
    print(f"report, 1,000,000-token window, again: {seconds:.2f} s, {megabytes:.0f} MB")


def base64_ticket(here):
    blob = base64.b64encode(random.Random(0).randbytes(45_000)).decode()
    write(here / ".tickets/t-1.md", f"---\nid: t-1\nstatus: open\n---\n# Tidy up\n\n{{{blob}\n")
    _print_cold("task bundle, 60 KB of base64", "1 s", "bundle", here, "--task", "t-1")


def many_pins(here):
    commands = []
    for number in (500, 5000):
        path = inputs.context_file(here / str(number), number)
        commands.append([*CTXDU, "report", path, *(f"--pin=step-{n}" for n in range(number))])
    (few, _), (many, _) = side_by_side(*commands, runs=3)
    print(f"500 to 5,000 pins: {few:.2f} s to {many:.2f} s; ratio {many / few:.1f} (target 10)")

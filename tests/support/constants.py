"""Prints each constant that comes from real transcripts, beside the corpus's value for it."""

import os
import sys
import tempfile
from collections import defaultdict
from statistics import median

from ctxdu.clients import all_clients
from ctxdu.clients.claude_code.settings import RESERVE, RESERVE_IN_2_0
from ctxdu.clients.events import Call, Compaction, entries_in
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.compaction.forecast import TYPICAL_SUMMARY
from ctxdu.sources import Source
from ctxdu.sources.transcript.gauge import ROUGH_SCALES
from ctxdu.sources.transcript.replay import LARGEST_FIXED_PART
from support.backtest import real_threads

STANDARD_WINDOW = 200_000
SHORTEST_RESULT = 2000


def observations():
    """Lists of values, by what they are of."""
    seen = defaultdict(list)
    for path, thread in real_threads():
        if thread.opening and not thread.begins_midway:
            seen["first prompt"].append(thread.opening[-1].prompt)
            seen["fixed part", thread.client] += _measured_fixed_part(path)
        tokenizer = tokenizer_for_model(thread.last_call.model if thread.last_call else "")
        for entry in entries_in(thread.events):
            if entry.kind == "summary" and entry.text:
                seen["summary"].append(tokenizer.count(entry.text))
        for one in thread.compactions:
            is_standard = one.is_automatic and one.size_before < STANDARD_WINDOW
            if thread.client == "claude-code" and is_standard:
                is_2_0 = thread.version.startswith("2.0.")
                seen["reserve", is_2_0].append(STANDARD_WINDOW - one.size_before)
        for model, scale in _scales(thread.events):
            seen["scale", tokenizer_for_model(model).name].append(scale)
    return seen


def _measured_fixed_part(path):
    items = Source(str(path)).load().items()
    return [item.size for item in items if item.id == "system/fixed" and item.basis == "measured"]


def _scales(events):
    """Measured growth for every four characters, where only long tool results were added."""
    before, added = None, []
    for event in events:
        if not isinstance(event, Call | Compaction):
            added.append(event)
            continue
        only_results = all(getattr(entry, "kind", "") == "result" for entry in added)
        if isinstance(event, Call) and before and before.output is not None and only_results:
            length = sum(len(entry.text) for entry in added)
            if length >= SHORTEST_RESULT:
                yield event.model, (event.prompt - before.prompt - before.output) * 4 / length
        before = event if isinstance(event, Call) else None
        added = []


def rows():
    seen = observations()
    for client in all_clients():
        sizes = seen["fixed part", client.name]
        yield f"typical fixed part, {client.name}", client.typical_fixed_part, median, sizes
    yield "largest fixed part", LARGEST_FIXED_PART, max, seen["first prompt"]
    yield "typical summary", TYPICAL_SUMMARY, median, seen["summary"]
    yield "Claude Code's reserve", RESERVE, median, seen["reserve", False]
    yield "Claude Code's reserve in 2.0", RESERVE_IN_2_0, median, seen["reserve", True]
    for name, scale in ROUGH_SCALES.items():
        yield f"rough scale, {name}", scale, median, seen["scale", name]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ["HOME"] = folder
        if not any(real_threads()):
            sys.exit("The corpus of real files is not beside this checkout.")
        for name, in_use, summarise, values in rows():
            found = f"{round(summarise(values), 2):,}" if values else "no sample"
            print(f"{name:34} in use {in_use:>7,}   {summarise.__name__} of {len(values)}: {found}")

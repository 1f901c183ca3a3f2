"""Times `fit` and `fit_messages` in this process, in CPU time."""

import json
import time
from functools import partial
from statistics import median

from benchmarks import inputs
from ctxdu import fit_messages
from ctxdu.fit import fit
from ctxdu.model.context import Choices
from ctxdu.model.options import Options
from ctxdu.sources import load
from support import prose, recount
from support.logs import ClaudeLog


def timed(function, *arguments):
    """The result, and the milliseconds that it took."""
    start = time.process_time()
    result = function(*arguments)
    return result, (time.process_time() - start) * 1000


def refit(here):
    log = ClaudeLog()
    for number in range(5000):
        log.read(f"{number}.py", prose(2, f"Row {number}"))
    sources = {
        "context file": inputs.context_file(here, 10_000),
        "transcript": log.save(here / "log.jsonl"),
    }
    for name, path in sources.items():
        context = load(path, Options())
        ids = [item.id for item in context.items()]
        fit(context)
        times = [timed(fit, context, Choices(pins=frozenset([id])))[1] for id in ids[100:109]]
        print(f"refit after a pin, {name}, {len(ids):,} items: {median(times):.0f} ms (target 100)")


def _turn(number, lines=60):
    call = {
        "type": "tool_use",
        "id": f"t{number}",
        "name": "read",
        "input": {"path": f"{number}.md"},
    }
    text = "\n".join(prose(1, f"Part {number}.{line}") for line in range(lines))
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": text}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


def messages(here):
    turns = 200_000 // recount(_turn(0)[1]["content"][0]["content"])
    for budget in (32_000, 150_000):
        history = [{"role": "user", "content": "Read everything"}]
        for number in range(turns):
            history += _turn(number)
        before = fit_messages(history, budget).messages
        times = []
        cutting_turns = 0
        while len(times) < 20 or not cutting_turns:
            history += _turn(turns + len(times))
            fitted, milliseconds = timed(fit_messages, json.loads(json.dumps(history)), budget)
            times.append(milliseconds)
            cutting_turns += fitted.messages[: len(before)] != before
            before = fitted.messages
        print(
            f"fit_messages, 200,000 tokens to {budget:,}: median {median(times):.0f} ms, "
            f"worst {max(times):.0f} ms; {cutting_turns} of {len(times)} turns cut (target 50)"
        )
    _long_run()


def _long_run():
    """The whole history on every turn. A late turn should cost little more than an early one."""
    turns = [_turn(number, lines=12) for number in range(1500)]
    for budget in (16_000, 1_000_000):
        history = [{"role": "user", "content": "Read everything"}]
        fit_history = partial(fit_messages, history, budget, tokenizer="o200k_base")
        times = []
        for turn in turns:
            history += turn
            times.append(timed(fit_history)[1])
        print(
            f"fit_messages on each turn, to {budget:,}: 200 turns {sum(times[:200]) / 1000:.1f} s, "
            f"1,500 turns {sum(times) / 1000:.1f} s; median turn {median(times[100:200]):.1f} ms "
            f"at 200, {median(times[-100:]):.1f} ms at 1,500"
        )

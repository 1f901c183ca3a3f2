"""A huge log or table is sifted before it is rated, and its size is sampled."""

import json
import re
from dataclasses import replace
from itertools import islice, product

import pytest

from ctxdu.fit import fit
from ctxdu.inspection import Inspection, Source
from ctxdu.model.context import Choices
from ctxdu.model.options import Options
from ctxdu.model.text import HUGE
from ctxdu.pruning.output import shorten_output
from ctxdu.tokens import tokenizer_named

ROWS = 40_000
EXACT = tokenizer_named("o200k_base")
SECRET = "hunter2" + "Secret99"


def log_with(*middle):
    lines = [
        f"12:{n // 60 % 60:02}:{n % 60:02} INFO handled id={n * 7919:012x} status=200 in {100 + n % 800}ms"
        for n in range(ROWS)
    ]
    lines[ROWS // 2 : ROWS // 2 + len(middle)] = middle
    text = "\n".join(lines) + "\n"
    assert len(text) > HUGE
    return text


def bundle(text, budget=2000):
    inspection = Inspection(Source("input", text), Options(tokenizer=EXACT), Choices(budget=budget))
    result = inspection.bundle(inspection.fit(inspection.load()))
    assert 0.8 * budget < EXACT.count(result.text) == result.fitted <= budget
    return result


@pytest.mark.parametrize(
    "middle",
    [
        ["12:00:00 ERROR the database refused the connection"],
        ["Traceback (most recent call last):", '  File "a.py", line 3', "KeyError: 'user'"],
        ["12:00:00 INFO handled id=00000000beef status=503 in 120ms"],
        ["12:00:00 INFO handled id=00000000beef status=200 in 912000ms"],
    ],
)
def test_what_stands_out_in_the_middle_survives_and_every_line_is_accounted_for(middle):
    kept = bundle(log_with(*middle)).text
    assert "\n".join(middle) in kept
    counts = [int(n.replace(",", "")) for n in re.findall(r"^\[… ([\d,]+) ", kept, re.M)]
    assert sum(counts) + len(kept.splitlines()) - len(counts) == ROWS


def test_a_failure_is_found_among_lines_that_are_all_unlike():
    words = map("".join, product("ghjklmnpqrsv", repeat=5))
    lines = [f"12:00:00 INFO {word}" for word in islice(words, 120_000)]
    lines[60_000] = "12:00:00 FATAL the disk is full"
    assert lines[60_000] in bundle("\n".join(lines)).text


def test_a_failure_survives_in_a_log_that_is_one_line():
    failure = "FATAL the disk is full"
    assert failure in bundle(log_with(failure).replace("\n", " ")).text


def test_a_secret_in_a_kept_line_is_masked():
    kept = bundle(log_with(f"12:00:00 ERROR login refused, password={SECRET}")).text
    assert "login refused" in kept
    assert SECRET not in kept


def test_a_large_budget_is_filled_too():
    assert len(shorten_output(log_with(), 100_000, lambda text: len(text) // 4)) > 390_000


@pytest.mark.parametrize("is_keyed", [False, True])
def test_json_stays_valid_and_keeps_its_failure(is_keyed):
    rows = [{"id": n, "name": f"job number {n * 7919}", "ok": True} for n in range(ROWS + 5000)]
    rows[ROWS // 2]["ok"] = False
    jobs = {f"job-{row['id']}": row for row in rows} if is_keyed else rows
    text = json.dumps({"total": len(rows), "page": {"jobs": jobs}})
    assert len(text) > HUGE
    kept = json.loads(bundle(text).text)
    assert kept["total"] == len(rows)
    entries = list(kept["page"]["jobs"].values()) if is_keyed else kept["page"]["jobs"]
    assert rows[ROWS // 2] in entries
    counts = [int(re.sub(r"\D", "", entry)) for entry in entries if isinstance(entry, str)]
    assert sum(counts) + len(entries) - len(counts) == len(rows)


def test_only_a_text_far_over_its_budget_goes_uncounted_and_that_is_marked():
    text, lengths = log_with(), []

    def count(part):
        lengths.append(len(part))
        return EXACT.count(part)

    context = Source("input", text).load(Options(tokenizer=replace(EXACT, count=count)))
    sampled = fit(context, Choices(budget=2000))
    assert max(lengths) < len(text) // 10
    assert sampled.is_estimate
    assert sampled.used == pytest.approx(EXACT.count(text), rel=0.05)

    for budget in (None, EXACT.count(text)):
        whole = fit(context, Choices(budget=budget))
        assert (whole.text, whole.used, whole.is_estimate) == (text, EXACT.count(text), False)

import json
import re

import pytest

from ctxdu.pruning.excerpts import excerpt_of
from ctxdu.pruning.importance import Importance
from ctxdu.pruning.output import shorten_output, standout_lines, without_routine
from ctxdu.pruning.prose import shorten_middle, shorten_text
from ctxdu.text.markdown import open_fence
from ctxdu.tokens import tokenizer_named

count = tokenizer_named("o200k_base").count
RUNS = {
    "pytest": ("tests/test_api.py::test_error_{} PASSED [ 50%]", "tests/test_api.py::test_refund FAILED [ 51%]"),
    "go": ("--- PASS: TestCase{} (0.00s)", "--- FAIL: TestRefund (0.01s)"),
    "jest": ("  ✓ reports failed login {} (3 ms)", "  ✕ refunds an order (9 ms)"),
    "cargo": ("test api::case_{} ... ok", "test api::refund ... FAILED"),
    "tap": ("ok {} - adds", "not ok 7 - refunds"),
    "build": ("[{}/300] Building CXX object a.o", "src/pay.cc:4:2: error: expected ';'"),
    "access log": ("10.0.0.1 GET /orders/{} 200 12ms", "10.0.0.1 GET /orders/9 503 12ms"),
    "slow request": ("GET /orders took {}ms", "GET /orders took 91000ms"),
    "states": ("web-{} 1/1 Running 0", "web-x 0/1 Pending 0"),
    "other words": ("2026-01-01 10:00:00 INFO served {}", "2026-01-01 10:00:00 INFO replica is now read-only"),
}  # fmt: skip


def run(kind, position):
    usual, odd = RUNS[kind]
    lines = [usual.format(number) for number in range(300)]
    lines.insert(position, odd)
    return "\n".join(lines), odd


def lines_accounted_for(text):
    counts = [re.fullmatch(r"\[… (\d+) .*lines?\]", line) for line in text.split("\n")]
    return sum(int(match[1]) if match else 1 for match in counts)


@pytest.mark.parametrize("kind", RUNS)
@pytest.mark.parametrize("position", [0, 137, 300])
def test_the_odd_line_survives_cut_after_cut_with_a_true_count_of_the_rest(kind, position):
    text, odd = run(kind, position)
    for room in (800, 200, 40):
        text = shorten_output(text, room, count)
        assert odd in text.split("\n")
        assert count(text) <= room
        assert lines_accounted_for(text) == 301


def test_only_routine_lines_are_replaced_by_counts():
    text, odd = run("pytest", 100)
    shorter = without_routine(text)
    assert shorter == f"[… 100 passing lines]\n{odd}\n[… 200 passing lines]"
    assert without_routine(shorter) == shorter


@pytest.mark.parametrize(
    "line",
    ["src/module_{}.py", "{}\t    raise ValueError('failed')", "  }});", "a.py:{}: x = ERROR"],
)
def test_source_code_and_listings_are_neither_routine_nor_errors(line):
    text = "\n".join(line.format(number) for number in range(50))
    assert without_routine(text) == text
    assert standout_lines(text) == []


def test_a_failure_keeps_its_cause():
    text, odd = run("go", 50)
    cause = "    pay_test.go:12: got 3, want 4"
    text = text.replace(odd, f"{odd}\n{cause}")
    assert standout_lines(text) == [odd, cause]
    assert cause in shorten_output(text, 60, count)


@pytest.mark.parametrize("state", ["failed", "draining"])
@pytest.mark.parametrize("is_in_a_string", [False, True])
def test_json_keeps_the_odd_row_and_the_status(state, is_in_a_string):
    rows = [{"name": f"node-{n}", "zone": "eu", "phase": "ready"} for n in range(300)]
    rows[211]["phase"] = state
    data = {f"key{n}": n for n in range(30)} | {"rows": rows, "status": "partial"}
    text = json.dumps({"body": json.dumps(data)} if is_in_a_string else data)
    for room in (600, 120):
        text = shorten_output(text, room, count)
        kept = json.loads(json.loads(text)["body"]) if is_in_a_string else json.loads(text)
        assert kept["status"] == "partial"
        assert any(
            row["name"] == "node-211" and row["phase"] == state
            for row in kept["rows"]
            if isinstance(row, dict)
        )
        assert (
            sum(int(row.split()[1]) if isinstance(row, str) else 1 for row in kept["rows"]) == 300
        )


def test_a_log_inside_json_keeps_its_failure():
    log, odd = run("cargo", 170)
    assert odd in json.loads(shorten_output(json.dumps({"stdout": log}), 80, count))["stdout"]


def test_numbers_keep_their_spelling():
    numbers = '"a": 1e999, "b": 1.10, "c": 123456789012345678901234567890'
    text = f'{{{numbers}, "pad": "{"word " * 500}"}}'
    assert numbers in shorten_output(text, 90, count).replace("\n", "")


@pytest.mark.parametrize("shorten", [shorten_text, shorten_middle, shorten_output])
def test_a_negation_is_never_cut_off(shorten):
    filler = "The weather was fine all day. " * 3
    for room in range(60):
        late = shorten(
            f"Dropping the orders table is in this case not allowed. {filler}", room, count
        )
        assert "Dropping" not in late or "not allowed" in late
        early = shorten(f"{filler}Do not under any circumstances drop orders.", room, count)
        assert "drop orders" not in early or "Do not" in early


@pytest.mark.parametrize(("first", "rest"), [("- ", "  "), ("> ", "> "), ("1. Run:\n   ", "   ")])
@pytest.mark.parametrize("shorten", [shorten_text, shorten_output])
def test_a_fence_in_a_list_item_or_a_quote_stays_closed(first, rest, shorten):
    text = f"{first}```sh\n" + "".join(f"{rest}echo {n}\n" for n in range(40)) + f"{rest}```\nDone."
    for room in range(8, 80):
        kept = shorten(text, room, count)
        assert kept.count("```") in (0, 2)
        assert open_fence(kept) is None


def test_only_the_lines_that_matter_enough_are_kept_and_the_rest_are_counted():
    excerpt = excerpt_of("Starting up\nReading the settings\nerror: no such table\nStopping")
    assert excerpt.only(Importance.ERROR) == "[… 2 lines]\nerror: no such table\n[… 1 line]"

"""Remakes the trace that `ctxdu demo trace` opens: `PYTHONPATH=tests python -m support.demo_trace`.

A scripted agent looks into a made-up incident. The calls of `fit_messages` are real.
"""

import json
from pathlib import Path

from ctxdu import fit_messages
from support import DEMO

TRACE = DEMO / "agent-loop" / "trace.jsonl"
BUDGET = 4000
SYSTEM = "You are the on-call engineer for an online shop. Find the cause before you change code."
REQUEST = (
    "Checkout has returned 502s since 14:00. Find out why and fix it. Do not restart orders-db."
)


def tool(name, description, *arguments):
    properties = {argument: {"type": "string"} for argument in arguments}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"name": name, "description": description, "input_schema": schema}


TOOLS = [
    tool("Bash", "Runs a shell command and returns its output.", "command"),
    tool("Read", "Returns the text of a file.", "file_path"),
    tool("Edit", "Replaces a text in a file.", "file_path", "old_string", "new_string"),
]


def service_log(minute, lines, error=None):
    paths = ("/cart", "/checkout", "/stock", "/prices")
    log = [
        f"14:{minute:02}:{n * 2:02} INFO GET {paths[n % 4]} 200 {18 + n * 7 % 40}ms"
        for n in range(lines)
    ]
    if error:
        log[lines // 2] = f"14:{minute:02}:{lines:02} ERROR {error}"
    return "\n".join(log)


def pods(restarts):
    rows = [
        f"{service}-{n}  1/1  Running  {restarts if service == 'checkout' else 0}  3d"
        for service in ("cart", "checkout", "prices", "search", "stock")
        for n in range(4)
    ]
    return "\n".join(["NAME  READY  STATUS  RESTARTS  AGE", *rows])


def orders_module(*, is_fixed):
    functions = [
        f"def {name}(pool, order_id):\n"
        f"    with pool.connection() as db:\n"
        f'        return db.execute(QUERIES["{name}"], [order_id]).fetchall()\n'
        for name in ("items_of", "total_of", "address_of", "coupons_of", "refunds_of", "notes_of")
    ]
    opening = "with pool.connection() as db:\n    " if is_fixed else "db = pool.acquire()\n"
    reserve = f'def reserve(pool, order_id):\n    {opening}    db.execute(QUERIES["reserve"], [order_id])\n'
    return "\n\n".join(["from checkout.queries import QUERIES\n", *functions, reserve])


def pytest_output(*, passes):
    cases = ("empty_cart", "one_item", "coupon", "refund", "gift_card", "two_addresses")
    lines = [
        f"tests/test_{topic}.py::test_{case} PASSED"
        for topic in ("cart", "orders", "prices", "stock", "tax", "shipping")
        for case in cases
    ]
    last = "tests/test_pool.py::test_connections_are_returned"
    if passes:
        return "\n".join([*lines, f"{last} PASSED", "37 passed in 4.1s"])
    failure = [f"{last} FAILED", "E   PoolTimeout: 20 of 20 in use", "1 failed, 36 passed in 9.3s"]
    return "\n".join([*lines, *failure])


def bash(words, command, output):
    return words, "Bash", {"command": command}, output


def read(words, path, text):
    return words, "Read", {"file_path": path}, text


TIMEOUT = "PoolTimeout: no connection to orders-db after 5s (20 of 20 in use)"
FIX = {
    "file_path": "checkout/orders.py",
    "old_string": "    db = pool.acquire()\n",
    "new_string": "    with pool.connection() as db:\n    ",
}
POOL = json.dumps({"size": 20, "timeout_seconds": 5, "host": "orders-db"}, indent=2)
COMMITS = "9f2c1ab Reserve stock before payment\n41d07e3 Add gift cards\nc88a5f0 Round tax per line"
STEPS = [
    bash("First, the state of the pods.", "kubectl get pods", pods(restarts=3)),
    bash("Only checkout restarts.", "kubectl logs checkout-0", service_log(2, 28, TIMEOUT)),
    bash("Is it the same elsewhere?", "kubectl logs checkout-1", service_log(3, 26, TIMEOUT)),
    bash("Now a healthy service, to compare.", "kubectl logs cart-0", service_log(3, 29)),
    read("The pool runs dry. How large is it?", "config/pool.json", POOL),
    bash("Twenty was enough until today.", "git log --oneline -3", COMMITS),
    read("9f2c1ab went out at 13:55.", "checkout/orders.py", orders_module(is_fixed=False)),
    bash(
        "The cause: reserve() never returns its connection.",
        "pytest -v",
        pytest_output(passes=False),
    ),
    bash("A test shows it. Is stock affected?", "kubectl logs stock-0", service_log(9, 29)),
    ("It is not. I will use a with block.", "Edit", FIX, "Edited checkout/orders.py"),
    read("Checking the edit.", "checkout/orders.py", orders_module(is_fixed=True)),
    bash("Running the tests again.", "pytest -v", pytest_output(passes=True)),
    bash("All pass, so I will roll it out.", "./deploy checkout", "checkout: 4 of 4 pods updated"),
    bash("Watching the new pods.", "kubectl get pods", pods(restarts=0)),
    bash("No restarts. Now the logs.", "kubectl logs checkout-0", service_log(31, 29)),
    bash("And a second pod.", "kubectl logs checkout-1", service_log(32, 29)),
]


def record(trace: Path) -> None:
    history = [{"role": "user", "content": REQUEST}]
    fit_messages(history, BUDGET, system=SYSTEM, tools=TOOLS, tokenizer="o200k_base", trace=trace)
    for number, (words, name, arguments, output) in enumerate(STEPS):
        call = {"type": "tool_use", "id": f"call_{number}", "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        history.append({"role": "assistant", "content": [{"type": "text", "text": words}, call]})
        history.append({"role": "user", "content": [result]})
        fit_messages(
            history, BUDGET, system=SYSTEM, tools=TOOLS, tokenizer="o200k_base", trace=trace
        )


if __name__ == "__main__":
    TRACE.unlink(missing_ok=True)
    record(TRACE)

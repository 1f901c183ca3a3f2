import json

import pytest

from ctxdu import SkillContextManager, SummaryVerbosity
from ctxdu.pruning.memory import result_items
from ctxdu.pruning.results import step_result
from support import prose

CAUSES = [
    "Root cause: deploy 4812 set the pool size to 5.",
    "The 502s happen because deploy 4812 shrank the pool.",
    "Looked at the history. Deploy 4812 lowered the pool from 50 to 5. Nothing else is new.",
    "It turns out that deploy 4812 shrank the pool.",
    {"checked": ["dns", "tls", "disk"], "finding": "deploy 4812 shrank the pool"},
    {"log": prose(30), "root_cause": "deploy 4812"},
    prose(30) + " The culprit is deploy 4812. " + prose(30),
]
SERVICES = ["cart", "search", "billing", "mail", "auth", "stock", "ledger", "gateway"]
TESTS = [f"tests/test_pay.py::test_{n} PASSED" for n in range(300)]
FAILURE = "tests/test_pay.py::test_refund FAILED"
LOG = "\n".join([*TESTS[:170], FAILURE, *TESTS[170:]])


def incident_step(number):
    service = SERVICES[number % len(SERVICES)]
    kinds = [
        ("metrics", {"service": service, "p99_ms": [200 + number + n for n in range(40)]}),
        ("logs", "\n".join(f"10:{n:02}:00 INFO {service} served {n * number}" for n in range(40))),
        ("notes", f"Looked over the {service} dashboards. {prose(6, service)}"),
        ("tests", "\n".join(TESTS[:number])),
        ("probe", f"Connection to {service} timed out after {number} s"),
    ]
    skill, result = kinds[number % len(kinds)]
    if skill == "probe":
        return {"skill_id": skill, "success": False, "error": result}
    return {"skill_id": skill, "success": True, "result": result}


def memory_text(memory, budget=800):
    manager = SkillContextManager(working_memory_budget=budget)
    return manager.prepare_orchestrator_context({}, {}, memory)


@pytest.mark.parametrize("cause", CAUSES, ids=range(len(CAUSES)))
@pytest.mark.parametrize("form", ["map", "entry", "failed"])
def test_the_root_cause_of_an_incident_survives_forty_steps(cause, form):
    steps = [incident_step(number) for number in range(40)]
    steps[2] = {"skill_id": "history", "success": True, "result": cause}
    if form == "failed":
        steps[2] |= {"success": False, "error": "exit status 1"}
    if form != "map":
        steps = list(map(SkillContextManager().build_working_memory_entry, steps))
    for length in (7, 20, 40):
        text = memory_text({f"step-{n}": step for n, step in enumerate(steps[:length])})
        assert "4812" in text
        assert f"step-{length - 1}" in text


@pytest.mark.parametrize("level", SummaryVerbosity)
@pytest.mark.parametrize("result", [LOG, {"stdout": LOG}], ids=["text", "json"])
def test_one_failure_survives_every_verbosity(level, result):
    step = {"skill_id": "pytest", "success": True, "result": result}
    entry = SkillContextManager().build_working_memory_entry(step, level)
    assert FAILURE in entry
    assert FAILURE in memory_text({"tests": entry, "next": prose(200)}, 250)


@pytest.mark.parametrize("budget", [40, 60, 100, 300])
def test_a_failed_step_still_says_so_and_its_json_is_valid(budget):
    step = {"skill_id": "load", "success": False, "error": {"rows": [prose(2)] * 90}}
    entry = SkillContextManager().build_working_memory_entry(step)
    head, _, body = memory_text({"one": entry}, budget).split("\n", 1)[1].partition("\n")
    assert head.startswith("- one: load: failed")
    assert not body or isinstance(json.loads(body), dict)


def test_what_was_run_again_goes_first_and_its_stub_names_its_files():
    def shell(command, output):
        return {"skill_id": "sh", "result": output, "metadata": {"command": command}}

    memory = [
        shell("ls", prose(9)),
        shell("git diff", "See src/pay.py. " + prose(30)),
        shell("git diff", "Clean."),
    ]

    older, repeated, _ = (
        item.ladder_at(None, lambda text: len(text) // 4)
        for item in result_items(list(map(step_result, memory)))
    )
    first = min(repeated.steps, key=lambda step: step.rank)
    assert first.rank < min(step.rank for step in older.steps)
    assert first.reason == "same command run again later"
    assert first.shortest == "- sh: [cut: 1 line. It named: src/pay.py]"


def test_dropped_results_are_counted_and_their_files_named():
    memory = {f"step-{n}": f"Opened src/{SERVICES[n % 8]}{n}.py. {prose(9)}" for n in range(60)}
    assert " omitted. They named: src/" in memory_text(memory).split("\n")[1]


@pytest.mark.parametrize("lead_in", ["Avoid these:", "## Do not", "Only after the backup:"])
@pytest.mark.parametrize("place", ["text", "plan", "working_memory"])
def test_a_list_keeps_its_lead_in(ctxdu, tmp_path, lead_in, place):
    items = "- Drop the orders table\n- Restart it, as it must be warm\n"
    (tmp_path / "notes.md").write_text(f"{prose(5)}\n\n{prose(5)}\n\n{lead_in}\n{items}")
    (tmp_path / "ctxdu.yaml").write_text(f"{place}: notes.md\n")
    source = "notes.md" if place == "text" else "ctxdu.yaml"
    texts = [ctxdu("bundle", source, "--budget", str(budget)).out for budget in range(10, 170, 8)]
    texts.append(ctxdu("bundle", source, "--verbosity", "minimal").out)
    with_items = [text for text in texts if "- Drop" in text or "- Restart" in text]
    assert with_items
    assert [text for text in with_items if lead_in not in text] == []


@pytest.mark.parametrize("source", ["run.log", "ctxdu.yaml"])
@pytest.mark.parametrize("option", [("--budget", "60"), ("--verbosity", "minimal")])
def test_a_plain_log_keeps_its_failure(ctxdu, tmp_path, source, option):
    (tmp_path / "run.log").write_text(LOG)
    (tmp_path / "ctxdu.yaml").write_text("working_memory: run.log\n")
    assert FAILURE in ctxdu("bundle", source, *option).out


@pytest.mark.parametrize(
    "said",
    [
        "User: keep the EU region up.",
        "We decided to keep the EU region up.",
        "The EU region must stay up.",
    ],
)
def test_an_instruction_outlasts_forty_steps(said):
    memory = {"first": said} | {f"step-{n}": incident_step(n) for n in range(40)}
    assert said in memory_text(memory, 300)


def test_an_unresolved_error_outlasts_a_newer_manual_that_says_must():
    manual = f"{prose(20)} A supplier must keep records. {prose(20)}"
    text = memory_text({"tests": LOG, "manual": manual, "last": "Done."}, 70)
    assert FAILURE in text

"""What the first release (commit 89262ac) stored still opens whole.

That release wrote the two traces in `sources`, and pinned every item of every source.
`written.json` holds its pin files, the labels that it showed and the text that it prepared.
"""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from ctxdu.inspection import Inspection, Source
from ctxdu.io.state import Store, state_folder
from ctxdu.model.options import Options
from support import DEMO, ROOT, items_of, prose, write
from support.pilot import in_event_loop, opened

FIXTURES = ROOT / "tests/fixtures/first-release"
WRITTEN = json.loads((FIXTURES / "written.json").read_bytes())
# That release printed a task's criteria a second time in its spec. The first copy is never cut.
NO_LONGER_REPEATED = {
    "spec/Requirement-1-Acceptance-Criteria": "criteria/1.1-1.-The-export-SHALL-hold-a-header."
}


@pytest.fixture(autouse=True)
def sources():
    shutil.copytree(FIXTURES / "sources", ".", dirs_exist_ok=True)
    for folder in ("project", "work"):
        Path(folder, ".git").mkdir()


@pytest.mark.parametrize("name", WRITTEN)
def test_its_pins_find_their_items(ctxdu, name):
    stored = WRITTEN[name]["stored"]
    _, mark, task = stored["source"].partition("#")
    source = f"{Path(name).resolve()}{mark}{task}"
    file_name = f"{sha256(source.encode()).hexdigest()[:24]}.json"
    write(state_folder() / "sources" / file_name, stored | {"source": source})

    inspection = Inspection(Source(name), Options(task=task or None))
    inspection, problem = inspection.with_stored_pins(inspection.load())
    assert (inspection.choices.pins, problem) == (set(stored["pins"]), "")
    report = ctxdu("report", name, "--json", *(["--task", task] if task else [])).json
    labels = {item["id"]: item["label"] for item in items_of(report)}
    for id in stored["pins"]:
        assert labels[NO_LONGER_REPEATED.get(id, id)]
        assert id in NO_LONGER_REPEATED or labels[id] == WRITTEN[name]["labels"][id]


@pytest.mark.parametrize("name", ["orchestrator-trace.json", "subagent-trace.json"])
def test_its_traces_give_the_text_that_it_prepared(ctxdu, name):
    outcome = ctxdu("bundle", name)
    assert (outcome.out.rstrip(), outcome.err) == (WRITTEN[name]["text"].rstrip(), "")


def test_its_id_of_a_criterion_in_bold_type_still_works(ctxdu):
    id = "criteria/AC-3-:-A-request-over-the-limit-gets-status-429"
    report = ctxdu("report", DEMO / "work-folder", "--task", "TASK-003", "--json").json
    assert id in [item["id"] for item in items_of(report)]


@pytest.mark.parametrize("is_stored", [True, False])
def test_its_pin_on_an_item_that_is_now_masked_still_holds(ctxdu, is_stored):
    steps = {"Set DB_PASSWORD=hunter2x9q in env": prose(4), "Later": prose(4), "Last": "done"}
    path = write("masked.json", {"working_memory": steps})
    old_id = "working_memory/Set-DB_PASSWORD-hunter2x9q-in-env"
    if is_stored:
        Store(path).change_pins(frozenset([old_id]), frozenset())
    flags = [] if is_stored else ["--pin", old_id]
    text = ctxdu("bundle", path, "--budget", 80, *flags).out
    assert prose(4) in text.partition("in env")[2].partition("Later")[0]
    assert "hunter2" not in text


@in_event_loop
async def test_such_a_pin_can_be_taken_off_and_its_secret_leaves_the_store():
    path = write("masked.json", {"plan": ["Set DB_PASSWORD=hunter2x9q in env"]})
    Store(path).change_pins(frozenset(["plan/Set-DB_PASSWORD-hunter2x9q-in-env"]), frozenset())
    async with opened(path) as user:
        assert Store(path).read().pins == {"plan/Set-DB_PASSWORD-redacted-in-env"}
        await user.press("enter", "space")
    assert Store(path).read().pins == set()


def test_a_pin_on_an_item_that_is_gone_does_not_move_to_one_that_is_all_mask(ctxdu):
    path = write("masked.json", {"plan": ["ghp_" + "a1" * 18, "Ship it"]})
    outcome = ctxdu("report", path, "--pin", "plan/A-step-that-was-deleted")
    assert (outcome.status, "no item" in outcome.err) == (2, True)

"""What the second release (commit 93eb786) stored still opens whole.

That release wrote the traces and the MCP tool list in `sources`, and pinned every item of those
sources and of the first release's. `pinned.json` holds its pin files with the labels that it
showed, and `sent.json` what each traced call returned.
"""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from ctxdu.inspection import Inspection, Source
from ctxdu.io.state import state_folder
from ctxdu.model.options import Options
from support import ROOT, write

FIXTURES = ROOT / "tests/fixtures/second-release"
PINNED = {
    " ".join([case["source"], *case["options"].values()]): case
    for case in json.loads((FIXTURES / "pinned.json").read_bytes())
}
# The stored id does not say which of the passages with this heading it meant, so all are pinned.
NAMESAKES = {"export 2": {"spec/Interface-Mailer-design.md": "Interface"}}
RENAMED = {
    "export 2": {"spec/Interface": ("spec/Interface-CsvWriter-design.md", "Interface")},
    "plugin codex": {"skill_index/refund": ("skill_index/shop:refund", "shop:refund")},
    "codex-gpt-6.jsonl": {
        "system/fixed": ("system/fixed", "Framing of the prompt (not logged)"),
        "instructions/2": ("system/2", "System prompt"),
    },
}
SENT = json.loads((FIXTURES / "sent.json").read_bytes())
CALLS = [(name, number) for name, calls in SENT.items() for number in range(1, len(calls) + 1)]


@pytest.fixture(autouse=True)
def sources():
    for release in ("first-release", "second-release"):
        shutil.copytree(FIXTURES.parent / release / "sources", ".", dirs_exist_ok=True)
    for folder in ("project", "shop", "plugin", "export"):
        Path(folder, ".git").mkdir()


def restore(stored):
    name, mark, task = stored["source"].partition("#")
    source = f"{Path(name).resolve()}{mark}{task}"
    file_name = f"{sha256(source.encode()).hexdigest()[:24]}.json"
    write(state_folder() / "sources" / file_name, stored | {"source": source})


@pytest.mark.parametrize("name", PINNED)
def test_its_pins_find_the_same_items(name):
    case = PINNED[name]
    restore(case["stored"])
    inspection = Inspection(Source(case["source"]), Options(**case["options"]))
    context = inspection.load(stored_pins=True)
    inspection, problem = inspection.with_stored_pins(context)
    pinned = [item for item in context.items() if item.id in inspection.choices.pins]
    assert problem == ""
    renamed = RENAMED.get(name, {})
    expected = dict(renamed.get(id, (id, label)) for id, label in case["labels"].items())
    assert {item.id: item.label for item in pinned} == expected | NAMESAKES.get(name, {})


def test_a_pinned_passage_that_is_no_longer_chosen_is_in_the_bundle_but_not_the_check(ctxdu):
    def checked():
        return ctxdu("check", "export", "--task", 2, "--json").out

    assert "one paid basket" not in ctxdu("bundle", "export", "--task", 2).out
    flagged = ctxdu("bundle", "export", "--task", 2, "--pin", "spec/Glossary")
    restore(PINNED["export 2"]["stored"])
    assert "one paid basket" in flagged.out
    assert "one paid basket" in ctxdu("bundle", "export", "--task", 2).out
    assert ("spec/Overview" in checked(), "spec/Glossary" in checked()) == (True, False)


def test_a_pin_brings_in_the_text_of_a_task_that_is_not_related(ctxdu):
    tasks = Path("export/tasks.md")
    write(tasks, tasks.read_text() + "- [ ] 3. Mail it\n  - Attach the file\n")
    arguments = ["bundle", "export", "--task", 2]
    assert "Attach the file" not in ctxdu(*arguments).out
    assert "Attach the file" in ctxdu(*arguments, "--pin", "spec/Task-3:-Mail-it").out


def test_its_window_size_is_used(ctxdu):
    def window():
        return Inspection(Source("claude.jsonl")).load().facts.transcript.window

    assert window() != 1_000_000
    restore(PINNED["claude.jsonl"]["stored"])
    assert window() == 1_000_000


@pytest.mark.parametrize(("name", "number"), CALLS)
def test_its_traces_give_what_each_call_sent(ctxdu, name, number):
    sent = SENT[name][number - 1]
    outcome = ctxdu("bundle", name, "--at", number)
    given = outcome.out if isinstance(sent, str) else outcome.json["messages"]
    assert (given, outcome.status) == (sent, 0)


def test_a_call_that_is_worded_otherwise_today_can_still_be_cut_anew(ctxdu):
    outcome = ctxdu("bundle", "prepared-trace.jsonl", "--at", 1, "--drop", "skill_index/mail")
    assert ("Writes CSV" in outcome.out, "Sends mail" in outcome.out) == (True, False)
    assert "another version of ctxdu" in outcome.err


@pytest.mark.parametrize("client", ["claude-code", "opencode", "gemini"])
def test_its_list_of_mcp_tools_is_counted_and_up_to_date(ctxdu, client):
    outcome = ctxdu("report", "shop", "--client", client, "--json")
    assert "tools/orders/cancel_order" in outcome.out
    assert (outcome.json["warnings"], outcome.err) == ([], "")

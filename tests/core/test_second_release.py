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
RENAMED = {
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


@pytest.mark.parametrize("name", [name for name in PINNED if name != "export 2"])
def test_its_pins_find_the_same_items(name):
    case = PINNED[name]
    restore(case["stored"])
    inspection = Inspection(Source(case["source"]), Options(**case["options"]))
    context = inspection.load()
    inspection, problem = inspection.with_stored_pins(context)
    pinned = [item for item in context.items() if item.id in inspection.choices.pins]
    assert problem == ""
    renamed = RENAMED.get(name, {})
    expected = dict(renamed.get(id, (id, label)) for id, label in case["labels"].items())
    assert {item.id: item.label for item in pinned} == expected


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

"""Commands, handoffs and receipts from real transcripts, checked against the raw records."""

import json
import re
from pathlib import Path

import pytest

from ctxdu.compaction.command import write_command
from ctxdu.compaction.gate import Wishes, gate_for
from ctxdu.fit import fit
from ctxdu.inspection import Inspection
from ctxdu.model.options import Options
from ctxdu.sources import Source
from support import needs_corpus, recount, write
from support.backtest import TRANSCRIPTS, truth

pytestmark = needs_corpus
OPTIONS = Options(history=True, rough=True, redact=False)
CUTS = 8
NOT_OF_THE_PROJECT = re.compile(r"^/tmp/|[/\\]Temp[/\\]|\.claude[/\\](?!worktrees)")


def squeezed(text):
    return re.sub(r"\W", "", text)


def maps_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from maps_in(child)


def raw_state(records):
    """The step in progress, the file last edited and the last request, by a plain scan."""
    maps = [
        m
        for r in records
        if not r.get("isSidechain") and r.get("type") != "progress"
        for m in maps_in(r)
    ]
    failed = {m.get("tool_use_id") for m in maps if m.get("is_error")}
    failed |= {m.get("call_id") for m in maps if "verification failed" in str(m.get("output"))[:99]}
    step = edited = request = reviewing = None
    root = records[0].get("uuid", "none")
    for found in maps:
        if found.get("type") == "session_meta" or found.get("parentUuid") == root:
            # Another session begins, or this one was rewound to its first record.
            step = edited = request = None
        name, given = found.get("name", found.get("tool")), found.get("input", found.get("args"))
        if "state" in found and name:
            given = found["state"].get("input") if found["state"].get("status") != "error" else None
        if found.get("subtype") == "compact_boundary" or found.get("type") in (
            "compacted",
            "compaction",
        ):
            edited = None
        elif found.get("type") == "user" and isinstance(
            text := found.get("message", {}).get("content"), str
        ):
            is_typed = not (
                text.startswith("<") or found.get("isMeta") or found.get("isCompactSummary")
            )
            request = text if is_typed else request
        elif "newly spawned agent" in str(found.get("output"))[:99]:
            step = edited = None  # What came before is the parent's work.
        elif found.get("type") == "queued_command" and found.get("commandMode") == "prompt":
            request = found["prompt"] if isinstance(found["prompt"], str) else None
        elif found.get("type") == "user_message" and not reviewing:
            request = found["message"].rpartition("## My request for Codex:")[2]
            step = None  # Whether a list outlives a request depends on what is asked.
        elif found.get("type") in ("entered_review_mode", "exited_review_mode"):
            reviewing = found["type"].startswith("entered")

        elif name == "update_plan" or (given and name in ("TodoWrite", "todowrite", "write_todos")):
            steps = (
                json.loads(found["arguments"])["plan"] if name == "update_plan" else given["todos"]
            )
            active = [s for s in steps if s["status"] == "in_progress"]
            step = active and (
                active[0].get("content") or active[0].get("step") or active[0]["description"]
            )
        elif given and not {found.get("id"), found.get("call_id")} & (failed - {None}):
            if name in ("Edit", "MultiEdit", "Write", "edit", "write"):
                path = given.get("file_path") or given["filePath"]
                edited = edited if NOT_OF_THE_PROJECT.search(path) else path
            elif name == "apply_patch":
                patch = given["patchText"] if isinstance(given, dict) else given
                edited = re.findall(r"\*\*\* (?:\w+ File|Move to): (.+)", patch)[-1]
    return step, edited, request


def cuts_of(path):
    if path.suffix == ".json":
        whole = json.loads(path.read_text())
        records = whole["messages"]
    else:
        whole, records = None, []
        for line in path.read_text().split("\n"):
            try:
                records.append(json.loads(line))
            except ValueError:
                continue
    for end in sorted({max(6, len(records) * n // CUTS) for n in range(1, CUTS + 1)}):
        part = records[:end]
        text = json.dumps(whole | {"messages": part}) if whole else "\n".join(map(json.dumps, part))
        yield part, write(path.name, text)


@pytest.mark.parametrize("row", truth(), ids=lambda row: row["file"])
def test_every_cut_gives_a_good_command_and_handoff(row):
    for records, path in cuts_of(TRANSCRIPTS / row["file"]):
        result = fit(Source(str(path)).load(OPTIONS))
        gate = gate_for(result, Wishes(redact=False))
        line, handoff = (
            write_command(gate.preserve, gate.discard).line,
            Inspection(Source(""), OPTIONS).bundle(result).text,
        )
        step, edited, request = raw_state(records)
        assert len(line) <= 800 and len(line.splitlines()) == 1
        assert not step or squeezed(step) in squeezed(line)
        assert not edited or Path(edited.replace("\\", "/")).name in line
        assert recount(handoff) <= 8000
        assert not request or squeezed(request)[-60:] in squeezed(handoff)


@pytest.mark.parametrize(
    "row", [r for r in truth() if int(r["compactions"])], ids=lambda r: r["file"]
)
def test_the_receipt_on_real_compactions(ctxdu, row):
    path = TRANSCRIPTS / row["file"]
    receipt = ctxdu("report", path, "--receipt", "--json").json["receipt"]
    assert receipt["checkable"] != row["file"].startswith("codex")
    summary = Source(str(path)).load(OPTIONS).facts.work.compacted.surviving
    for check in receipt["checks"]:
        if check["kind"] == "file" and receipt["checkable"]:
            assert check["mentioned"] == (re.split(r"[/\\]", check["name"])[-1] in summary)

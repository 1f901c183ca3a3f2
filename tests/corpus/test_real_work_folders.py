import json

import pytest

from ctxdu.fit import fit
from ctxdu.model.options import Options
from ctxdu.sources import load
from ctxdu.sources.task.locate import work_folders
from support import CORPUS, needs_corpus, recount

pytestmark = needs_corpus
FOLDERS = CORPUS / "work-folders"
OPENCODE = FOLDERS / "opencode" / "opencode-workflow"


def expected():
    data = json.loads((FOLDERS / "EXPECT.json").read_text()) if FOLDERS.is_dir() else []
    return data if isinstance(data, list) else next(v for v in data.values() if isinstance(v, list))


@pytest.mark.parametrize("case", expected(), ids=lambda case: case["task_id"])
@pytest.mark.parametrize("flags", [(), ("--budget", 2000)])
def test_expected_bundles(ctxdu, case, flags):
    outcome = ctxdu("bundle", FOLDERS / case["folder"], "--task", case["task_id"], *flags)
    assert outcome.status == 0
    required = [
        case["task_title"],
        *case["must_contain"],
        *(f"### {name}" for name in case["files_named"]),
    ]
    assert [text for text in required if text not in outcome.out] == []
    assert [text for text in case["must_not_contain"] if text in outcome.out] == []


# These cases are model-labelled. They name the real files' ids and headings, not their text.
@pytest.mark.parametrize(
    ("folder", "task", "present", "absent"),
    [
        (
            OPENCODE, "t-00aa",
            ["AC-2:", "AC-4:", "AC-5:", "**tk CLI Path Contract**", "### Error Handling", "### agent/orchestrator.md", "FEAT-002-docs"],
            ["AC-1:", "AC-3:", "State Transitions (spec.md", "Signal Reference", "YYYY", "relevance"],
        ),
        (OPENCODE, "f6ed", ["No section matches: Template Updates", "folder, holding"], ["AC-5:"]),
        (OPENCODE, "BUG-001", ["chosen by relevance"], ["AC-1:", "(This Task)"]),
        (OPENCODE, "TASK-001", ["2026-01-07 17:48 - TASK-001", "No section matches: 5.3"], ["2026-01-04", "example.ts"]),
        (OPENCODE, "TASK-002", ["- TASK-001: completed\n"], ["Completed Tasks"]),
        (OPENCODE, "ow-d6a4", ["outside the project", "chosen by relevance"], ["\\n"]),
        (FOLDERS / "tk/tunacode", "dc79", ["### src/tunacode/prompts/system_prompt.md"], ["## Current Progress"]),
        (FOLDERS / "tk/ticket-cli", "tc-dd9d", ["# Context Bundle: tc-dd9d"], ["relevance", "no spec"]),
    ],
)  # fmt: skip
def test_ticket_bundles(ctxdu, folder, task, present, absent):
    text = ctxdu("bundle", folder, "--task", task).out
    assert [words for words in present if words not in text] == []
    assert [words for words in absent if words in text] == []


@pytest.mark.parametrize("root", sorted(FOLDERS.glob("*/*/")), ids=lambda path: path.name)
def test_every_task_gives_a_bundle_within_budget(root):
    folders = work_folders(root)
    assert folders
    for work in folders:
        for options in [
            *(Options(task=task.id) for task in work.tasks),
            Options(role="orchestrator"),
        ]:
            result = fit(load(work.path, options))
            assert recount(result.text) == result.fitted <= result.budget
            assert f"Token Estimate: {result.fitted}" in result.text

from pathlib import Path

import pytest

from ctxdu.sources.task.locate import work_folders
from support import prose, write

CHANGE = "app/openspec/changes/add-export"
DELTA = """## ADDED Requirements
### Requirement: Invoice Download
The system SHALL offer invoices as spreadsheets.

#### Scenario: Empty month
- **WHEN** a month has no invoices
- **THEN** the spreadsheet has only a header

## REMOVED Requirements
### Requirement: Fax Delivery
**Reason**: Nobody owns a fax machine.
"""


@pytest.fixture
def change():
    write(f"{CHANGE}/proposal.md", "## Why\nAccountants ask.\n\n## What Changes\n- A button\n")
    write(f"{CHANGE}/design.md", "## Spreadsheet writer\nStream each spreadsheet of invoices.\n")
    write(f"{CHANGE}/specs/billing/spec.md", DELTA)
    write(
        f"{CHANGE}/tasks.md",
        "## 1. Work\n- [ ] 1.1 Write invoices to a spreadsheet in `src/out.py`\n"
        "- [ ] 1.2 Take out Fax Delivery\n",
    )
    write("app/src/out.py", "LIMIT = 5\n")
    write("app/openspec/changes/archive/2025-01-01-old/tasks.md", "- [x] 1.1 Old work\n")


@pytest.mark.parametrize("folder", ["app", "app/openspec", "app/openspec/changes", CHANGE])
def test_an_openspec_task_gets_the_requirement_most_like_it(ctxdu, change, folder):
    text = ctxdu("bundle", folder, "--task", "1.1").out
    delta = "openspec/changes/add-export/specs/billing/spec.md"
    assert f"Invoice Download (ADDED, {delta}, chosen by relevance)" in text
    assert text.count("the spreadsheet has only a header") == 1
    assert "Accountants ask." in text and "LIMIT = 5" in text
    assert "fax machine" not in text and f"1 requirement, in {delta}" in text


def test_an_openspec_task_gets_the_requirement_that_it_names(ctxdu, change):
    text = ctxdu("bundle", "app", "--task", "1.2").out
    assert "Fax Delivery (REMOVED" in text and "named by the task" in text
    assert "Empty month" not in text


def test_a_long_requirement_leaves_the_bundle_within_its_budget(ctxdu, change):
    scenarios = "".join(f"#### Scenario: Case {n}\n{prose(20)}\n" for n in range(80))
    write(f"{CHANGE}/specs/billing/spec.md", DELTA.replace("## REMOVED", f"{scenarios}## REMOVED"))
    outcome = ctxdu("bundle", "app", "--task", "1.1")
    assert outcome.status == 0
    assert "Empty month" in outcome.out and "80 other scenarios" in outcome.out


def test_an_archived_change_is_read_when_named(ctxdu, change):
    archived = "app/openspec/changes/archive/2025-01-01-old"
    assert "Old work" in ctxdu("bundle", archived, "--task", "1.1").out


@pytest.mark.parametrize("document", ["requirements.md", "spec.md", "proposal.md"])
@pytest.mark.parametrize(
    ("listing", "ids"),
    [
        ("1. [ ] A\n2) [x] 404 page\n", "1 2"),
        ("1. [ ] A\n1. [ ] B\n## More\n1. [ ] C\n", "1 2 3"),
        ("1. [ ] A\n   1. [ ] B\n   2. [ ] C\n2. [ ] D\n", "1 1.1 1.2 2"),
        ("## 1. X\n1. [ ] A\n## 2. Y\n1. [ ] B\n", "1.1 2.1"),
        ("## 1. X\n1. [ ] A\n## 2. Y\n2. [ ] B\n", "1.1 2"),
        ("1.1 [ ] A\n1.2. [ ] B\n", "1.1 1.2"),
        ("- [ ] 1-1 A\n- [ ] 1-2. B\n", "1-1 1-2"),
        ("1. [ ] T001 A\n2. [ ] T002 B\n", "T001 T002"),
        ("- [ ] 1 A\n  1. [ ] A step\n```\n2. [ ] A sample\n```\n", "1"),
    ],
)
def test_tasks_are_found_however_they_are_numbered(document, listing, ids):
    write(f"work/{document}", "# Spec\n")
    write("work/tasks.md", listing)
    (folder,) = work_folders(Path("work"))
    assert [task.id for task in folder.counted_tasks] == ids.split()
    assert folder.layout == "spec-kit" or [path.name for path in folder.specs] == [document]


def test_an_id_with_a_dash_is_no_range():
    write("work/tasks.md", "- [ ] 1 A\n- [ ] 1-1 B\n- [ ] 1-2 C\n- [ ] 2 D\n  - _Depends: 1-2_\n")
    (folder,) = work_folders(Path("work"))
    assert folder.by_id["2"].depends_on == ("1-2",)
    assert folder.by_id["1-2"].parent == "1"


@pytest.mark.parametrize("id", ["1.1", "T001"])
def test_a_list_is_parsed_again_only_when_it_changed(id):
    write("work/tasks.md", f"- [ ] {id} A\n")
    assert work_folders(Path("work"))[0].tasks is work_folders(Path("work"))[0].tasks
    write("work/tasks.md", f"- [x] {id} A\n")
    assert work_folders(Path("work"))[0].is_complete


def test_only_a_ticket_that_changed_is_parsed_again():
    for name in "ab":
        write(f"work/.tickets/{name}.md", "---\nstatus: open\n---\n# Old\n")
    before = work_folders(Path("work"))[0].tasks
    write("work/.tickets/b.md", "---\nstatus: open\n---\n# New\n")
    after = work_folders(Path("work"))[0].tasks
    assert after[0] is before[0]
    assert (after[1].id, after[1].title) == ("b", "New")

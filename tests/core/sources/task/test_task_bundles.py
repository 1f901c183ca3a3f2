import re
import shutil
from pathlib import Path

import pytest

from ctxdu.sources.task.paths import paths_in
from support import DEMO, assert_adds_up, items_of, prose, recount, write

FEATURE = Path("app/.opencode/features/FEAT-007-rate-limits")
TASK = ("app", "--task", "TASK-003")


@pytest.fixture(autouse=True)
def app(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    shutil.copytree(DEMO / "work-folder", "app")
    Path("app/.work/config.yaml").unlink()


def section(bundle, title):
    return bundle.split(f"\n## {title}\n")[1].split("\n## ")[0].strip()


def ticket(*files, body=""):
    write(
        "app/.tickets/t-1.md",
        f"---\nid: t-1\nstatus: open\nfiles-touched: {list(files)}\n---\n# T\n{body}",
    )
    return "app", "--task", "t-1"


def test_a_bundle_holds_this_tasks_context_and_nothing_else(ctxdu):
    outcome = ctxdu("bundle", *TASK)
    text = outcome.out
    assert text.startswith(
        "# Context Bundle: TASK-003\n\nGenerated: 1970-01-02T00:00:00Z\n"
        f"Target Agent: @implementer\nToken Estimate: {recount(text)}\n"
    )
    assert re.findall("^## (.*)", text, re.M) == [
        "Task Details",
        "Acceptance Criteria (This Task)",
        "Relevant Specification",
        "Current Progress",
        "Memory Context",
        "Blocking Dependencies Status",
        "Code Context",
    ]
    criteria = section(text, "Acceptance Criteria (This Task)")
    assert re.findall(r"\[.\] \*\*AC-\d", criteria) == ["[x] **AC-3", "[ ] **AC-4"]
    assert "(2 criteria of other tasks already met)" in criteria
    assert "Plans (spec.md:25, cross-referred to)" in text and "never by key" not in text
    assert "- 2026-03-12 09:10 - TASK-001 - Iteration 1: Added the bucket" in text
    assert "No deferred items." in text and "Completed Tasks" not in text
    assert (
        section(text, "Blocking Dependencies Status")
        == "- TASK-001: completed\n- TASK-002: completed"
    )
    assert "### tests/test_middleware.py (named by the task)\n(does not exist yet)" in text
    assert "def limit_for(plan: str) -> int: ..." in text and "PER_MINUTE" not in text
    assert "Task: TASK-003\nOutput: standard output\n" in outcome.err


def test_pruning_goes_in_order_and_no_further_than_needed(ctxdu):
    signs = [
        "Added the bucket",
        "the header is still missing",
        "RateLimit-Remaining",
        "nine times the memory",
        "def limit_for",
        "nightly import",
        "rounds 0.4 seconds",
        "str(int(wait))",
        "must take one token",
    ]
    whole = ctxdu("report", *TASK, "--json").json["used"]
    for budget in range(whole, 100, -45):
        outcome = ctxdu("bundle", *TASK, "--budget", budget)
        present = [sign in outcome.out for sign in signs]
        assert present == sorted(present)
        assert all(
            kept in outcome.out for kept in ("**AC-3**", "TASK-002: completed", "def sweep(self")
        )
        assert f"Token Estimate: {recount(outcome.out)}" in outcome.out
        assert outcome.status == (recount(outcome.out) > budget) == ("tokens over" in outcome.err)
        assert recount(outcome.out) > budget - 110
    assert not any(present)
    assert_adds_up(ctxdu("report", *TASK, "--json", "--budget", 700).json)


def test_roles(ctxdu):
    text = ctxdu("bundle", *TASK, "--role", "@alignment-checker").out
    assert text.startswith("# Verification Context: @alignment-checker\n")
    assert "- [ ] **AC-4**" in section(text, "Acceptance Criteria Checklist")
    text = ctxdu("bundle", "app", "--role", "orchestrator").out
    assert text.startswith("# Orchestrator Context\n")
    assert "Ready Tasks: 1" in section(text, "Current State")
    assert "2 of 5 tasks\n- In Progress: TASK-003\n- Blockers: 1\n  - TASK-004 waits" in text
    assert "Start TASK-005" in section(text, "Next Actions")
    budgets = [
        ctxdu("report", *TASK, "--json", "--role", r).json["budget"]
        for r in ("implementer", "verifier", "orchestrator")
    ]
    assert budgets == [8000, 5000, 2000]


def test_settings_come_from_the_project_then_a_request_then_flags(ctxdu):
    write(
        "app/.work/config.yaml",
        "ci: {}\ncontext: {max_tokens_per_task: 3k, progress_history: 0, prune_completed_tasks: no}",
    )
    text = ctxdu("bundle", *TASK).out
    assert "completed (Add a token bucket)" in text and "Added the bucket" not in text
    assert ctxdu("report", *TASK, "--json").json["budget"] == 3000
    request = write(
        "r.yaml",
        f"task_id: TASK-003\nwork_folder: {FEATURE}\ntarget_agent: '@implementer'\nconfig: {{progress_history: 4}}",
    )
    assert "Added the bucket" in ctxdu("bundle", request).out
    assert ctxdu("bundle", request, "--progress-history", 0).out == text


def test_save_writes_into_the_work_folder(ctxdu):
    outcome = ctxdu("bundle", *TASK, "--save")
    assert (outcome.out, "task-003-context.md" in outcome.err) == ("", True)
    assert (FEATURE / "context/task-003-context.md").read_text() == ctxdu("bundle", *TASK).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("app --task TASK-033", "task TASK-033: no such task; did you mean 'TASK-003'"),
        ("app --task TASK-00", "ambiguous; name its folder and whole id, as one of: app/"),
        (
            "app/limits --task x",
            "task x: not a work folder, or one with no task; looked for .tickets/",
        ),
        ("app --role verifier", "needs --task ID, such as TASK-005"),
        ("app --role poet", "unknown role 'poet'"),
    ],
)
def test_a_failure_says_how_to_recover(ctxdu, arguments, message):
    outcome = ctxdu("bundle", *arguments.split())
    assert (outcome.status, message in outcome.err) == (2, True)


def test_what_must_not_be_read_is_only_listed(ctxdu):
    write("private.txt", "PRIVATE")
    write("app/.env.local", "PRIVATE")
    write("app/a.png", b"\0\1PRIVATE")
    Path("app/link.py").symlink_to("../private.txt")
    Path("app/also.txt").symlink_to(".env.local")
    write("app/app/(auth)/[id]/page.md", "```\ninner fence\n```")
    write("app/broken.py", "def (((\n" + prose(900))
    names = (
        "../private.txt",
        "link.py",
        ".env.local",
        "also.txt",
        "a.png",
        "broken.py",
        "app/(auth)/[id]/page.md",
    )
    outcome = ctxdu("bundle", *ticket(*names), "--budget", 900)
    assert (outcome.status, "PRIVATE" in outcome.out, outcome.out.count("not read)")) == (
        0,
        False,
        5,
    )
    assert "````md\n```\ninner fence\n```\n````" in outcome.out


@pytest.mark.parametrize(
    "project",
    [
        {
            "src/p/m.py": "from p import used",
            "src/p/__init__.py": "from .d import used",
            "src/p/d.py": "def used(): BODY\ndef other(): 1",
        },
        {"m.py": "import d\nd.used()", "d.py": "def used(): BODY\ndef other(): 1"},
        {
            "s/m.ts": "import { used as u } from './i/index.js'",
            "s/i/index.ts": "export * from '../d'",
            "s/d.ts": "export const used = () => { BODY + 1 }\nexport function other() {}",
        },
        {
            "m.go": 'package m\nimport "x.io/p/d"\nvar a = d.Xused()',
            "go.mod": "module x.io/p",
            "d/d.go": "package d\nfunc Xused() { BODY(1) }\nfunc other() {}",
        },
        {
            "src/m.rs": "use crate::{d::{used}, e};",
            "src/d.rs": "pub fn used() { BODY(1) }\npub fn other() {}",
        },
        {
            "j/a/M.java": "package a;\nimport b.D;\nclass M {}",
            "j/b/D.java": "class D { void used() { BODY(); } }\nclass other {}",
        },
    ],
    ids=lambda project: next(iter(project)),
)
def test_only_the_signatures_of_what_is_imported_come_along(ctxdu, project):
    for name, text in project.items():
        write(f"app/{name}", text)
    imported = ctxdu("bundle", *ticket(next(iter(project)))).out.partition("signatures only)")[2]
    assert "used" in imported and "BODY" not in imported and "other" not in imported


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (
            "Edit app/(auth)/[id]/page.tsx, then (src/a.py:12).",
            ("app/(auth)/[id]/page.tsx", "src/a.py"),
        ),
        ("Match yaml-mode/json-mode in Node.js, e.g. `config.projects` at https://a.com/b.js", ()),
        ("Check `run.ts` in `lib/run.ts` and [the guide](docs/a.md)", ("lib/run.ts", "docs/a.md")),
    ],
)
def test_paths_in_prose(text, paths):
    assert paths_in(text) == paths


def test_kiro_references(ctxdu):
    criteria = {
        group: "".join(f"{n}. Criterion {group}-{n}.\n" for n in range(1, 14)) for group in (1, 2)
    }
    requirements = (
        f"### Requirement {g}\n\nStory {g}\n\n#### Acceptance Criteria\n\n{c}\n"
        for g, c in criteria.items()
    )
    write("k/.kiro/specs/a/requirements.md", "".join(requirements))
    references = ("1.13", "2", "context for 1.2-1.3", "1.13-2.1", "everything")
    tasks = (
        f"- [ ]* 1.{n} Task\n  - _Requirements: {r}_\n" for n, r in enumerate(references, start=1)
    )
    write("k/.kiro/specs/a/tasks.md", "".join(tasks))

    def cited(id):
        return sorted(set(re.findall(r"Criterion (\S+)\.", ctxdu("bundle", "k", "--task", id).out)))

    assert [cited(id) for id in ("1.1", "1.3", "1.4", "1.5")] == [
        ["1-13"],
        ["1-2", "1-3"],
        ["1-13", "2-1"],
        [],
    ]
    assert len(cited("1.2")) == 13
    spec = section(ctxdu("bundle", "k", "--task", "1.1").out, "Relevant Specification")
    assert "Story 1" in spec and "(12 other criteria" in spec and "Criterion" not in spec


def test_spec_kit_stories_dependencies_and_relevance(ctxdu):
    stories = (
        f"### User Story {n} — S (Priority: P{3 - n})\n\n1. **Given** story {n}\n\n" for n in (1, 2)
    )
    write(
        "s/specs/001-a/spec.md",
        "".join(stories) + "### Edge Cases\n\nCaching of thumbnails must expire.\n",
    )
    write(
        "s/specs/001-a/tasks.md",
        "- [P] means parallel\n## Phase 1: Setup\n- [X] T001 Expire cached thumbnails\n"
        "## Phase 2: User Story 2\n- [ ] T002 [P] [US2] Add src/a.py (depends on T001)\n",
    )
    text = ctxdu("bundle", "s", "--task", "t002").out
    assert "story 2" in text and "story 1" not in text and "- T001: completed" in text
    assert "## Current Progress" not in text
    assert (
        "Edge Cases (spec.md:9, chosen by relevance" in ctxdu("bundle", "s", "--task", "T001").out
    )


def test_the_older_tasks_file_and_owned_criteria(ctxdu):
    write(
        "o/tasks.md",
        "### TASK-001: First\n- **Status**: [ ] pending\n- **Complexity**: 3\n- **Files**:\n  - `a/b.ts` (create)\n- **Dependencies**: none\n",
    )
    write("o/acceptance.md", "- [ ] **AC-1**: Mine\n  - Owner: TASK-001\n- [ ] **AC-2**: Theirs\n")
    report = ctxdu("report", "o", "--task", "TASK-001", "--json").json
    assert [item["label"] for item in items_of(report, "code")] == ["a/b.ts"]
    text = ctxdu("bundle", "o", "--task", "TASK-001").out
    assert "Mine" in text and "Theirs" not in text and "**Complexity**: 3" in text


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("REQ-2.1", ["two-one"]),
        ("1.1 (within 2 seconds)", ["one-one"]),
        ("FR-RAG-2", ["named"]),
        ("NFR-1", ["under a named heading"]),
        ("3.1", ["numbered"]),
    ],
)
def test_other_ways_to_cite_a_requirement(ctxdu, reference, expected):
    write(
        "k/requirements.md",
        "### Requirement 1\n1. <one-one>\n### Requirement 2\n1. <two-one>\n2. <two-two>\n### 3. Export\n1. <numbered>\n"
        "## Others\n- **FR-RAG-2**: <named>\n### NFR-1: Speed\n1. <under a named heading>\n",
    )
    write(
        "k/tasks.md",
        f"- [ ] Task 1b: Mine\n  - _Requirements: {reference}_\n- [ ] No id\n  - _Requirements: 2.2_\n",
    )
    criteria = section(ctxdu("bundle", "k", "--task", "1b").out, "Acceptance Criteria (This Task)")
    assert re.findall("<(.*)>", criteria) == expected


@pytest.mark.parametrize(
    "line",
    [
        "- [ ] [T004] Do FR-001–FR-003 in {a,b}.py [US1]",
        "### T004: Do FR-001 to FR-003 in a.py, b.py",
    ],
)
def test_other_ways_to_write_a_spec_kit_task(ctxdu, line):
    requirements = "".join(f"- **FR-00{n}**: <{n}>\n" for n in range(1, 5))
    write("s/specs/a/spec.md", f"### User Story 1\n1. <story>\n### Requirements\n{requirements}")
    write("s/specs/a/tasks.md", f"## Phase 3: User Story 1\n{line}\n")
    write("s/src/deep/b.py", "x = 1")
    text = ctxdu("bundle", "s", "--task", "T004").out
    assert re.findall("<(.*)>", section(text, "Acceptance Criteria (This Task)")) == [
        "story",
        "1",
        "2",
        "3",
    ]
    assert "### a.py (named by the task)\n(does not exist yet)" in text
    assert "### src/deep/b.py (named by the task as b.py)\n```python" in text

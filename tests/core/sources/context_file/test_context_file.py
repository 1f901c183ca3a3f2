import pytest

from support import assert_adds_up, items_of, prose, write

PLAN = """# Plan

Why we do this.

- [x] 1. Finished
  - a finished detail
- [ ] 2. Next
  - an open detail

```
- [ ] only an example
```
"""


def test_skills_are_found_at_any_depth_and_broken_ones_are_still_listed(ctxdu):
    write("s/a/b/c/deep/SKILL.md", "---\nname: deep\ndescription: >\n  Two\n  lines.\n---\nBODY")
    write("s/colon/SKILL.md", "---\nname: colon\ndescription: Use when: asked\n---\n")
    write("s/bare/SKILL.md", "# Title\n\nFirst paragraph.\n\nSecond.")
    write("s/binary/SKILL.md", bytes(range(256)))
    outcome = ctxdu("bundle", write("c.yaml", "skill_index: s/"))
    assert outcome.out.split("\n")[1:-1] == [
        "- deep: Two lines.",
        "- bare: First paragraph.",
        "- binary",
        "- colon: Use when: asked",
    ]
    assert "s/colon/SKILL.md:3: invalid YAML" in outcome.err
    assert "binary file" in outcome.err


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("minimal", "- [ ] 2. Next\n(1 done step omitted)\n"),
        ("standard", "# Plan\n\nWhy we do this.\n- [x] 1. Finished\n- [ ] 2. Next\n"),
        ("detailed", "- [ ] 2. Next\n  - an open detail\n```\n- [ ] only an example\n```\n"),
    ],
)
def test_a_plan_at_each_verbosity(ctxdu, level, expected):
    write("PLAN.md", PLAN)
    assert expected in ctxdu("bundle", write("c.yaml", "plan: PLAN.md"), "--verbosity", level).out


@pytest.mark.parametrize(
    ("memory", "labels"),
    [
        ("r.jsonl", ["a", "a"]),
        ("log.md", ["Monday", "Tuesday"]),
        ("'steps/*.json'", ["two", "ten"]),
        ("[{file: r.jsonl}, {skill_id: b, success: no, error: x}]", ["a", "a", "b"]),
        ("{010: first, 4.10: second, no: third}", ["010", "4.10", "no"]),
    ],
)
def test_the_forms_of_working_memory(ctxdu, memory, labels):
    write("r.jsonl", '{"skill_id": "a", "success": true, "result": 1}\n\n' * 2)
    write("log.md", "## Monday\nStarted.\n## Tuesday\nFinished.\n")
    write("steps/2.json", {"skill_id": "two", "success": True})
    write("steps/10.json", {"skill_id": "ten", "success": True})
    report = ctxdu("report", write("c.yaml", f"working_memory: {memory}"), "--json").json
    assert [item["label"] for item in items_of(report)] == labels
    assert_adds_up(report)


def test_default_shares_scale_and_given_ones_are_caps(ctxdu):
    def shares(settings, *flags):
        path = write("c.yaml", settings + "\nskill_index: {}\nplan: []\nworking_memory: []")
        return [c["budget"] for c in ctxdu("report", path, "--json", *flags).json["components"]]

    assert shares("", "--budget", "10k") == [3000, 3000, 4000]
    assert shares("budgets: {skill_index: 600, working_memory: 800}", "--budget", "10,000") == [
        600,
        8600,
        800,
    ]
    assert shares("", "--share", "plan=100") == [600, 100, 800]


def test_a_subagent_file(ctxdu):
    write("skill/SKILL.md", "# Reviewing\n\nYou must be kind.\n")
    write("input.json", {"diff": prose(2000)})
    path = write("c.yaml", "task: Review this\nskill: skill\ninput: input.json")
    report = ctxdu("report", path, "--json").json
    assert [component["name"] for component in report["components"]] == ["task", "skill", "input"]
    assert (report["budget"], report["verbosity"]) == (6000, None)
    assert "You must be kind." in ctxdu("bundle", path).out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "budget: 5\nskil_index: {}",
            "c.yaml:2: unknown key 'skil_index'; did you mean 'skill_index'",
        ),
        (
            "plan: []\nbudgets: {plna: 3}",
            "c.yaml:2: unknown key 'budgets.plna'; did you mean 'plan'",
        ),
        ("plan: [a\nbudget: 3", "c.yaml:2: invalid YAML"),
        ("plan: []\nbudget: lots", "c.yaml:2: budget: expected a number of tokens"),
        ("plan: []\nbudget: -5", "c.yaml:2: budget: expected a number of tokens"),
        ("plan: []\nbudget: 8.000", "is ambiguous"),
        ("plan: 7", "c.yaml:1: plan: expected a path, a list or a map, not a number"),
        ("plan: gone.md", "c.yaml:1: plan: gone.md: no such file"),
        ("plan: []\nplan: []", "c.yaml:2: 'plan' is also set on line 1"),
        ("plan: []\ntask: x", "c.yaml:2: task: is a subagent's key"),
        ("plan: []\ntokenizer: claud", "did you mean 'claude'"),
        ("plan: []\nversion: 99", "from a newer ctxdu"),
        ("working_memory: bad.jsonl", "bad.jsonl:2: invalid JSON"),
        ("", "c.yaml: the file is empty"),
        (b"\x89PNG\0\0\0\0", "c.yaml: this is a binary file"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(ctxdu, content, message):
    write("bad.jsonl", '{"skill_id": "a"}\n{"skill_id": ')
    outcome = ctxdu("report", write("c.yaml", content))
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_no_step_ends_up_under_another_heading(ctxdu):
    phases = [
        f"## Phase {n}\n" + f"- [{' ' if n == 1 else 'x'}] Step of {n}\n" * 4 for n in range(5)
    ]
    write("PLAN.md", "\n".join(phases))
    for budget in range(30, 160, 7):
        phase = None
        for line in ctxdu("bundle", write("c.yaml", "plan: PLAN.md"), "--budget", budget).out.split(
            "\n"
        ):
            phase = line[-1] if line.startswith("## Phase") else phase
            assert "Step of" not in line or line[-1] == phase


def test_a_lone_component_gets_the_whole_budget(ctxdu):
    report = ctxdu("report", write("c.yaml", "skill_index: {a: b}"), "--json").json
    assert report["components"][0]["budget"] == 2000


def test_a_short_task_outlasts_filler(ctxdu):
    path = write("c.json", {"task": "Review this change.", "skill": {"text": prose(99)}})
    assert "Review this change." in ctxdu("bundle", path, "--budget", "40").out

import subprocess
from pathlib import Path

import pytest

from support import write

SPEC = "app/.kiro/specs/shop"


@pytest.fixture
def bundle(ctxdu):
    def run(words, *flags, design="", parent="Shop"):
        write(f"{SPEC}/requirements.md", "# Requirements\n")
        write(f"{SPEC}/design.md", design)
        write(f"{SPEC}/tasks.md", f"- [ ] 1. {parent}\n- [ ] 1.1 {words}\n")
        outcome = ctxdu("bundle", "app", "--task", "1.1", *flags)
        assert outcome.status == 0, outcome.err
        return outcome.out

    return run


def git(*arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", "-C", "app", *identity, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    "words",
    [
        "Mend `task/queue.py`",
        "task/queue.pyを直す",
        "修改task/queue.py中的错误",
        "Mend it\n  - _Files: lib/a.ts, task/queue.py_",
        "Mend `app.task.queue`",
    ],
)
def test_the_end_of_a_path_is_enough(bundle, words):
    write("app/src/app/task/queue.py", "WANTED = 1\n")
    write("app/src/app/subtask/queue.py", "OTHER = 1\n")
    text = bundle(words)
    assert "### src/app/task/queue.py (" in text and "WANTED" in text and "OTHER" not in text


def test_several_matches_are_listed_and_ignored_ones_are_not(bundle):
    write("app/.gitignore", "c/\n")
    for folder in "abc":
        write(f"app/{folder}/queue.py", "BODY = 1\n")
    text = bundle("Mend `queue.py`")
    assert "(queue.py matches 2 files: a/queue.py, b/queue.py)" in text
    assert "BODY" not in text and "does not exist" not in text


@pytest.mark.parametrize("name", ["process.gleam", "process.py"])
def test_the_lines_around_a_place_outlast_the_rest(bundle, name):
    write(f"app/src/{name}", "def f():\n" + "".join(f"    step({n})\n" for n in range(2, 900)))
    text = bundle(f"Mend {name}:414", "--budget", 700)
    assert "step(414)" in text and "step(700)" not in text


@pytest.mark.parametrize(
    "design",
    [
        "## Parts\n| InitCommand | `cli/start.ts` |\n| Other | `cli/other.ts` |\n",
        "## InitCommand\n**File**: `cli/start.ts`\n## Other\n`cli/other.ts`\n",
        "## Files\n```\nshop/\n├── cli/\n│   ├── other.ts\n│   └── start.ts  # InitCommand\n```\n",
    ],
)
def test_the_design_gives_a_components_file(bundle, design):
    for name in ("cli/start", "web/start", "cli/other"):
        write(f"app/{name}.ts", f"run('{name}')\n")
    text = bundle("Ask first\n  - _Boundary:_ InitCommand", design=design)
    assert "gives it for InitCommand" in text and "run('cli/start')" in text
    assert text.count("run('") == 1


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "def addTax(x):\n    return 111\n\ndef other():\n    return 222\n"),
        ("a.gleam", "pub fn addTax(x) {\n  111\n}\n\nfn other() {\n  222\n}\n"),
        ("a.ts", "export const addTax = (x) => {\n  return 111\n}\nconst other = 222\n"),
        ("a.go", "func (c *Cart) addTax() int {\n\treturn 111\n}\nvar other = 222\n"),
        ("A.java", "class A {\n  int addTax(int x) {\n    return 111;\n  }\n  int y = 222;\n}\n"),
    ],
)
def test_a_name_that_is_defined_once_brings_its_definition(bundle, name, source):
    write(f"app/{name}", source)
    write("app/user.ts", "import { addTax } from './a'\nif (addTax(1)) {\n  addTax(2)\n}\n")
    code = bundle("Round in `addTax`").partition("## Code Context")[2]
    assert f"### {name} (defines addTax)" in code and "111" in code and "222" not in code
    write(f"app/again/{name}", source)
    assert "## Code Context" not in bundle("Round in `addTax`")


@pytest.mark.parametrize(
    ("named", "present"),
    [
        ("cart.test.ts", "cart.ts"),
        ("cart.ts", "cart.test.ts"),
        ("tests/test_cart.py", "src/cart.py"),
    ],
)
def test_a_test_and_its_subject_bring_each_others_outline(bundle, named, present):
    is_python = present.endswith("py")
    source = "def total():\n    return BODY\n" if is_python else "function total() { BODY(1) }"
    write(f"app/{present}", source)
    text = bundle(f"Add `{named}`")
    assert f"### {present} (test" in text and "total()" in text and "BODY" not in text


def test_files_that_others_name_never_break_the_budget(bundle):
    names = [f"part{n}.py" for n in range(6)]
    for name in names:
        write(f"app/{name}", "".join(f"def f{n}(): pass\n" for n in range(200)))
    parent = f"Rework {', '.join(names)}"
    assert "### part5.py (named by the parent task, 1)" in bundle("Begin", parent=parent)
    assert "f199" not in bundle("Begin", "--budget", 300, parent=parent)


def test_empty_sections_and_chance_words_are_left_out(bundle):
    text = bundle("Paint fences", design="## Storage\nRows may hold paint.\n")
    assert "Rows may" not in text
    for heading in ("Acceptance", "Memory", "Blocking", "Code"):
        assert f"## {heading}" not in text


def test_a_verifier_is_shown_the_changes(bundle, ctxdu):
    secret = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
    for name, text in {
        "a.py": f"old = 1\nkey = '{secret}'\n",
        ".env": "A=1",
        "gone.py": "x",
    }.items():
        write(f"app/{name}", text)
    write("app/.gitignore", "*.log\n")
    write("app/.gitattributes", "* filter=spy diff=spy\n")
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    git("tag", "start")
    write("app/early.py", "committed = 1\n")
    git("add", ".")
    git("commit", "-m", "second")
    for setting in ("filter.spy.clean", "diff.spy.textconv", "diff.external", "core.fsmonitor"):
        git("config", setting, f"touch {Path('ran').resolve()}")
    for name, text in {
        "a.py": "new = 2\n",
        ".env": "A=HIDDEN",
        "x.log": "HIDDEN",
        "b.py": "b",
    }.items():
        write(f"app/{name}", text)
    write("outside.py", "HIDDEN")
    Path("app/link.py").symlink_to("../outside.py")
    Path("app/gone.py").unlink()

    text = bundle("Renew", "--role", "verifier")
    assert "-old = 1\n" in text and "+new = 2\n" in text and "### b.py (added" in text
    assert "### gone.py (deleted" in text and "### .kiro" not in text
    assert "HIDDEN" not in text and secret not in text and "committed" not in text
    assert "+committed = 1" in bundle("Renew", "--role", "verifier", "--against", "start")
    assert not Path("ran").exists()
    command = ("bundle", "app", "--task", "1.1", "--against", "nope")
    assert "no commit 'nope'" in ctxdu(*command, "--role", "verifier").err
    assert "goes with --role verifier" in ctxdu(*command).err


def test_a_plain_plan_gives_one_task_and_the_preamble(ctxdu):
    write("app/.git/HEAD", "")
    write("app/src/cart.py", "WANTED = 1\n")
    write(
        "app/docs/plan.md",
        "# Shop\nKeep cents.\n## Task 2: Other\nElsewhere.\n"
        "## Task 3: Totals\n### Step 1\nMend `cart.py`.\n## Task 30\nLater.\n",
    )
    text = ctxdu("bundle", "app/docs/plan.md", "--task", "3").out
    assert "Keep cents." in text and "Totals" in text and "WANTED" in text
    assert "Elsewhere" not in text and "Later" not in text

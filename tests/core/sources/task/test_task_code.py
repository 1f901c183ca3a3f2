import pytest

from ctxdu.pruning.files import parsed_code
from ctxdu.text.names import code_named_in
from support import recount, write


def task(words, criterion="It works"):
    write("app/.git/HEAD", "")
    write("app/requirements.md", f"### Requirement 1\n#### Acceptance Criteria\n1. {criterion}\n")
    write("app/tasks.md", f"- [ ] 1. {words}\n  - _Requirements: 1.1_\n")
    return "bundle", "app", "--task", "1"


def method(name, mark, lines=12):
    body = "".join(f"        {mark}_{n} = {n} + 1000\n" for n in range(lines))
    return f"    def {name}(self):\n{body}"


@pytest.mark.parametrize(
    ("words", "criterion"),
    [
        ("Mend Queue.drain", "It works"),
        ("Mend `Queue.drain()`", "It works"),
        ("Mend Queue", "It works"),
        ("Mend it", "`Queue.drain` empties it"),
    ],
)
def test_named_code_keeps_its_body_while_anything_less_relevant_remains(ctxdu, words, criterion):
    queue = f"class Queue:\n{method('drain', 'wanted')}"
    write("app/q.py", f"from lib import Lib\n{queue}class Pool:\n{method('drain', 'other')}")
    write("app/lib.py", "class Lib:\n" + "".join(method(f"lent{n}", "x") for n in range(15)))
    write("app/side.py", "class Side:\n" + "".join(method(f"near{n}", "y", 1) for n in range(25)))
    command = task(f"{words} in `q.py` and `side.py`", criterion)
    seen = set()
    for budget in range(1300, 200, -50):
        text = ctxdu(*command, "--budget", budget).out
        has_the_rest = any(sign in text for sign in ("other_0", "lent0", "near0"))
        seen.add(("wanted_11" in text, has_the_rest))
        assert "### side.py" in text
    assert seen == {(True, True), (True, False), (False, False)}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.ts", "class A { run() { return 111111 } }\nclass B { run() { return 222222 } }"),
        ("a.java", "class A { int run() { return 111111; } }\nclass B { int run() { return 222222; } }"),
        ("a.go", "package p\nfunc (a *A) run() int { return 111111 }\nfunc (b B) run() int { return 222222 }\n"),
        ("a.rs", "impl A { fn run() -> u32 { 111111 } }\nimpl B { fn run() -> u32 { 222222 } }"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("words", ["A.run", "A::run", "the class A"])
def test_a_method_is_told_from_its_namesake(name, source, words):
    outline = parsed_code(source, name).within(0, recount, code_named_in(words))
    assert "111111" in outline and "222222" not in outline


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [("a.py", "def big():\n", ""), ("a.py", 'def big():\n    "Doc."\n', ""), ("a.ts", "function big() {\n", "}\n")],
)  # fmt: skip
def test_a_named_body_that_cannot_fit_keeps_its_start(ctxdu, name, start, end):
    write(f"app/{name}", start + "".join(f"    step({n})\n" for n in range(900)) + end)
    outcome = ctxdu(*task(f"Mend `big` in `{name}`"), "--budget", 900)
    assert outcome.status == 0
    assert "step(50)\n" in outcome.out and ")\n    ..." in outcome.out


@pytest.mark.parametrize(
    ("configs", "specifier"),
    [
        ({"tsconfig.json": '{"compilerOptions": {/* c */ "paths": {"#/*": ["no/*", "./lib/*"],}}}'}, "#/db"),
        ({"jsconfig.json": '{"compilerOptions": {"baseUrl": "lib"}}'}, "db"),
        ({"tsconfig.json": '{"compilerOptions": {"paths": {"*": ["no"], "a/*": ["lib/*"]}}}'}, "a/db.js"),
        ({"web/tsconfig.json": '{"extends": "../base"}', "tsconfig.json": "{}",
          "base.json": '{"extends": "./base", "compilerOptions": {"paths": {"db": ["lib/db.ts"]}}}'}, "db"),
        ({"web/tsconfig.json": '{"extends": ["kit"], "compilerOptions": {"baseUrl": ".."}}',
          "node_modules/kit/tsconfig.json": '{"compilerOptions": {"paths": {"a/*": ["lib/*"]}}}'}, "a/db"),
        ({"tsconfig.json": '{"references": [{"path": "./app.json"}]}',
          "app.json": '{"compilerOptions": {"paths": {"@/*": ["lib/*"]}}}'}, "@/db"),
        ({"tsconfig.json": "{broken"}, "@/lib/db"),
    ],
)  # fmt: skip
def test_an_import_is_followed_through_an_alias(ctxdu, configs, specifier):
    for name, text in configs.items():
        write(f"app/{name}", text)
    write("app/lib/db.ts", "export function connect(url: string) { return open(url) }\n")
    write("app/web/page.ts", f"import {{ connect }} from '{specifier}'\n")
    assert "function connect(url: string) { ... }" in ctxdu(*task("Mend `web/page.ts`")).out


def test_a_tasks_glob_takes_the_projects_own_files_and_says_where_it_stopped(ctxdu):
    write("app/node_modules/x/a.test.ts", "installed()")
    write("app/.gitignore", "secret.*\n")
    write("app/src/secret.ts", "outright()")
    for number in range(201):
        write(f"app/src/{number}.test.ts", "own()")
    text = ctxdu(*task("Mend `**/*.test.ts` and `src/secret.ts`")).out
    assert "own()" in text and "outright()" in text and "installed()" not in text
    assert "(**/*.test.ts stopped at 200 of 201 matches)" in text

from pathlib import Path

import pytest

from ctxdu.io import files, globs
from support import write


@pytest.fixture(autouse=True)
def project():
    write("p/.git/HEAD", "")
    write("p/.gitignore", "out/\n*.gen.ts\n!kept.gen.ts\n")
    write("p/src/deep/.gitignore", "local.ts\n")
    for name in ("a", "b.gen", "kept.gen", "deep/c", "deep/local"):
        write(f"p/src/{name}.ts", name)
    write("p/out/d.gen.ts", "d")
    write("p/node_modules/x/e.ts", "e")


def found(pattern, base="p"):
    return [files.shown(path, Path("p")) for path in globs.expand(pattern, Path(base)).paths]


OWN = ["src/a.ts", "src/deep/c.ts", "src/kept.gen.ts"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("**/*.ts", OWN),
        ("**/**/*.ts", OWN),
        ("src/deep/**", ["src/deep/.gitignore", "src/deep/c.ts"]),
        ("src/d*", ["src/deep"]),
        ("src/b.gen.ts", ["src/b.gen.ts"]),
        ("out/*.ts", ["out/d.gen.ts"]),
        ("node_modules/**/*.ts", ["node_modules/x/e.ts"]),
        ("**/node_modules/*/*.ts", ["node_modules/x/e.ts"]),
    ],
)
def test_a_glob_skips_what_is_ignored_or_installed_unless_it_is_named(pattern, expected):
    assert found(pattern) == expected


def test_the_repositorys_rules_hold_from_a_subfolder():
    assert found("**/*.ts", "p/src") == OWN


def test_a_linked_folder_is_visited_once_and_loops_end():
    write("shared/f.ts", "f")
    links = {"a": "src", "z": "src", "src/up": "..", "self.ts": "self.ts", "v": "../shared"}
    for name, target in links.items():
        Path("p", name).symlink_to(target)
    assert found("**/*.ts") == [*OWN, "v/f.ts"]


def test_a_context_file_warns_of_what_its_glob_missed(ctxdu, monkeypatch):
    write("p/ctxdu.yaml", 'working_memory: "**/*.ts"\n')
    assert "left out 2 files that git ignores" in ctxdu("report", "p/ctxdu.yaml").err
    monkeypatch.setattr(globs, "_MOST_FOLDERS", 1)
    assert "stopped after 1 folders" in ctxdu("report", "p/ctxdu.yaml").err


def test_a_glob_in_an_agents_settings_ignores_nothing():
    assert len(globs.expand_for_agent("**/*.ts", Path("p"))) == 7

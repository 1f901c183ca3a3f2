"""A review reads .gitignore as git does, and settings with their comments."""

from pathlib import Path

import pytest

from support import write

FOLDERS = ("docs", "docs/old", "out", "src", "src/docs", "src/out")


def visible_folders(ctxdu, start="."):
    Path(".git").mkdir()
    for folder in FOLDERS:
        write(f"{folder}/AGENTS.md", "Be brief.")
    report = ctxdu("report", start, "--client", "codex", "--json").json
    return {item["label"].removesuffix("/AGENTS.md") for item in report["on_demand"]}


@pytest.mark.parametrize(
    ("ignore_files", "hidden"),
    [
        ({".": "# keep docs and src tidy\n"}, set()),
        ({".": "out/\r\n"}, {"out", "src/out"}),
        ({".": "/out\n"}, {"out"}),
        ({".": "o*\n!old\n"}, {"out", "src/out"}),
        ({"src": "docs\n"}, {"src/docs"}),
        ({".": "out\n", "src": "!out\n"}, {"out"}),
        ({".": "docs\n!docs/old\n"}, {"docs", "docs/old", "src/docs"}),
        ({".": "src/**\n!src/out\n"}, {"src/docs"}),
        ({".": "!\nbroken\\\n/out\n"}, {"out"}),
    ],
)
def test_only_the_folders_that_git_ignores_are_hidden(ctxdu, ignore_files, hidden):
    for folder, patterns in ignore_files.items():
        write(f"{folder}/.gitignore", patterns)
    assert visible_folders(ctxdu) == set(FOLDERS) - hidden


def test_a_review_of_an_ignored_folder_still_looks_inside_it(ctxdu):
    write(".gitignore", "src/\n")
    assert visible_folders(ctxdu, "src") == {"src/docs", "src/out"}


@pytest.mark.parametrize(
    ("client", "name", "key"),
    [("claude-code", ".mcp.json", "mcpServers"), ("opencode", "opencode.jsonc", "mcp")],
)
@pytest.mark.parametrize(
    "template",
    [
        '// Servers\n{"KEY": {"a//b": {} /* one */}}',
        '{"KEY": {"a//b": {},}}',
        '{"KEY": {"a//b": {}, /* last */ }}',
    ],
)
def test_settings_may_hold_comments_and_trailing_commas(ctxdu, client, name, key, template):
    write(name, template.replace("KEY", key))
    report = ctxdu("report", ".", "--client", client, "--json").json
    assert report["findings"] == []
    assert [item["label"] for item in report["components"][-1]["items"]] == ["a//b"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{\n// ééééééééé\n"a": 1\n"b": 2\n\n}', 4),
        ('{\n// open\n"a": 1\n', 3),
        ("{\nbare: 1}", 2),
    ],
)
def test_malformed_settings_are_reported_at_their_line(ctxdu, text, line):
    write(".mcp.json", text)
    (finding,) = ctxdu("report", ".", "--json").json["findings"]
    assert (finding["code"], finding["place"]) == ("malformed-settings", f".mcp.json:{line}")

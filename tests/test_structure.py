"""Rules about the source that import-linter cannot express."""

import ast
from collections import defaultdict

from ctxdu.clients import client_names
from support import ROOT

MODULES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for package in ("core", "tui")
    for path in (ROOT / package).rglob("*.py")
    if "demo" not in path.parts
}


def places(is_wanted, outside):
    return [
        f"{name}:{node.lineno}"
        for name, tree in MODULES.items()
        if not name.startswith(outside)
        for node in ast.walk(tree)
        if is_wanted(node)
    ]


def test_only_the_clients_package_names_a_client():
    def is_name_of_client(node):
        return isinstance(node, ast.Constant) and node.value in client_names()

    assert places(is_name_of_client, outside="core/ctxdu/clients/") == []


def test_only_the_report_reads_the_kind_of_source():
    def is_kind_of_source(node):
        return isinstance(node, ast.Attribute) and ast.unparse(node).endswith("context.kind")

    found = places(is_kind_of_source, outside="core/ctxdu/sources/")
    assert [place.partition(":")[0] for place in found] == ["core/ctxdu/outputs/json_report.py"]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for name, tree in MODULES.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(name)
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}


def test_records_are_built_with_keywords():
    classes = [n for tree in MODULES.values() for n in tree.body if isinstance(n, ast.ClassDef)]
    records = {
        node.name
        for node in classes
        if any("dataclass" in ast.unparse(one) for one in node.decorator_list)
        or "NamedTuple" in map(ast.unparse, node.bases)
    }
    assert "Item" in records

    def is_long_positional_record(node):
        is_record = isinstance(node, ast.Call) and ast.unparse(node.func) in records
        return is_record and len(node.args) >= 6

    assert places(is_long_positional_record, outside="tests/") == []

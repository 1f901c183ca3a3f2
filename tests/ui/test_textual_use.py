"""Textual's private names change between its releases, so the screen uses and shadows none."""

import ast
import importlib
import inspect
from functools import cache

from support import ROOT

SOURCES = {
    ".".join(path.relative_to(ROOT / "tui").with_suffix("").parts): ast.parse(path.read_bytes())
    for path in (ROOT / "tui/ctxdu_tui/ui").rglob("*.py")
}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def private_members(definition):
    """What a class defines, and what it reads or sets on itself."""
    names = set()
    for node in definition.body:
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        names |= {getattr(one, "name", None) or getattr(one, "id", "") for one in targets}
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
            names.add(node.attr)
    return set(filter(is_private, names))


@cache
def private_members_of(base):
    return private_members(ast.parse(inspect.getsource(base)).body[0])


def test_no_subclass_uses_or_shadows_a_private_member():
    found = set()
    for module, tree in SOURCES.items():
        for node in (one for one in tree.body if isinstance(one, ast.ClassDef)):
            for base in getattr(importlib.import_module(module), node.name).__mro__:
                if base.__module__.startswith("textual"):
                    shared = private_members(node) & private_members_of(base)
                    found |= {f"{node.name}.{name}" for name in shared}
    assert sorted(found) == []


def test_nothing_private_is_imported_or_reached_through_another_object():
    found = []
    for module, tree in SOURCES.items():
        for node in ast.walk(tree):
            names = []
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
                names = [node.attr] if node.attr != "_replace" else []  # A named tuple's.
            elif isinstance(node, ast.ImportFrom):
                names = [*node.module.split("."), *(alias.name for alias in node.names)]
            found += [f"{module}: {name}" for name in names if is_private(name)]
    assert found == []

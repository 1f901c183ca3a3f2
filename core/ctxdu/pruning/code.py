"""Shortens source code to its outline: imports, signatures, decorators, types and constants."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from ctxdu.model.context import Count
from ctxdu.model.text import well_formed
from ctxdu.pruning.prose import largest
from ctxdu.text.names import NOTHING_NAMED, NamedCode, Naming

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

_LONG_LITERAL = 320  # Bytes. Past about four lines, a literal is data rather than a definition.
_KEPT_OF_A_LITERAL = 60  # Bytes, enough to show what kind of data it is.
_SHORT_EXPRESSION = 60  # Bytes. Leaving out a shorter body would save next to nothing.
_KEPT_WHOLE = ("decorator", "annotation", "attribute_item")
# Nodes that give their name to the functions inside them.
_OWNERS = frozenset({
    "class", "class_definition", "class_declaration", "abstract_class_declaration",
    "interface_declaration", "enum_declaration", "record_declaration", "impl_item", "trait_item",
    "variable_declarator",
})  # fmt: skip
# If an outline keeps more than this, syntax errors have hidden most of the functions.
_MOST_LEFT_OF_A_BROKEN_FILE = 0.6
_NAME_FIELDS = ("name", "left", "type")
_WRAPPERS = ("export_statement", "decorated_definition", "expression_statement", "var_spec_list")

_FullName = tuple[str, tuple[str, ...]]  # A function, and the classes that it is in.


@dataclass(frozen=True)
class Language:
    """What an outline needs to know. Adding a language is an entry in `LANGUAGES`."""

    name: str
    suffixes: tuple[str, ...]
    grammar: str
    """The module of its tree-sitter wheel, and the function in it."""
    functions: frozenset[str]
    """Nodes whose `body` is left out."""
    literals: frozenset[str]
    """Nodes that are cut to their start when they are long."""
    is_indented: bool = False
    """Bodies are indented and open with a docstring, as in Python; otherwise they are in braces."""


def _nodes(names: str) -> frozenset[str]:
    return frozenset(names.split())


_JAVASCRIPT = Language(
    name="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    grammar="tree_sitter_javascript:language",
    functions=_nodes(
        "function_declaration function_expression generator_function "
        "generator_function_declaration arrow_function method_definition class_static_block"
    ),
    literals=_nodes("array object template_string string jsx_element"),
)
LANGUAGES = (
    Language(
        name="python",
        suffixes=(".py", ".pyi"),
        grammar="tree_sitter_python:language",
        functions=_nodes("function_definition"),
        literals=_nodes("list dictionary set tuple string concatenated_string"),
        is_indented=True,
    ),
    _JAVASCRIPT,
    replace(
        _JAVASCRIPT,
        name="typescript",
        suffixes=(".ts", ".mts", ".cts"),
        grammar="tree_sitter_typescript:language_typescript",
    ),
    replace(
        _JAVASCRIPT, name="tsx", suffixes=(".tsx",), grammar="tree_sitter_typescript:language_tsx"
    ),
    Language(
        name="go",
        suffixes=(".go",),
        grammar="tree_sitter_go:language",
        functions=_nodes("function_declaration method_declaration func_literal"),
        literals=_nodes("literal_value raw_string_literal"),
    ),
    Language(
        name="rust",
        suffixes=(".rs",),
        grammar="tree_sitter_rust:language",
        functions=_nodes("function_item closure_expression"),
        literals=_nodes("array_expression raw_string_literal string_literal token_tree"),
    ),
    Language(
        name="java",
        suffixes=(".java",),
        grammar="tree_sitter_java:language",
        functions=_nodes(
            "method_declaration constructor_declaration "
            "compact_constructor_declaration lambda_expression"
        ),
        literals=_nodes("array_initializer string_literal"),
    ),
)


def language_of(path: str) -> Language | None:
    suffix = PurePath(path).suffix.lower()
    return next((language for language in LANGUAGES if suffix in language.suffixes), None)


class Detail(IntEnum):
    """What an outline gives up, in this order."""

    BODIES = 0
    DOCS = 1


class _Edit(NamedTuple):
    start: int
    end: int
    replacement: bytes
    detail: Detail
    function: str = ""
    owners: tuple[str, ...] = ()
    """The classes that the function is in."""


@cache
def _grammar(language: Language) -> "tree_sitter.Language":
    import tree_sitter

    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


class Code:
    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.language = language
        self._source = well_formed(text).encode()
        self._finder = _EditFinder(self._source, language)
        root = self._parsed()
        self._edits = list(self._finder.edits(root))
        self._definitions = [
            (_names(node), node.start_byte, node.end_byte) for node in root.children
        ]
        self._has_errors = root.has_error
        self._namings: dict[NamedCode, dict[_FullName, Naming]] = {}

    @property
    def is_understood(self) -> bool:
        """False where syntax errors leave so much that the result would be no outline."""
        return (
            not self._has_errors
            or len(self.outline()) < len(self.text) * _MOST_LEFT_OF_A_BROKEN_FILE
        )

    def outline(self, down_to: Detail = Detail.DOCS) -> str:
        return self._render(edit for edit in self._edits if edit.detail <= down_to)

    def within(
        self,
        room: int,
        count: Count,
        named: NamedCode = NOTHING_NAMED,
        up_to: Naming = Naming.NONE,
        down_to: Detail = Detail.DOCS,
    ) -> str:
        """The fewest edits that fit. Functions named more plainly than `up_to` stay whole."""
        by_name = self._naming_of_each(named)

        def naming(edit: _Edit) -> Naming:
            return by_name[edit.function, edit.owners]

        edits = [e for e in self._edits if e.detail <= down_to and naming(e) <= up_to]
        if room <= 0:
            return self._render(edits)
        edits.sort(key=lambda edit: (naming(edit), edit.detail, edit.start - edit.end))

        def fits(made: Iterable[_Edit]) -> bool:
            return count(self._render(made)) <= room

        spared = largest(len(edits), lambda number: fits(edits[: len(edits) - number]))
        made = edits[: len(edits) - spared]
        if made and naming(made[-1]) >= Naming.CLASS and made[-1].detail is Detail.BODIES:
            # Much has been given up for this body, so as much of it stays as there is room for.
            last = made.pop()
            forms = [last, *self._finder.later_statements(self._parsed(), last)]
            made.append(forms[largest(len(forms) - 1, lambda n: fits([*made, forms[n]]))])
        return self._render(made)

    def mentioned(self, named: NamedCode) -> set[Naming]:
        """The ways in which this file's functions are named."""
        return set(self._naming_of_each(named).values()) - {Naming.NONE}

    def signatures_of(self, names: Collection[str] | None) -> str:
        """The outline of the top-level definitions of these names, or of all of them."""
        spans = [
            (a, b)
            for found, a, b in self._definitions
            if found and (names is None or found & set(names))
        ]
        return "\n".join(self._render(self._edits, start, end) for start, end in spans)

    def defines(self, name: str) -> bool:
        return any(name in names for names, _, _ in self._definitions)

    def _naming_of_each(self, named: NamedCode) -> dict[_FullName, Naming]:
        if named not in self._namings:
            names = {(edit.function, edit.owners) for edit in self._edits}
            self._namings[named] = {name: named.of(*name) for name in names}
        return self._namings[named]

    def _parsed(self) -> "Node":
        """Not kept: a tree takes many times the memory of its text."""
        import tree_sitter

        return tree_sitter.Parser(_grammar(self.language)).parse(self._source).root_node

    def _render(self, edits: Iterable[_Edit], start: int = 0, end: int | None = None) -> str:
        end = len(self._source) if end is None else end
        parts: list[bytes] = []
        position = start
        for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if position <= edit.start and edit.end <= end:
                parts += self._source[position : edit.start], edit.replacement
                position = edit.end
        return b"".join([*parts, self._source[position:end]]).decode(errors="ignore")


def _names(node: "Node") -> set[str]:
    """The names that a definition gives. A Go method or a Rust impl goes with its type."""
    if receiver := node.child_by_field_name("receiver"):
        return {_text_of(node.child_by_field_name("name")), _receiver_type(receiver)}
    if node.type.startswith(("import", "use_", "package", "future")):
        return set()
    for field in _NAME_FIELDS:
        if name := node.child_by_field_name(field):
            return {_text_of(name).partition("<")[0]}
    if node.type in _WRAPPERS or node.type.endswith("_declaration"):
        found = {name for child in node.named_children for name in _names(child)}
        if any(child.type == "default" for child in node.children):
            found.add("default")
        return found
    return set()


class _EditFinder:
    def __init__(self, source: bytes, language: Language) -> None:
        self._source = source
        self.language = language

    def edits(self, root: "Node") -> Iterator[_Edit]:
        pending: list[tuple[Node, tuple[str, ...]]] = [(root, ())]
        language = self.language
        while pending:
            node, owners = pending.pop()
            kind = node.type
            if kind in language.functions and (body := node.child_by_field_name("body")):
                yield from self._function_edits(node, body, owners)
            elif kind.endswith("comment"):
                yield self._comment_edit(node)
            elif kind == "expression_statement" and language.is_indented and _is_docstring(node):
                yield _Edit(node.start_byte, node.end_byte, b"...", Detail.DOCS)
            elif kind in language.literals and self._is_long_data(node):
                yield self._literal_edit(node)
            elif kind not in _KEPT_WHOLE:
                if kind in _OWNERS:
                    name = node.child_by_field_name("name") or node.child_by_field_name("type")
                    owners = (*owners, _text_of(name).partition("<")[0])
                pending += [(child, owners) for child in node.named_children]

    def later_statements(self, root: "Node", body_edit: _Edit) -> Iterator[_Edit]:
        """Gentler forms of an edit: each keeps one more of the body's statements."""
        node = root.descendant_for_byte_range(body_edit.start, body_edit.end)
        body = node and (node.child_by_field_name("body") or node)
        if body is None or not body.type.endswith(("block", "body")):
            return
        closing = b"" if self.language.is_indented else b" }"
        for statement in body.named_children[:-1]:
            line_start = self._source.rfind(b"\n", 0, statement.start_byte)
            indent = self._source[line_start : statement.start_byte]
            if indent.isspace():
                yield body_edit._replace(
                    start=statement.end_byte, replacement=indent + b"..." + closing
                )

    def _literal_edit(self, literal: "Node") -> _Edit:
        """Keeps the start of its first line, and its closing bracket or quotes."""
        start, end = literal.start_byte, literal.end_byte
        opening = self._source[start : start + _KEPT_OF_A_LITERAL].partition(b"\n")[0]
        ending = self._source[end - 3 : end]
        is_triple_quote = len(set(ending)) == 1 and ending[0] in b"\"'"
        closing = ending if is_triple_quote else ending[-1:]
        return _Edit(start, end, opening + " … ".encode() + closing, Detail.BODIES)

    def _is_long_data(self, node: "Node") -> bool:
        """An object of methods is a definition like any other, so it is outlined instead."""
        if node.end_byte - node.start_byte <= _LONG_LITERAL:
            return False
        members = (child.child_by_field_name("value") or child for child in node.named_children)
        return not any(member.type in self.language.functions for member in members)

    def _function_edits(
        self, function: "Node", body: "Node", owners: tuple[str, ...]
    ) -> Iterator[_Edit]:
        if receiver := function.child_by_field_name("receiver"):
            owners = (_receiver_type(receiver),)
        holder = function.parent or function
        named = (
            function.child_by_field_name("name"),
            *map(holder.child_by_field_name, ("name", "key")),
        )
        name = _text_of(next(filter(None, named), None))
        if not name and holder.type == "assignment_expression":
            name = _text_of(holder.child_by_field_name("left")).rpartition(".")[2]

        def rest_of_body(start: int, replacement: bytes, detail: Detail) -> _Edit:
            return _Edit(start, body.end_byte, replacement, detail, function=name, owners=owners)

        if not self.language.is_indented:
            is_block = self._source[body.start_byte] == ord("{")
            stub = b"{ ... }" if is_block else b"..."
            longest_kept = len(stub) if is_block else _SHORT_EXPRESSION
            if body.end_byte - body.start_byte > longest_kept:
                yield rest_of_body(body.start_byte, stub, Detail.BODIES)
            return
        colon = next(
            (child.end_byte for child in function.children if child.type == ":"), body.start_byte
        )
        first = body.named_child(0) if body.named_child_count else None
        if first is None or not _is_docstring(first):
            yield rest_of_body(colon, b" ...", Detail.BODIES)
            return
        yield rest_of_body(colon, b" ...", Detail.DOCS)
        if body.named_child_count > 1:
            line_start = self._source.rfind(b"\n", 0, first.start_byte)
            indent = self._source[line_start : first.start_byte] if line_start >= colon else b"; "
            yield rest_of_body(first.end_byte, indent + b"...", Detail.BODIES)

    def _comment_edit(self, comment: "Node") -> _Edit:
        """A comment on a line of its own takes the line with it."""
        start, end = comment.start_byte, comment.end_byte
        line_start = self._source.rfind(b"\n", 0, start) + 1
        before = self._source[line_start:start]
        ends_line = self._source[end - 1 : end] == b"\n"
        if before.strip():
            end_of_code = line_start + len(before.rstrip())
            return _Edit(end_of_code, end - 1 if ends_line else end, b"", Detail.DOCS)
        if not ends_line and self._source[end : end + 1] == b"\n":
            end += 1
        return _Edit(line_start, end, b"", Detail.DOCS)


def _is_docstring(node: "Node") -> bool:
    is_statement = node.type == "expression_statement"
    return is_statement and [child.type for child in node.named_children] == ["string"]


def _receiver_type(receiver: "Node") -> str:
    """The type that a Go method belongs to."""
    kind = _text_of(receiver).strip("()").split()[-1:] or [""]
    return kind[0].lstrip("*").partition("[")[0]


def _text_of(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""

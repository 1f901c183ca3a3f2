"""Finds what an outline can leave out of a parsed file."""

from collections.abc import Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from ctxdu.shorten.languages import Language

if TYPE_CHECKING:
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


class Detail(IntEnum):
    """What an outline gives up, in this order."""

    BODIES = 0
    DOCS = 1


class Edit(NamedTuple):
    start: int
    end: int
    replacement: bytes
    detail: Detail
    function: str = ""
    owners: tuple[str, ...] = ()
    """The classes that the function is in."""


class EditFinder:
    def __init__(self, source: bytes, language: Language) -> None:
        self._source = source
        self.language = language

    def edits(self, root: "Node") -> Iterator[Edit]:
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
                yield Edit(
                    start=node.start_byte, end=node.end_byte, replacement=b"...", detail=Detail.DOCS
                )
            elif kind in language.literals and self._is_long_data(node):
                yield self._literal_edit(node)
            elif kind not in _KEPT_WHOLE:
                if kind in _OWNERS:
                    name = node.child_by_field_name("name") or node.child_by_field_name("type")
                    owners = (*owners, text_of(name).partition("<")[0])
                pending += [(child, owners) for child in node.named_children]

    def later_statements(self, root: "Node", body_edit: Edit) -> Iterator[Edit]:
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

    def _literal_edit(self, literal: "Node") -> Edit:
        """Keeps the start of its first line, and its closing bracket or quotes."""
        start, end = literal.start_byte, literal.end_byte
        opening = self._source[start : start + _KEPT_OF_A_LITERAL].partition(b"\n")[0]
        ending = self._source[end - 3 : end]
        is_triple_quote = len(set(ending)) == 1 and ending[0] in b"\"'"
        closing = ending if is_triple_quote else ending[-1:]
        return Edit(
            start=start,
            end=end,
            replacement=opening + " … ".encode() + closing,
            detail=Detail.BODIES,
        )

    def _is_long_data(self, node: "Node") -> bool:
        """An object of methods is a definition like any other, so it is outlined instead."""
        if node.end_byte - node.start_byte <= _LONG_LITERAL:
            return False
        members = (child.child_by_field_name("value") or child for child in node.named_children)
        return not any(member.type in self.language.functions for member in members)

    def _function_edits(
        self, function: "Node", body: "Node", owners: tuple[str, ...]
    ) -> Iterator[Edit]:
        if receiver := function.child_by_field_name("receiver"):
            owners = (receiver_type(receiver),)
        holder = function.parent or function
        named = (
            function.child_by_field_name("name"),
            *map(holder.child_by_field_name, ("name", "key")),
        )
        name = text_of(next(filter(None, named), None))
        if not name and holder.type == "assignment_expression":
            name = text_of(holder.child_by_field_name("left")).rpartition(".")[2]

        def rest_of_body(start: int, replacement: bytes, detail: Detail) -> Edit:
            return Edit(
                start=start,
                end=body.end_byte,
                replacement=replacement,
                detail=detail,
                function=name,
                owners=owners,
            )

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

    def _comment_edit(self, comment: "Node") -> Edit:
        """A comment on a line of its own takes the line with it."""
        start, end = comment.start_byte, comment.end_byte
        line_start = self._source.rfind(b"\n", 0, start) + 1
        before = self._source[line_start:start]
        ends_line = self._source[end - 1 : end] == b"\n"
        if before.strip():
            end_of_code = line_start + len(before.rstrip())
            return Edit(
                start=end_of_code,
                end=end - 1 if ends_line else end,
                replacement=b"",
                detail=Detail.DOCS,
            )
        if not ends_line and self._source[end : end + 1] == b"\n":
            end += 1
        return Edit(start=line_start, end=end, replacement=b"", detail=Detail.DOCS)


def _is_docstring(node: "Node") -> bool:
    is_statement = node.type == "expression_statement"
    return is_statement and [child.type for child in node.named_children] == ["string"]


def receiver_type(receiver: "Node") -> str:
    """The type that a Go method belongs to."""
    kind = text_of(receiver).strip("()").split()[-1:] or [""]
    return kind[0].lstrip("*").partition("[")[0]


def text_of(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""

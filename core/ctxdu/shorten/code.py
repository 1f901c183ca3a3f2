"""Shortens source code to its outline: imports, signatures, decorators, types and constants."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ctxdu.model import Count
from ctxdu.model.text import well_formed
from ctxdu.shorten.languages import Language
from ctxdu.shorten.text import largest

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

_LONG_LITERAL = 320  # Bytes. Past about four lines, a literal is data rather than a definition.
_KEPT_OF_A_LITERAL = 60  # Bytes, enough to show what kind of data it is.
_SHORT_EXPRESSION = 60  # Bytes. Leaving out a shorter body would save next to nothing.
# If an outline keeps more than this, syntax errors have hidden most of the functions.
_MOST_LEFT_OF_A_BROKEN_FILE = 0.6
_NAME_FIELDS = ("name", "left", "type")
_KEPT_WHOLE = ("decorator", "annotation", "attribute_item")
_WRAPPERS = ("export_statement", "decorated_definition", "expression_statement", "var_spec_list")


class Detail(IntEnum):
    """What an outline gives up, in this order."""

    BODIES = 0
    DOCS = 1


@dataclass(frozen=True, slots=True)
class _Edit:
    start: int
    end: int
    replacement: bytes
    detail: Detail
    function: str = ""


@cache
def _grammar(language: Language) -> "tree_sitter.Language":
    import tree_sitter

    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


class Code:
    def __init__(self, text: str, language: Language) -> None:
        import tree_sitter

        self.text, self.language = text, language
        self._source = well_formed(text).encode()
        root = tree_sitter.Parser(_grammar(language)).parse(self._source).root_node
        self._edits = list(self._find_edits(root))
        self._definitions = [
            (_names(node), node.start_byte, node.end_byte) for node in root.children
        ]
        self._has_errors = root.has_error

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
        self, room: int, count: Count, spared: Collection[str] = (), down_to: Detail = Detail.DOCS
    ) -> str:
        """The fewest edits that fit, the largest first. Spared functions keep their bodies."""
        edits = [e for e in self._edits if e.detail <= down_to and e.function not in spared]
        edits.sort(key=lambda edit: (edit.detail, edit.start - edit.end))
        return self._fewest(edits, [], room, count)

    def sparing_less(self, room: int, count: Count, spared: Collection[str]) -> str:
        """Goes on from `within`, to the functions that it spared."""
        edits = sorted(
            (e for e in self._edits if e.function in spared),
            key=lambda e: (e.detail, e.start - e.end),
        )
        return self._fewest(
            edits, [e for e in self._edits if e.function not in spared], room, count
        )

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

    def _fewest(self, edits: Sequence[_Edit], made: list[_Edit], room: int, count: Count) -> str:
        def keeping(number: int) -> str:
            return self._render([*made, *edits[: len(edits) - number]])

        if room <= 0:
            return keeping(0)
        return keeping(largest(len(edits), lambda n: count(keeping(n)) <= room))

    def _render(self, edits: Iterable[_Edit], start: int = 0, end: int | None = None) -> str:
        end = len(self._source) if end is None else end
        parts: list[bytes] = []
        position = start
        for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if position <= edit.start and edit.end <= end:
                parts += self._source[position : edit.start], edit.replacement
                position = edit.end
        return b"".join([*parts, self._source[position:end]]).decode(errors="ignore")

    def _find_edits(self, root: "Node") -> Iterator[_Edit]:
        pending = [root]
        language = self.language
        while pending:
            node = pending.pop()
            kind = node.type
            if kind in language.functions and (body := node.child_by_field_name("body")):
                yield from self._function_edits(node, body)
            elif kind.endswith("comment"):
                yield self._comment_edit(node)
            elif language.is_indented and _is_docstring(node):
                yield _Edit(
                    start=node.start_byte, end=node.end_byte, replacement=b"...", detail=Detail.DOCS
                )
            elif kind in language.literals and self._is_long_data(node):
                yield self._literal_edit(node)
            elif kind not in _KEPT_WHOLE:
                pending += node.named_children

    def _literal_edit(self, literal: "Node") -> _Edit:
        """Keeps the start of its first line, and its closing bracket or quotes."""
        start, end = literal.start_byte, literal.end_byte
        opening = self._source[start : start + _KEPT_OF_A_LITERAL].partition(b"\n")[0]
        ending = self._source[end - 3 : end]
        is_triple_quote = len(set(ending)) == 1 and ending[0] in b"\"'"
        closing = ending if is_triple_quote else ending[-1:]
        return _Edit(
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

    def _function_edits(self, function: "Node", body: "Node") -> Iterator[_Edit]:
        holder = function.parent or function
        named = (
            function.child_by_field_name("name"),
            *map(holder.child_by_field_name, ("name", "key")),
        )
        name = _text(next(filter(None, named), None))
        if not self.language.is_indented:
            is_block = self._source[body.start_byte] == ord("{")
            stub = b"{ ... }" if is_block else b"..."
            longest_kept = len(stub) if is_block else _SHORT_EXPRESSION
            if body.end_byte - body.start_byte > longest_kept:
                yield _Edit(
                    start=body.start_byte,
                    end=body.end_byte,
                    replacement=stub,
                    detail=Detail.BODIES,
                    function=name,
                )
            return
        colon = next(
            (child.end_byte for child in function.children if child.type == ":"), body.start_byte
        )
        first = body.named_child(0) if body.named_child_count else None
        if first is None or not _is_docstring(first):
            yield _Edit(
                start=colon,
                end=body.end_byte,
                replacement=b" ...",
                detail=Detail.BODIES,
                function=name,
            )
            return
        yield _Edit(
            start=colon, end=body.end_byte, replacement=b" ...", detail=Detail.DOCS, function=name
        )
        if body.named_child_count > 1:
            line_start = self._source.rfind(b"\n", 0, first.start_byte)
            indent = self._source[line_start : first.start_byte] if line_start >= colon else b"; "
            yield _Edit(
                start=first.end_byte,
                end=body.end_byte,
                replacement=indent + b"...",
                detail=Detail.BODIES,
                function=name,
            )

    def _comment_edit(self, comment: "Node") -> _Edit:
        """A comment on a line of its own takes the line with it."""
        start, end = comment.start_byte, comment.end_byte
        line_start = self._source.rfind(b"\n", 0, start) + 1
        before = self._source[line_start:start]
        ends_line = self._source[end - 1 : end] == b"\n"
        if before.strip():
            end_of_code = line_start + len(before.rstrip())
            return _Edit(
                start=end_of_code,
                end=end - 1 if ends_line else end,
                replacement=b"",
                detail=Detail.DOCS,
            )
        if not ends_line and self._source[end : end + 1] == b"\n":
            end += 1
        return _Edit(start=line_start, end=end, replacement=b"", detail=Detail.DOCS)


def _is_docstring(node: "Node") -> bool:
    is_statement = node.type == "expression_statement"
    return is_statement and [child.type for child in node.named_children] == ["string"]


def _names(node: "Node") -> set[str]:
    """The names that a definition gives. A Go method or a Rust impl goes with its type."""
    if receiver := node.child_by_field_name("receiver"):
        kind = _text(receiver).strip("()").split()[-1:] or [""]
        return {_text(node.child_by_field_name("name")), kind[0].lstrip("*").partition("[")[0]}
    if node.type.startswith(("import", "use_", "package", "future")):
        return set()
    for field in _NAME_FIELDS:
        if name := node.child_by_field_name(field):
            return {_text(name).partition("<")[0]}
    if node.type in _WRAPPERS or node.type.endswith("_declaration"):
        found = {name for child in node.named_children for name in _names(child)}
        if any(child.type == "default" for child in node.children):
            found.add("default")
        return found
    return set()


def _text(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""

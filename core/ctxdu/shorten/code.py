"""Shortens source code to its outline: imports, signatures, decorators, types and constants."""

from collections.abc import Collection, Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ctxdu.model import Count
from ctxdu.model.text import well_formed
from ctxdu.shorten.code_edits import Detail, Edit, EditFinder, receiver_type, text_of
from ctxdu.shorten.languages import Language
from ctxdu.shorten.mentions import NO_MENTIONS, Mention, Mentions
from ctxdu.shorten.text import largest

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

# If an outline keeps more than this, syntax errors have hidden most of the functions.
_MOST_LEFT_OF_A_BROKEN_FILE = 0.6
_NAME_FIELDS = ("name", "left", "type")
_WRAPPERS = ("export_statement", "decorated_definition", "expression_statement", "var_spec_list")

_FullName = tuple[str, tuple[str, ...]]  # A function, and the classes that it is in.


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
        self._finder = EditFinder(self._source, language)
        root = self._parsed()
        self._edits = list(self._finder.edits(root))
        self._definitions = [
            (_names(node), node.start_byte, node.end_byte) for node in root.children
        ]
        self._has_errors = root.has_error
        self._mentioned: dict[Mentions, dict[_FullName, Mention]] = {}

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
        mentions: Mentions = NO_MENTIONS,
        up_to: Mention = Mention.NONE,
        down_to: Detail = Detail.DOCS,
    ) -> str:
        """The fewest edits that fit. Functions mentioned more plainly than `up_to` stay whole."""

        by_name = self._mention_of_each(mentions)

        def mention(edit: Edit) -> Mention:
            return by_name[edit.function, edit.owners]

        edits = [e for e in self._edits if e.detail <= down_to and mention(e) <= up_to]
        if room <= 0:
            return self._render(edits)
        edits.sort(key=lambda edit: (mention(edit), edit.detail, edit.start - edit.end))

        def fits(made: Iterable[Edit]) -> bool:
            return count(self._render(made)) <= room

        spared = largest(len(edits), lambda number: fits(edits[: len(edits) - number]))
        made = edits[: len(edits) - spared]
        if made and mention(made[-1]) >= Mention.CLASS and made[-1].detail is Detail.BODIES:
            # Much has been given up for this body, so as much of it stays as there is room for.
            last = made.pop()
            forms = [last, *self._finder.later_statements(self._parsed(), last)]
            made.append(forms[largest(len(forms) - 1, lambda n: fits([*made, forms[n]]))])
        return self._render(made)

    def mentioned(self, mentions: Mentions) -> set[Mention]:
        """The ways in which this file's functions are mentioned."""
        return set(self._mention_of_each(mentions).values()) - {Mention.NONE}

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

    def _mention_of_each(self, mentions: Mentions) -> dict[_FullName, Mention]:
        if mentions not in self._mentioned:
            names = {(edit.function, edit.owners) for edit in self._edits}
            self._mentioned[mentions] = {name: mentions.of(*name) for name in names}
        return self._mentioned[mentions]

    def _parsed(self) -> "Node":
        """Not kept: a tree takes many times the memory of its text."""
        import tree_sitter

        return tree_sitter.Parser(_grammar(self.language)).parse(self._source).root_node

    def _render(self, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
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
        return {text_of(node.child_by_field_name("name")), receiver_type(receiver)}
    if node.type.startswith(("import", "use_", "package", "future")):
        return set()
    for field in _NAME_FIELDS:
        if name := node.child_by_field_name(field):
            return {text_of(name).partition("<")[0]}
    if node.type in _WRAPPERS or node.type.endswith("_declaration"):
        found = {name for child in node.named_children for name in _names(child)}
        if any(child.type == "default" for child in node.children):
            found.add("default")
        return found
    return set()

"""What an outline needs to know about each language. Adding one is an entry here."""

from dataclasses import dataclass, replace
from pathlib import PurePath


@dataclass(frozen=True)
class Language:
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

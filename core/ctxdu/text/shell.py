"""What a shell command runs and which files it writes, read with tree-sitter-bash."""

import posixpath
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import dropwhile
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Words = tuple[str, ...]

_WRAPPERS = ("sudo", "time", "timeout", "env", "nice", "npx", "bunx", "uvx", "command")
_PREPARING = ("cd", "set", "source", ".", "echo", "sleep", "pushd", "mkdir", "read", "true")
_WITH_SUBCOMMANDS = (
    "git", "gh", "npm", "pnpm", "yarn", "bun", "deno", "cargo", "go", "uv", "pip", "poetry",
    "docker", "kubectl", "make", "just", "mise", "dotnet", "mix",
)  # fmt: skip
_EXPANDING = frozenset("$`*?{")


class Script(NamedTuple):
    commands: tuple[Words, ...]
    """The words of each simple command, from its program on."""
    written: tuple[str, ...]
    """The files that `>`, `tee` or `sed -i` name outright. A program may write others."""


@lru_cache(1024)
def parsed(command: str) -> Script:
    commands: list[Words] = []
    written: list[str] = []
    folder = ""
    for node in _in_order(_parser().parse(command.encode(errors="replace")).root_node):
        targets: Words = ()
        if node.type == "command" and (words := _words(node)):
            commands.append(words)
            targets = _written_by(words)
            if words[0] == "cd" and len(words) == 2:
                folder = posixpath.join(folder, words[1])
        elif node.type == "file_redirect" and {">", ">>"} & {one.type for one in node.children}:
            targets = tuple(map(_word, node.children_by_field_name("destination")[:1]))
        written += (posixpath.normpath(posixpath.join(folder, one)) for one in targets if one)
    named = (path for path in written if not _EXPANDING & set(path))
    return Script(tuple(commands), tuple(path for path in named if not path.startswith("/dev/")))


def command_name(command: str) -> str:
    """`cd app && CI=1 npm run test -- -u | tail` is `npm run test`. Empty for no command."""
    commands = parsed(command).commands
    working = [words for words in commands if words[0] not in _PREPARING] or commands
    if not working:
        return ""
    program, *arguments = working[0]
    if program.startswith("python") and arguments[:1] == ["-m"]:
        return " ".join([program, *arguments[:2]])
    if program not in _WITH_SUBCOMMANDS:
        return program
    subcommands = [word for word in arguments if word[:1].islower() and not set(word) & set("/=. ")]
    return " ".join([program, *subcommands[: 2 if subcommands[:1] == ["run"] else 1]])


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _in_order(root: "Node") -> Iterator["Node"]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.named_children)


def _words(command: "Node") -> Words:
    def precedes_the_program(word: str) -> bool:
        return word in _WRAPPERS or word.startswith("-") or "=" in word or word[:1].isdigit()

    nodes = command.children_by_field_name("name") + command.children_by_field_name("argument")
    words = list(dropwhile(precedes_the_program, map(_word, nodes)))
    return (posixpath.basename(words[0]), *words[1:]) if words else ()


def _word(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace").strip("'\"")


def _written_by(words: Words) -> Words:
    if words[0] == "tee":
        return tuple(word for word in words[1:] if not word.startswith("-"))
    if words[0] == "sed" and any(word.startswith("-i") for word in words):
        return words[-1:]
    return ()

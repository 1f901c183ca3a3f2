"""Names a shell command by its program, so that its runs can be added up."""

import re

_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_PREPARING = (
    "cd",
    "export",
    "set",
    "source",
    ".",
    "echo",
    "sleep",
    "pushd",
    "mkdir",
    "read",
    "true",
)
_WRAPPERS = ("sudo", "time", "timeout", "env", "nice", "npx", "bunx", "uvx", "command")
# The shell's own words: a command follows the first kind, and none is in a step of the second.
_BEFORE_A_COMMAND = ("do", "then", "else", "elif", "if", "while", "until", "!", "{", "(")
_WITHOUT_A_COMMAND = (
    "for",
    "select",
    "case",
    "function",
    "done",
    "fi",
    "esac",
    "}",
    ")",
    "[",
    "[[",
)
_NOT_A_PROGRAM = re.compile(r"\w+=|-|\d+[smh]?$")
_WITH_SUBCOMMANDS = re.compile(
    r"git|gh|npm|pnpm|yarn|bun|deno|cargo|go|uv|pip|poetry|docker|kubectl|make|just|mise|dotnet|mix"
)
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_LONGEST_LOOKED_AT = 1000  # The rest is a script or a document that is piped in.


def command_name(command: str) -> str:
    """`cd app && CI=1 npm run test -- -u | tail` is `npm run test`. Empty for no command."""
    steps = (_name_of(step.split()) for step in _SEPARATOR.split(command[:_LONGEST_LOOKED_AT]))
    names = [name for name in steps if name]
    working = [name for name in names if name not in _PREPARING]
    return next(iter(working or names), "")


def _name_of(words: list[str]) -> str:
    while words and (words[0] in _WRAPPERS + _BEFORE_A_COMMAND or _NOT_A_PROGRAM.match(words[0])):
        words = words[1:]
    if not words or words[0].startswith("#") or words[0].strip("(") in _WITHOUT_A_COMMAND:
        return ""
    program = words[0].strip("\"'()").rpartition("/")[2]
    if program.startswith("python") and words[1:2] == ["-m"]:
        return " ".join([program, *words[1:3]])
    if not _WITH_SUBCOMMANDS.fullmatch(program):
        return program
    subcommands = [word for word in words[1:] if _SUBCOMMAND.fullmatch(word)]
    depth = 2 if subcommands[:1] == ["run"] else 1
    return " ".join([program, *subcommands[:depth]])

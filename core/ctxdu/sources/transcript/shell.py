"""Reads a shell command: which programs it runs, and whether it only looks or writes files."""

import posixpath
import re
from functools import lru_cache
from itertools import pairwise, takewhile

from ctxdu.model.text import ELLIPSIS

Words = tuple[str, ...]

_HERE_DOCUMENT = re.compile(
    r"<<-? ?['\"]?(\w++)['\"]?([^\n]*+).*?(?:(?P<end>^[ \t]*+\1\b)|\Z)", re.S | re.M
)
_TOKEN = re.compile(
    r"(?P<separator>&&|\|\||[;|\n])|(?P<comment>#[^\n]*+)|\\\n|\d?>&\d|&?\d?>>?"
    r"""|(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^\s;|&>])++""",
    re.S,
)
_LONGEST_LOOKED_AT = 2000  # The rest is a script or a document that is piped in.
_NOT_A_PROGRAM = re.compile(
    r"\w+=|-|\d+[smh]?$"
    r"|(?:sudo|time|timeout|env|nice|npx|bunx|uvx|command|do|then|else|elif|if|while|until|[!{(])$"
)
_CAPTURE = re.compile(r"^\w+=\$\(")  # As in `out=$(make)`.
_WITHOUT_A_COMMAND = re.compile(r"\(*(?:for|select|case|function|done|fi|esac|[})]|\[\[?)")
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
_WITH_SUBCOMMANDS = re.compile(
    r"git|gh|npm|pnpm|yarn|bun|deno|cargo|go|uv|pip|poetry|docker|kubectl|make|just|mise|dotnet|mix"
)
_NAME = re.compile(r"[A-Za-z][\w. :-]*")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_LOOKS = re.compile(
    r"(?:awk|basename|cat|cut|date|diff|dirname|du|fd|file|grep|head|jq|ls|nl|printf|pwd|rg|sort|stat"
    r"|tail|test|tr|tree|uniq|wc|which|sed(?!.* -i)|find(?!.* -(?:delete|exec))"
    r"|git (?:-C \S+ |--no-pager )*(?:status|log|diff|show|blame|grep|ls-files|ls-tree|rev-parse"
    r"|rev-list|merge-base|reflog|worktree list|stash list"
    r"|(?:branch|remote)(?: -[arv]+| --show\S+| --list.*)*$)"
    r"|go (?:list|env|version)|gh \w+ (?:view|diff|list))(?: |$)"
)
_REDIRECTS = (">", ">>")
_PLAIN_FILE = re.compile(r"[\w./+@-]*\w\.[A-Za-z]\w{0,9}")
_SCRATCH_OUTPUT = (".log", ".out", ".tmp", ".bak")


def without_documents(command: str) -> str:
    """With an ellipsis for the body of each here-document."""

    def shortened(document: re.Match[str]) -> str:
        return f"<<{ELLIPSIS}{document[2]}" if document["end"] else document[0]

    return _HERE_DOCUMENT.sub(shortened, command) if "<<" in command else command


@lru_cache(1024)
def parts_of(command: str) -> tuple[Words, ...]:
    """The words of each part of a chain, from its program on. Quoted text stays one word."""
    parts: list[list[str]] = [[]]
    for token in _TOKEN.finditer(without_documents(command), 0, _LONGEST_LOOKED_AT):
        word = token[0] if parts[-1] else _CAPTURE.sub("", token[0])
        is_before_program = not parts[-1] and (not word or _NOT_A_PROGRAM.match(word))
        if token["separator"]:
            parts.append([])
        elif not (token["comment"] or token[0] == "\\\n" or is_before_program):
            parts[-1].append(word)
    return tuple(tuple(one) for one in parts if one and not _WITHOUT_A_COMMAND.fullmatch(one[0]))


def working_parts(command: str) -> list[Words]:
    """Less those that only prepare, such as `cd`."""
    return [words for words in parts_of(command) if _program(words) not in _PREPARING]


def command_name(command: str) -> str:
    """`cd app && CI=1 npm run test -- -u | tail` is `npm run test`. Empty for no command."""
    parts = working_parts(command) or parts_of(command)
    return _name_of(parts[0]) if parts else ""


def names_of_deeds(command: str) -> list[str]:
    """The name of each part that does more than look, or else of the whole."""
    names = [_name_of(words) for words in working_parts(command) if not _looks(words)]
    return list(dict.fromkeys(filter(_NAME.fullmatch, names))) or [command_name(command)]


def _name_of(words: Words) -> str:
    program = _program(words)
    if program.startswith("python") and words[1:2] == ("-m",):
        return " ".join([program, *words[1:3]])
    if not _WITH_SUBCOMMANDS.fullmatch(program):
        return program
    subcommands = [word for word in words[1:] if _SUBCOMMAND.fullmatch(word)]
    depth = 2 if subcommands[:1] == ["run"] else 1
    return " ".join([program, *subcommands[:depth]])


def only_looks(command: str) -> bool:
    """It lists, searches or prints, so its worth lay in output that only its own agent saw."""
    return all(map(_looks, working_parts(command))) and not files_written(command)


def _looks(words: Words) -> bool:
    return _LOOKS.match(" ".join(words)) is not None


def files_written(command: str) -> list[str]:
    """Those that it plainly names, by `>`, `tee` or `sed -i`. A script may write others."""
    found = []
    folder = ""
    for words in parts_of(command):
        if _program(words) == "cd":
            folder = posixpath.join(folder, "".join(words[1:2]).strip("'\""))
        for target in (word.strip("'\"") for word in _targets(words)):
            path = posixpath.normpath(posixpath.join(folder, target))
            if _PLAIN_FILE.fullmatch(path) and not path.endswith(_SCRATCH_OUTPUT):
                found.append(path)
    return found


def folder_entered(command: str, home: str) -> str:
    """Where its opening `cd` goes, if that is plainly outside `home`."""
    first = next(iter(parts_of(command)), ())
    folder = first[1].strip("'\"") if len(first) == 2 and first[0] == "cd" else ""
    # By name alone, since a shell on Windows spells the same folder differently.
    is_inside = re.split(r"[/\\]", home)[-1] in folder.split("/")
    return folder if folder.startswith(("/", "../")) and not is_inside else ""


def _targets(words: Words) -> Words:
    arguments = tuple(takewhile(lambda word: not word.endswith(">"), words[1:]))
    if words[0] == "tee":
        return arguments
    if words[0] == "sed" and any(word.startswith("-i") for word in arguments):
        return arguments[-1:]
    return tuple(target for word, target in pairwise(words) if word in _REDIRECTS)


def _program(words: Words) -> str:
    return words[0].strip("\"'()").rpartition("/")[2]

"""The files that a task's prose names, and whether to change, remove or only look at each."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from ctxdu.sources.task.model import Task

_WORD = re.compile(r"`([^`\n]+)`|([^\s`]+)")
# Chinese, Japanese and Korean put no space between a name and the next word.
_UNSPACED = r"[\u3040-\u9fff\uac00-\ud7af]"
_BREAK = re.compile(
    rf"[、。，：；（）「」|]|(?<=[A-Za-z])(?={_UNSPACED})|(?<={_UNSPACED})(?=[A-Za-z])"
)
_FILE_NAME = re.compile(r"([^:#]*\.[^\W_]+|[A-Z]\w+file)(?:(?::L?|#L)(\d{1,7})\b.*|[:#].*)?")
_TREE_ENTRY = re.compile(r"([\s│|]*+(?:[├└+`]?[─-]{1,3} ?)?)([\w.@\[(][^\s`]*)(.*)")
_PATH = re.compile(r"[\w.~/\[(@$+*-][\w.~/\[\]()@$+*-]*")
_SUFFIX = re.compile(r"\.([A-Za-z][A-Za-z0-9]{0,9})$")
_PLACE = re.compile(r"(?:::\w.*|:\d[\d:,-]{0,80}+|#L\d.*)$")
_HOST = re.compile(r"(?:[\w-]+\.)+(?:com|org|net|io|dev|ai)/")
_KNOWN_SUFFIX = re.compile(
    r"py|pyi|js|jsx|mjs|cjs|ts|tsx|go|rs|java|kt|rb|php|c|h|cc|cpp|cs|swift|ex|exs|lisp|sh|sql"
    r"|md|mdx|json|yaml|yml|toml|ini|cfg|xml|html|css|scss|vue|svelte|proto|prisma|tf|txt|mod"
)
_WITHOUT_SUFFIX = re.compile(r"(?:.*/)?(?:Makefile|Dockerfile|\.env[\w.]*|\.\w+ignore)")
_NOT_A_FILE = re.compile(r"(?:Node|Next|Vue|Nuxt|React|Express)\.js|(?:res|response|req)\.json")
_BRACES = re.compile(r"(?<![^\s`{])([^\s`{]{0,300}+)\{([\w.,-]+,[\w.-]+)\}([^\s`]{0,300})")
_MARKDOWN_LINK = re.compile(r"\[([^\]\n]{0,300}+)\]\(([^)\s]{0,1000}+)\)(?![\w/.])")
_EMPHASIS = re.compile(r"[^/]\*\*|\*\*[^/]")
_LONGEST_WORD = 400  # Chosen: no path is longer, and trimming a word takes quadratic time.
_PRODUCT_NAME = re.compile(r"[A-Z]\w*\.js")


# Each matches the words of a line that lead up to a file's name.
_OTHER_PATHS = r"(?:[\s`,*:]|\band\b|[\w@{}*-]*[./][\w./@{}*-]*+)*+$"
_REMOVAL = re.compile(
    r"\b(?:delete|remove)\b(?: (?:the|old|unused|obsolete|legacy|files?|folder|directory)\b)*"
    + _OTHER_PATHS,
    re.I,
)
_EXAMPLE = re.compile(
    r"\b(?:like|e\.g\.|such as|similar to|see|for example|as in|same as|based on|modell?ed on"
    r"|patterns? (?:in|from|of))" + _OTHER_PATHS,
    re.I,
)
# As in "Remove a.py's import" and "Remove a.py from the list", where the file itself stays.
_ONLY_A_REFERENCE = re.compile(r"`?(?:'s| (?:from|import|reference|entry|usage|dependency))")
_LONGEST_LEAD_IN = 1000  # Chosen: a long list of paths. Searching it takes quadratic time.


def paths_in(text: str) -> tuple[str, ...]:
    """A bare name is left out where a full path to it is given too."""
    if "{" in text:
        text = _BRACES.sub(_expanded, text)
    found = list(dict.fromkeys(_candidates(text)))
    names = {path.rpartition("/")[2] for path in found if "/" in path}
    return tuple(path for path in found if path not in names)


def names_of_files(text: str) -> list[tuple[str, int]]:
    """Each word that may be a file's name, with the line after it or 0. The repository decides."""
    spelled_out = _MARKDOWN_LINK.sub(r"\1 \2", _BRACES.sub(_expanded, text))
    words = (word for run in re.split(r"[\s`,]|'s\b", spelled_out) for word in _BREAK.split(run))
    found = (_FILE_NAME.fullmatch(_trimmed(word)) for word in words if len(word) <= _LONGEST_WORD)
    return [(match[1], int(match[2] or 0)) for match in found if match]


def with_trees_spelled_out(text: str) -> str:
    """Each entry of a drawn or indented file tree becomes its path."""
    lines = []
    above: list[tuple[int, str]] = []  # The indent and name of each folder that is still open.
    for line in text.split("\n"):
        if entry := _TREE_ENTRY.match(line):
            indent, name, rest = len(entry[1]), entry[2], entry[3]
            above = [folder for folder in above if folder[0] < indent]
            # The top line may be the project's own name, and the end of a path is enough.
            folders = [folder for depth, folder in above if depth or folder in ("src/", "lib/")]
            line = "".join([*folders, name, rest])
            if name.endswith("/"):
                above.append((indent, name))
        lines.append(line)
    return "\n".join(lines)


def _expanded(braces: re.Match[str]) -> str:
    """src/{a,b}.py as src/a.py src/b.py."""
    before, choices, after = braces.groups()
    return " ".join(before + choice + after for choice in choices.split(","))


def listed_paths(text: str) -> tuple[str, ...]:
    """The paths under a Files label, where any first word is one."""
    found: list[str] = []
    for entry in re.split(r"\n|,\s", text):
        entry = re.sub(r"^\s*(?:[-*+]\s+)?(?:\[.\]\s+)?", "", entry)
        words = re.sub(r"\s\(.*", "", entry).split()
        is_lone = len(words) == 1 and words[0].lower().strip(".") not in ("none", "n/a", "tbd")
        found += paths_in(entry) or ([words[0].strip("`")] if is_lone else [])
    return tuple(dict.fromkeys(found))


def _candidates(text: str) -> Iterator[str]:
    without_links = _MARKDOWN_LINK.sub(r"\1 \2", text)
    for quoted, bare in _WORD.findall(without_links):
        for word in quoted.split() or _BREAK.split(bare):
            if len(word) > _LONGEST_WORD:
                continue
            # In backticks, the stars that open a word are a glob's and not Markdown's.
            stars = "**" if quoted and word.startswith("**/") else ""
            word = stars + _PLACE.sub("", _trimmed(word))
            if _is_path(word, is_quoted=bool(quoted)):
                yield word.removeprefix("./")


def _trimmed(word: str) -> str:
    """Without the punctuation around it. Brackets stay in pairs, as in app/(auth)/[id]."""
    while True:
        shorter = word.strip("\"'*,;:!?").rstrip(".")
        if "." in shorter and shorter.endswith("_"):  # The end of italics.
            shorter = shorter[:-1].removeprefix("_" if shorter[1:2] != "_" else "")
        for opening, closing in ("()", "[]"):
            if shorter.endswith(closing):
                shorter = shorter[1:-1] if shorter.startswith(opening) else shorter[:-1]
            elif shorter.startswith(opening) and shorter.count(opening) > shorter.count(closing):
                shorter = shorter[1:]
        if shorter == word:
            return word
        word = shorter


def _is_path(word: str, *, is_quoted: bool) -> bool:
    if not _PATH.fullmatch(word) or _HOST.match(word) or word.startswith("@") or len(word) > 300:
        return False
    if "*" in word and ("/" not in word or _EMPHASIS.search(word)):
        return False
    if _WITHOUT_SUFFIX.fullmatch(word):
        return True
    if word.endswith("/"):
        return word.count("/") > 1 and not word.startswith("/")
    name = word.rpartition("/")[2]
    if (suffix := _SUFFIX.search(name)) is None or suffix.start() == 0:
        return False
    looks_like_prose = not is_quoted and (word == name or word[0].isupper())
    if _NOT_A_FILE.fullmatch(word) or (_PRODUCT_NAME.fullmatch(name) and looks_like_prose):
        return False
    return "/" in word or _KNOWN_SUFFIX.fullmatch(suffix[1]) is not None


class FileRole(Enum):
    CHANGED = auto()
    REMOVED = auto()
    EXAMPLE = auto()


def role_of(path: str, task: Task) -> FileRole:
    """Judged where the task first names it."""
    name = re.escape(path.rstrip("/").rpartition("/")[2])
    for line in task.text.split("\n"):
        if mention := re.search(rf"(?<![\w.-]){name}(?![\w-])", line):
            before = line[: mention.start()][-_LONGEST_LEAD_IN:]
            if _REMOVAL.search(before) and not _ONLY_A_REFERENCE.match(line, mention.end()):
                return FileRole.REMOVED
            return FileRole.EXAMPLE if _EXAMPLE.search(before) else FileRole.CHANGED
    return FileRole.CHANGED

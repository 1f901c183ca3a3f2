"""Why a task names a file: to change it, to remove it, or only to point at it."""

import re
from enum import Enum, auto

from ctxdu.sources.task.model import Task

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


class FileRole(Enum):
    CHANGED = auto()
    REMOVED = auto()
    EXAMPLE = auto()


def role_of(path: str, task: Task) -> FileRole:
    """Judged where the task first names it."""
    name = re.escape(path.rstrip("/").rpartition("/")[2])
    for line in f"{task.title}\n{task.description}".split("\n"):
        if mention := re.search(rf"(?<![\w.-]){name}(?![\w-])", line):
            before = line[: mention.start()][-_LONGEST_LEAD_IN:]
            if _REMOVAL.search(before) and not _ONLY_A_REFERENCE.match(line, mention.end()):
                return FileRole.REMOVED
            return FileRole.EXAMPLE if _EXAMPLE.search(before) else FileRole.CHANGED
    return FileRole.CHANGED

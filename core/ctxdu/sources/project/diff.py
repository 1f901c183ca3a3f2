"""One file's change as a diff that `git apply` takes, and that shows no secret.

difflib's own diffs cannot vary their context, and do not mark a missing final newline.
"""

import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from ctxdu.io.secrets import MASK, masked
from ctxdu.text.markdown import split_lines

_CONTEXT = 3  # Lines, as git has by default.
# A value of no known shape, which only its name gives away.
_NAMED_SECRET = re.compile(
    r"""(?:key|token|secret|passw(?:or)?d|credentials?|authorization)["']?\s*[:=]\s*["']?[^\s{\[]{4}""",
    re.I,
)


class RefusedError(Exception):
    """Leaves one remedy out of a patch. Its message says why, in words for the user."""


class FileDiff(NamedTuple):
    text: str
    avoids_a_secret: bool


class _LineChange(NamedTuple):
    start: int
    end: int
    added: list[str]


def file_diff(name: str, old: str | None, new: str, *, is_settings: bool) -> FileDiff:
    """`old` is None for a new file. Refuses a change that cannot be shown without a secret."""
    lines = split_lines(old or "")
    changes = _changes(lines, split_lines(new))
    secret = _lines_with_known_secrets(lines)
    suspect = secret | {index for index, line in enumerate(lines) if _NAMED_SECRET.search(line)}
    # Prose often shows made-up values, as in API_KEY=your-key. Settings hold real ones.
    barred = suspect if is_settings else secret
    for change in changes:
        # git takes a hunk with no line after it only at the end of a file.
        if barred.intersection(range(change.start, change.end)) or change.end in suspect:
            raise RefusedError(f"the patch would show a secret in {name}")
    # Any value in a settings file may be private, so it shows as little as it can.
    context = 1 if is_settings else _CONTEXT
    hunks = "".join(_hunks(lines, changes, suspect, context))
    if masked(hunks) != hunks:  # It would be masked on its way out, and then would not apply.
        raise RefusedError(f"the patch would show a secret in {name}")
    is_narrowed = hunks != "".join(_hunks(lines, changes, set(), context))
    return FileDiff(_header(name, is_new=old is None) + hunks if hunks else "", is_narrowed)


def _changes(old: list[str], new: list[str]) -> list[_LineChange]:
    runs = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        _LineChange(start, end, new[new_start:new_end])
        for kind, start, end, new_start, new_end in runs
        if kind != "equal"
    ]


def _lines_with_known_secrets(lines: list[str]) -> set[int]:
    text = "".join(lines)
    hidden = masked(text)
    if MASK not in hidden:
        return set()
    changes = _changes(lines, split_lines(hidden))
    return {index for change in changes for index in range(change.start, change.end)}


def _hunks(
    lines: list[str], changes: list[_LineChange], hidden: set[int], context: int
) -> Iterator[str]:
    groups: list[list[_LineChange]] = []
    for change in changes:
        gap = range(groups[-1][-1].end, change.start) if groups else None
        if gap is not None and len(gap) <= 2 * context and hidden.isdisjoint(gap):
            groups[-1].append(change)
        else:
            groups.append([change])
    growth = 0
    for group in groups:
        first = group[0].start
        while first > max(0, group[0].start - context) and first - 1 not in hidden:
            first -= 1
        last = group[-1].end
        while last < min(len(lines), group[-1].end + context) and last not in hidden:
            last += 1
        added = sum(len(change.added) - (change.end - change.start) for change in group)
        old = _span(first, last - first)
        new = _span(first + growth, last - first + added)
        yield f"@@ -{old} +{new} @@\n"
        growth += added
        position = first
        for change in group:
            yield from _marked(" ", lines[position : change.start])
            yield from _marked("-", lines[change.start : change.end])
            yield from _marked("+", change.added)
            position = change.end
        yield from _marked(" ", lines[position:last])


def _span(start: int, length: int) -> str:
    return f"{start + 1 if length else start},{length}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        ending = "" if line.endswith("\n") else "\n\\ No newline at end of file\n"
        yield mark + line + ending


def _header(name: str, *, is_new: bool) -> str:
    old = _quoted(f"a/{name}")
    new = _quoted(f"b/{name}")
    if is_new:
        return f"diff --git {old} {new}\nnew file mode 100644\n--- /dev/null\n+++ {new}\n"
    return f"diff --git {old} {new}\n--- {old}\n+++ {new}\n"


def _quoted(name: str) -> str:
    """As git spells a path with unusual characters: in quotes, with bytes in octal."""
    if re.fullmatch(r"[\w./+@-]+", name, re.A):
        return name
    spelled = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:03o}"
        for byte in os.fsencode(name)
    )
    return f'"{"".join(spelled)}"'

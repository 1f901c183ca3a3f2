"""Claude Code's `@path` imports."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.startup.loaded import Loaded
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.shorten.markdown import lines_outside_fences

MOST_HOPS = 4  # Claude Code's own limit on imports within imports.
_CODE_SPAN = re.compile(r"(`+).*?\1")
# An @ that starts a word, then a path in which a backslash may escape a space.
_IMPORT = re.compile(r"(?<![^\s(*_])@((?:\\ |[\w.~/-])(?:\\ |[^\s#])*)")
_CLOSING_PUNCTUATION = ".,;:!?)*_\"'"
# Anything else that names no file is taken for a mention or a package, such as @aws/nx-plugin.
_MEANT_AS_A_FILE = re.compile(r"(?:\.{1,2}|~)?/.+|.+\.(?:mdx?|txt|json|ya?ml|toml|rst)", re.I)


def with_imports(site: Site, top: Loaded) -> list[Loaded]:
    """The file and all that it imports, nearest first. A cycle or a second mention adds nothing."""
    found = [top]
    level = [top]
    hops = 0
    while level:
        hops += 1
        level = [inner for outer in level for inner in _imported_by(site, outer, hops)]
        found += level
    return found


def _imported_by(site: Site, importer: Loaded, hops: int) -> Iterator[Loaded]:
    for line, name in _mentions(importer):
        path = Path(os.path.normpath(files.joined(importer.path.parent, name)))
        if not site.counts(path) or files.is_folder(path):
            continue
        if not site.has(path) and _MEANT_AS_A_FILE.fullmatch(name):
            site.losses.append(
                Loss(
                    code="broken-import",
                    path=importer.path,
                    line=line,
                    message=f"@{name} names no file",
                    remedy="Correct the path, which starts from this file, or put it in backticks.",
                )
            )
        text = site.read_once(path)
        if not text:
            continue
        if hops > MOST_HOPS:
            site.losses.append(
                Loss(
                    code="import-too-deep",
                    path=importer.path,
                    line=line,
                    message=f"@{name} is over {MOST_HOPS} imports deep",
                    remedy="Import it from nearer the top.",
                    text=text,
                )
            )
            continue
        note = f"imported by {site.shown(importer.path)}"
        yield Loaded(path=path, text=text, note=note, strips_comments=True)


def _mentions(loaded: Loaded) -> Iterator[tuple[int, str]]:
    """The line number and the path of each `@path` that is not inside code."""
    for number, (line, is_prose) in enumerate(lines_outside_fences(loaded.text), loaded.first_line):
        if not is_prose or "@" not in line:
            continue
        for name in _IMPORT.findall(_CODE_SPAN.sub("", line)):
            yield number, name.rstrip(_CLOSING_PUNCTUATION).replace("\\ ", " ")

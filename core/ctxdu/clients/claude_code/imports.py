"""Claude Code's `@path` imports."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.startup.loaded import Loaded
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.shorten.markdown import lines_outside_fences

MOST_HOPS = 4
_CODE_SPAN = re.compile(r"(`+).*?\1")
_IMPORT = re.compile(r"(?<![^\s(*_])@((?:\\ |[\w.~/-])(?:\\ |[^\s#])*)")
# Anything else that names no file is taken for a mention or a package, such as @aws/nx-plugin.
_MEANT_AS_A_FILE = re.compile(r"(?:\.{1,2}|~)?/.+|.+\.(?:mdx?|txt|json|ya?ml|toml|rst)", re.I)


def with_imports(site: Site, top: Loaded) -> list[Loaded]:
    """The file and all that it imports, nearest first. A cycle or a second mention adds nothing."""
    found, level = [top], [top]
    for hops in range(1, MOST_HOPS + 2):
        level = [inner for outer in level for inner in _imported_by(site, outer, hops)]
        found += level
    return found


def _imported_by(site: Site, loaded: Loaded, hops: int) -> Iterator[Loaded]:
    for line, name in _mentions(loaded):
        path = Path(os.path.normpath(files.joined(loaded.path.parent, name)))
        if not site.counts(path) or files.is_folder(path):
            continue
        if not site.has(path):
            if _MEANT_AS_A_FILE.fullmatch(name):
                remedy = "Correct the path, which starts from this file, or put it in backticks."
                site.losses.append(
                    Loss("broken-import", loaded.path, line, f"@{name} names no file", remedy)
                )
        elif site.claim(path) and (text := site.read(path)):
            if hops <= MOST_HOPS:
                yield Loaded(
                    path, text, note=f"imported by {site.shown(loaded.path)}", strips_comments=True
                )
            else:
                message, remedy = (
                    f"@{name} is over {MOST_HOPS} imports deep",
                    "Import it from nearer the top.",
                )
                site.losses.append(
                    Loss("import-too-deep", loaded.path, line, message, remedy, text)
                )


def _mentions(loaded: Loaded) -> Iterator[tuple[int, str]]:
    for number, (line, is_prose) in enumerate(lines_outside_fences(loaded.text), loaded.first_line):
        for name in _IMPORT.findall(_CODE_SPAN.sub("", line)) if is_prose and "@" in line else ():
            yield number, name.rstrip(".,;:!?)*_\"'").replace("\\ ", " ")

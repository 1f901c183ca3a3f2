"""Follows `@path` imports, and tells why one that looks right loads nothing."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ctxdu.clients.startup.loaded import Loaded
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files

# Anything else that names no file is taken for a mention or a package, such as @aws/nx-plugin.
_MEANT_AS_A_FILE = re.compile(r"(?:\.{1,2}|~)?/.+|.+\.(?:mdx?|txt|json|ya?ml|toml|rst)", re.I)
_CLOSING_PUNCTUATION = re.compile(r"[\W_]{1,9}$")
# Where a writer may have meant a path to end. The dot of ".md" is no such place.
_POSSIBLE_END = re.compile(r"(?<=[^\s/])(?=[^\w./-]|[._-](?![^\W_])|$)")
_LONGEST_PATH = 200  # Characters. Chosen to bound the search for the path that was meant.


@dataclass(frozen=True, kw_only=True)
class AtSign:
    """An @ in prose."""

    line: int
    name: str
    """The path that the client takes. Empty if it sees no import here."""
    rest: str
    """All that follows the @ on its line."""


@dataclass(frozen=True, kw_only=True)
class ImportRules:
    mentions: Callable[[Loaded], Iterator[AtSign]]
    most_hops: int
    depth_is_a_cap: bool = False
    remedy_for_a_space: str


def with_imports(
    site: Site, top: Loaded, rules: ImportRules, within: Path | None = None
) -> list[Loaded]:
    """The file and all that it imports, nearest first. A cycle or a second mention adds nothing.

    `within` is for a client that refuses to import from outside one folder.
    """
    walk = _ImportWalk(site=site, rules=rules, within=within)
    found = [top]
    level = [top]
    hops = 0
    while level:
        hops += 1
        level = [inner for outer in level for inner in walk.imported_by(outer, hops)]
        found += level
    return found


@dataclass(kw_only=True)
class _ImportWalk:
    site: Site
    rules: ImportRules
    within: Path | None

    def imported_by(self, importer: Loaded, hops: int) -> Iterator[Loaded]:
        for mention in self.rules.mentions(importer):
            path = _path_of(importer, mention.name)
            if not mention.name or not self.site.has(path):
                self._explain(importer, mention)
            elif text := self._text_to_load(importer, mention, hops):
                note = f"imported by {self.site.shown(importer.path)}"
                strips = importer.strips_comments
                yield Loaded(path=path, text=text, note=note, strips_comments=strips)

    def _text_to_load(self, importer: Loaded, mention: AtSign, hops: int) -> str:
        path = _path_of(importer, mention.name)
        if self.site.is_claimed(path):
            return ""
        text = self.site.read(path, skips_binary=True) or ""
        if self.within and not path.is_relative_to(self.within):
            code = "import-outside"
            message = f"@{mention.name} is not loaded: it is outside the project"
            remedy = "Copy the file into the project."
        elif text and hops > self.rules.most_hops:
            code = "import-too-deep"
            message = f"@{mention.name} is over {self.rules.most_hops} imports deep"
            remedy = "Import it from nearer the top."
        else:
            self.site.claim(path)
            return text
        loss = _loss(importer, mention, code=code, message=message, remedy=remedy)
        breaks_cap = code == "import-too-deep" and self.rules.depth_is_a_cap
        self.site.losses.append(replace(loss, text=text, missed_file=path, breaks_cap=breaks_cap))
        return ""

    def _explain(self, importer: Loaded, mention: AtSign) -> None:
        """Reports an @ that loaded nothing, if a file was meant."""
        names = _possible_names(mention)
        meant = next((name for name in names if self.site.has(_path_of(importer, name))), None)
        if meant is None:
            self._report_if_broken(importer, mention)
            return
        path = _path_of(importer, meant)
        if " " in meant and " " not in mention.name:
            code = "import-space"
            message = f"@{meant} is not loaded: an import ends at the first space"
            remedy = self.rules.remedy_for_a_space
        else:
            code = "import-punctuation"
            message = f"@{meant} is not loaded: punctuation touches it"
            remedy = "Leave a space on each side of it, or put it on a line of its own."
        text = self.site.read(path, skips_binary=True) or ""
        loss = _loss(importer, mention, code=code, message=message, remedy=remedy)
        self.site.losses.append(replace(loss, text=text, missed_file=path))

    def _report_if_broken(self, importer: Loaded, mention: AtSign) -> None:
        name = _CLOSING_PUNCTUATION.sub("", mention.name)
        path = _path_of(importer, name)
        is_absent = self.site.counts(path) and not files.is_folder(path)
        if is_absent and _MEANT_AS_A_FILE.fullmatch(name):
            message = f"@{name} names no file"
            remedy = "Correct the path, which starts from this file, or put it in backticks."
            loss = _loss(importer, mention, code="broken-import", message=message, remedy=remedy)
            self.site.losses.append(loss)


def _loss(importer: Loaded, mention: AtSign, *, code: str, message: str, remedy: str) -> Loss:
    return Loss(code=code, path=importer.path, line=mention.line, message=message, remedy=remedy)


def _path_of(importer: Loaded, name: str) -> Path:
    return Path(os.path.normpath(files.joined(importer.path.parent, name)))


def _possible_names(mention: AtSign) -> list[str]:
    """The paths that the writer may have meant, the shortest first."""
    rest = mention.rest[:_LONGEST_PATH].lstrip("\"'").replace("\\ ", " ")
    return [rest[: end.start()] for end in _POSSIBLE_END.finditer(rest)]

"""Runs a client's own loading rules on edited files, so that a preview cannot differ from them."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path

from ctxdu.clients.startup.loaded import Listed, Startup
from ctxdu.clients.startup.overflow import Overflow
from ctxdu.clients.startup.site import Loss, Site
from ctxdu.io import files
from ctxdu.io.encoding import plain_newlines
from ctxdu.model import Item
from ctxdu.sources.project import items
from ctxdu.sources.project.patching.workspace import Workspace


@dataclass(kw_only=True)
class _EditedSite(Site):
    texts: dict[str, str] = field(default_factory=dict)

    def has(self, path: Path) -> bool:
        return os.path.realpath(path) in self.texts or super().has(path)

    def read(self, path: Path, *, skips_binary: bool = False) -> str | None:
        edited = self.texts.get(os.path.realpath(path))
        return super().read(path, skips_binary=skips_binary) if edited is None else edited

    def below(self, *names: str) -> Iterator[Path]:
        """Those files are outside the total, and finding them walks the whole tree."""
        return iter(())


@dataclass(frozen=True, kw_only=True)
class Project:
    """What one client loads in one folder."""

    site: Site
    startup: Startup
    load: Callable[[Site], Startup]

    @property
    def settings_path(self) -> Path:
        return files.joined(self.site.folder, self.startup.settings_file)

    @property
    def has_cut_text(self) -> bool:
        """Whether a cap cuts a file that is loaded, so that removing text lets more in."""
        listed = {entry.path for entry in self.startup.listing}
        caps = (loss for loss in self.site.losses if loss.breaks_cap and loss.path not in listed)
        return any(not isinstance(loss, Overflow) for loss in caps)

    def workspace(self) -> Workspace:
        return Workspace(files.up_to_repository(self.site.root)[-1])

    def after(self, workspace: Workspace) -> "Project":
        if not workspace.edited:
            return self
        edited = workspace.edited
        texts = {str(path): plain_newlines(file.text) for path, file in edited.items()}
        # The fields with a factory are what a run collects, and must start empty.
        given = [one.name for one in fields(Site) if one.default_factory is MISSING]
        site = _EditedSite(texts=texts, **{name: getattr(self.site, name) for name in given})
        return Project(site=site, startup=self.load(site), load=self.load)

    def listing(self, without: Collection[Path] = ()) -> list[Listed]:
        listing = [entry for entry in self.startup.listing if entry.path not in without]
        overflow = _overflow_among(self.site.losses)
        if overflow is None or not without:
            return listing
        budgeted = {entry.path for entry in overflow.whole}
        others = [entry for entry in listing if entry.path not in budgeted]
        return overflow.relisted(without) + others

    def sections(self) -> dict[str, list[Item]]:
        loaded = {"instructions": self.startup.instructions, "working_memory": self.startup.memory}
        return {name: list(items.section_items(self.site, name, loaded[name])) for name in loaded}


def _overflow_among(losses: Sequence[Loss]) -> Overflow | None:
    return next((loss for loss in losses if isinstance(loss, Overflow)), None)

"""Recognises a source by its content and reads it into a `Context`."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ctxdu import files
from ctxdu.errors import InputError
from ctxdu.model import Context
from ctxdu.sources.options import Options
from ctxdu.sources.sniff import data_in

__all__ = ["Options", "Source", "default_source", "load"]


@dataclass(frozen=True)
class Source:
    """A file or folder, or text that has no file. It can be loaded again when it changes."""

    name: str
    text: str | None = field(default=None, repr=False)

    @property
    def path(self) -> Path | None:
        return Path(self.name) if self.text is None else None

    def load(self, options: Options | None = None) -> Context:
        options = options or Options()
        if self.text is not None:
            return _from_text(self.text, self.name, Path(), options)
        path = Path(self.name)
        if files.is_folder(path):
            return _from_folder(path, options)
        return _from_text(files.read_text(path), self.name, path.parent, options)


def load(path: str | os.PathLike[str], options: Options | None = None) -> Context:
    """The context in a file or folder of any supported kind."""
    return Source(os.fspath(path)).load(options)


def default_source(folder: Path) -> Source:
    """What to inspect when nothing is named."""
    return Source(str(_context_file_in(folder) or folder))


def _context_file_in(folder: Path) -> Path | None:
    from ctxdu.sources.context_file import FILE_NAMES

    return next((folder / name for name in FILE_NAMES if files.is_file(folder / name)), None)


def _from_folder(folder: Path, options: Options) -> Context:
    if (path := _context_file_in(folder)) is None:
        raise InputError(folder, "no ctxdu.yaml here; name a file, or try `ctxdu demo`")
    return load(path, options)


def _from_text(text: str, name: str, base: Path, options: Options) -> Context:
    from ctxdu.sources import context_file, request
    from ctxdu.sources import text as plain

    data = data_in(text, name)
    if request.recognises(data):
        return request.read(data, name, options)
    if context_file.recognises(data):
        return context_file.read(data, name, base, options)
    if Path(name).name in context_file.FILE_NAMES:
        if not isinstance(data, dict):
            raise InputError(name, "expected a map of keys such as budget and plan", 1)
        return context_file.read(data, name, base, options)
    return plain.read(text, name, options)

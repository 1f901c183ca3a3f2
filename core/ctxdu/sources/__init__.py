"""Recognises a source by its content and reads it into a `Context`.

Readers are imported as they are needed, so that no command pays for the formats it does not use.
"""

import io
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxdu.io import files
from ctxdu.io.secrets import masked
from ctxdu.model import Context
from ctxdu.model.errors import InputError
from ctxdu.model.options import Options
from ctxdu.model.text import well_formed

if TYPE_CHECKING:
    from ctxdu.sources.transcript import LiveTranscript

__all__ = ["Options", "Source", "load"]


@dataclass(frozen=True)
class Source:
    """A file or folder, or text that has no file. It can be loaded again when it changes."""

    name: str
    text: str | None = field(default=None, repr=False)
    _followed: dict[object, "LiveTranscript"] = field(
        default_factory=dict, repr=False, compare=False
    )

    @property
    def path(self) -> Path | None:
        return Path(self.name) if self.text is None else None

    def load(self, options: Options | None = None) -> Context:
        options, path = options or Options(), self.path
        mask: Callable[[str], str] = masked if options.redact else str
        if path and (
            files.is_folder(path) or ((options.task or options.role) and not files.is_file(path))
        ):
            with files.filtering(mask):
                return _from_folder(path, options)
        # A pipe can be read only once, so it is read whole before it is recognised.
        text = self.text if path is None or files.is_file(path) else files.read_text(path)
        if transcript := self._transcript(text, options):
            return transcript.read(options)
        text = files.read_text(Path(self.name)) if text is None else text
        with files.filtering(mask):
            return _from_text(mask(text), self.name, path.parent if path else Path(), options)

    def _transcript(self, text: str | None, options: Options) -> "LiveTranscript | None":
        from ctxdu.io.log_lines import opened_log
        from ctxdu.sources.transcript import LiveTranscript
        from ctxdu.sources.transcript.formats import format_of

        data = None if text is None else well_formed(text).encode()
        with opened_log(Path(self.name), 1 << 20) if data is None else io.BytesIO(data) as stream:
            format = format_of(stream, self.name)
        if format is None:
            if self._followed:
                raise InputError(self.name, "it no longer holds a transcript")
            return None
        key = format, options.session
        if key not in self._followed:
            self._followed[key] = LiveTranscript(self.name, format, options.session, data)
        return self._followed[key]


def load(path: str | os.PathLike[str], options: Options | None = None) -> Context:
    """The context in a file or folder of any supported kind."""
    return Source(os.fspath(path)).load(options)


def _from_folder(folder: Path, options: Options) -> Context:
    from ctxdu.sources.settings import context_file_in

    if options.task or options.role:
        from ctxdu.sources import task as work

        return work.read(folder, options)
    if (path := context_file_in(folder)) is None:
        from ctxdu.sources import project

        return project.read(folder, options)
    return load(path, options)


def _from_text(text: str, name: str, base: Path, options: Options) -> Context:
    from ctxdu.sources import context_file, settings
    from ctxdu.sources import messages as request
    from ctxdu.sources import text as plain
    from ctxdu.sources.sniff import data_in, is_work_request
    from ctxdu.sources.transcript.formats import client_of

    data: Any = data_in(text, name)
    if client_of(data):  # A transcript in one JSON object, with its keys in an unusual order.
        return Source(name, json.dumps(data)).load(options)
    if isinstance(data, dict) and is_work_request(data):
        from ctxdu.sources import task as work

        return work.read_request(data, name, base, options)
    if options.task or options.role:
        raise InputError(name, "--task and --role need a work folder, not this file")
    if isinstance(data, list) and any(map(client_of, data[:50])):  # Its lines, saved as one array.
        return Source(name, "\n".join(map(json.dumps, data))).load(options)
    if request.recognises(data):
        return request.read(data, name, options)
    if context_file.recognises(data) or Path(name).name in settings.FILE_NAMES:
        if not isinstance(data, dict):
            raise InputError(name, "expected a map of keys such as budget and plan", 1)
        if Path(name).name in settings.FILE_NAMES and not settings.context_file_in(base):
            return _from_folder(base, options)
        return context_file.read(data, name, base, options)
    return plain.read(text, name, options, data)

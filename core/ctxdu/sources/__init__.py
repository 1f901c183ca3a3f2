"""Recognises a file or folder by its content, and reads it into a `Context`."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.files import require_reachable
from ctxdu.io.secrets import known_secrets
from ctxdu.model.context import Context, Item
from ctxdu.model.options import Options
from ctxdu.sources.offer import Offer, is_meant_as_folder

# Each module has `open_offer(offer)`, which gives a Context, or None if the offer is not of its
# kind. They are asked in this order, and imported only when their turn comes. The last two take
# whatever folder or file is left.
_REGISTRY = (
    "ctxdu.sources.trace",
    "ctxdu.sources.transcript.opening",
    "ctxdu.sources.task",
    "ctxdu.sources.messages",
    "ctxdu.sources.context_file",
    "ctxdu.sources.project",
    "ctxdu.sources.text",
)


@dataclass(frozen=True)
class Source:
    """A file or folder, or text that has no file. It can be loaded again when it changes."""

    name: str
    text: str | None = field(default=None, repr=False)
    _memory: dict[object, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def path(self) -> Path | None:
        return Path(self.name) if self.text is None else None

    def load(self, options: Options | None = None) -> Context:
        """Its texts and sizes are the real ones. Its ids and labels show no secret."""
        offer = self._offer(options or Options())
        if not offer.options.redact:
            return _opened(offer)
        with known_secrets.learning() as secrets:
            context = _opened(offer)
        return _with_masked_labels(context, cache(secrets.hide)) if secrets else context

    def _offer(self, options: Options) -> Offer:
        path = self.path
        text = self.text
        if path:
            require_reachable(path)
        if path and not files.is_file(path) and not is_meant_as_folder(path, options):
            # A pipe can be read only once, so it is read whole before it is recognised.
            text = files.read_text(path)
        base = path.parent if path else Path()
        return Offer(self.name, options, given_text=text, base=base, memory=self._memory)


def _opened(offer: Offer) -> Context:
    answers = (import_module(module).open_offer(offer) for module in _REGISTRY)
    context: Context = next(filter(None, answers))
    return context


def _with_masked_labels(context: Context, hide: Callable[[str], str]) -> Context:
    def labelled(items: tuple[Item, ...]) -> tuple[Item, ...]:
        return tuple(replace(item, label=hide(item.label), note=hide(item.note)) for item in items)

    return replace(
        context,
        components=tuple(replace(one, items=labelled(one.items)) for one in context.components),
        on_demand=labelled(context.on_demand),
        cut_earlier=labelled(context.cut_earlier),
        warnings=tuple(map(hide, context.warnings)),
        unsized=tuple(map(hide, context.unsized)),
        hide=hide,
    )


def load(path: str | os.PathLike[str], options: Options | None = None) -> Context:
    """The context in a file or folder of any supported kind."""
    return Source(os.fspath(path)).load(options)


def default_source(folder: Path, options: Options) -> tuple[Source, Options]:
    """Its context file, else its or its repository's newest transcript, else the folder."""
    # Imported late, like the sources themselves.
    from ctxdu.sources.settings import context_file_in
    from ctxdu.sources.transcript.follower import transcripts_of

    require_reachable(folder)
    if options.client is None and (path := context_file_in(folder)):
        return Source(str(path)), options
    places = files.up_to_repository(folder.resolve())
    for found in (found for place in places for found in transcripts_of(place, options.client)):
        if not found.is_subagent:
            session = options.session or found.link.session
            return Source(found.link.path), replace(options, session=session)
    return Source(str(folder)), options

"""Carries a trim's preview out, as a new session beside the original."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from ctxdu.clients import client_named
from ctxdu.clients.copying import LogCopy, Replacement, Resizing, Trimming
from ctxdu.clients.events import UnsupportedError
from ctxdu.compaction.trim import transcript_of
from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.io.references import remember
from ctxdu.io.state import Store
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.sources.transcript.ladders import BY_THE_MODEL, WindowLadders


def trimming_of(inspection: Inspection, preview: Fit) -> Trimming:
    context = transcript_of(preview)
    path = inspection.source.path
    if inspection.options.at is not None:
        raise InputError(context.name, "only the present window can be trimmed, not --at a call")
    if path is None or not files.is_file(path):
        raise InputError(context.name, "a trim needs the log's own file, to recall cuts from")
    return Trimming(
        original=context.ladders.log,
        thread=context.thread,
        replacements=list(_replacements(context.ladders, preview)),
        resizings=list(_resizings(context.ladders, preview)),
    )


def write_copy(inspection: Inspection, preview: Fit, destination: Path | None) -> LogCopy:
    """Raises InputError, with nothing written, unless the copy holds every cut."""
    trimming = trimming_of(inspection, preview)
    trimming = replace(trimming, destination=destination.absolute() if destination else None)
    try:
        copy = client_named(trimming.thread.client).lean_copy(trimming)
    except UnsupportedError as error:
        raise InputError(preview.context.name, f"cannot be trimmed: {error}") from error
    remember(trimming.original)
    files.save_as_new(copy.path, copy.text)
    if preview.choices.pins:
        Store(copy.path).change_pins(preview.choices.pins, frozenset())
        if link := copy.imported:
            Store(Path(link.path), link.session).change_pins(preview.choices.pins, frozenset())
    return copy


def _replacements(ladders: WindowLadders, preview: Fit) -> Iterator[Replacement]:
    renditions = preview.renditions
    # A block with no size has no row. It goes with the others, since they go from the front.
    thinking_goes = any(ladders.binds_thinking or r.item.role == "thinking" for r in preview.cuts)
    for index, (id, line) in enumerate(zip(ladders.ids, ladders.lines, strict=True)):
        cuts = ladders.of(index)
        if line.entry.kind == "thinking":
            if cuts and thinking_goes and not renditions.get(id):
                yield Replacement(entry=line.entry)
        elif cuts and ladders.is_cut(renditions, index):
            arguments = cuts.made[renditions[id]]
            text = renditions[id] if arguments is None else ""
            yield Replacement(entry=line.entry, text=text, arguments=arguments)


def _resizings(ladders: WindowLadders, preview: Fit) -> Iterator[Resizing]:
    savings = {row.item.id: row.saving for row in preview.cuts}
    # Both are by the number of calls that came before.
    saved: Counter[int] = Counter()
    saved_in_output: Counter[int] = Counter()
    for id, line in zip(ladders.ids, ladders.lines, strict=True):
        saved[line.call] += savings.get(id, 0)
        if line.entry.kind in BY_THE_MODEL:
            saved_in_output[line.call] += savings.get(id, 0)
    from_prompts = accumulate(saved[number] for number in range(len(ladders.calls)))
    for number, (call, from_prompt) in enumerate(zip(ladders.calls, from_prompts, strict=True), 1):
        from_output = min(saved_in_output[number], call.output or 0)
        yield Resizing(call=call, from_prompt=from_prompt, from_output=from_output)

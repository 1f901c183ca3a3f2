"""A `prepare_*` call: the content that it was given, to be fitted again as it was then."""

from dataclasses import replace
from typing import Any

from ctxdu.fit import fit
from ctxdu.model.context import Choices, Context, Renditions
from ctxdu.model.facts import CacheBreak, RecordedCut
from ctxdu.model.fitted import Fit
from ctxdu.model.options import Options
from ctxdu.sources import context_file
from ctxdu.sources.trace.lines import RecordedCall
from ctxdu.tokens import tokenizer_named

_DIFFERS = "this is not exactly the text that was sent: another version of ctxdu made it"
_REPLAYED = (
    "another version of ctxdu made this call: the bundle is the text that it sent,"
    " but the items and any other cuts are this version's"
)


def context_of(call: RecordedCall, name: str, options: Options) -> Context:
    context = replace(context_file.read_inline(call.given, name), pins=call.pins)
    sent = "".join(_lines(call))
    replay = fit(context, Choices(pins=call.pins))
    if replay.text != sent:
        context = _quoting(sent, replay)
    return replace(context, tokenizer=options.tokenizer or context.tokenizer)


def _quoting(sent: str, replay: Fit) -> Context:
    """The record wins over today's wording, until the user's choices lead to other cuts."""
    context = replay.context

    def assemble(kept: Renditions) -> str:
        return sent if kept == replay.renditions else context.assemble(kept)

    quoting = replace(context, assemble=assemble)
    warning = _REPLAYED if fit(quoting, replay.choices).text == sent else _DIFFERS
    return replace(quoting, warnings=(*context.warnings, warning))


def cause_of(call: RecordedCall, before: RecordedCall | None) -> str:
    return call.function


def cache_break(call: RecordedCall, before: RecordedCall) -> CacheBreak | None:
    lines = _lines(call)
    pairs = enumerate(zip(lines, _lines(before), strict=False))
    index = next((index for index, (new, old) in pairs if new != old), None)
    if index is None:
        return None
    headings = [line[3:].strip() for line in lines[: index + 1] if line.startswith("## ")]
    place = f"line {index + 1} ({headings[-1]})" if headings else f"line {index + 1}"
    tokenizer = context_file.earlier_tokenizer(call.given) or tokenizer_named(call.tokenizer)
    rewritten = tokenizer.count("".join(lines[index:]))
    return CacheBreak(message=None, place=place, tokens=rewritten)


def from_old_trace(data: dict[str, Any], name: str) -> RecordedCall:
    """A version 1 trace held only what its last call was given."""
    result = fit(context_file.read_inline(data, name))
    cuts = tuple(
        RecordedCut(
            id=row.item.id,
            label=row.item.label,
            action=row.action,
            reason=row.reason,
            saving=row.saving,
        )
        for row in result.cuts
    )
    return RecordedCall(
        function="prepare_subagent_context" if "task" in data else "prepare_orchestrator_context",
        time=None,
        budget=result.budget or 0,
        tokenizer=result.context.tokenizer.name,
        tokens=result.fitted,
        given_tokens=result.used,
        pins=frozenset(),
        cuts=cuts,
        sent=result.text.splitlines(keepends=True),
        given=data,
    )


def _lines(call: RecordedCall) -> list[str]:
    return [str(line) for line in call.sent]

"""Any text: Markdown by its sections, JSON so that it stays valid."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import groupby

from ctxdu.io.parsing import json_in
from ctxdu.model.context import (
    Component,
    Context,
    Count,
    Item,
    Ladder,
    Level,
    Renditions,
    Stage,
    Step,
)
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Facts, Usage
from ctxdu.model.options import Options
from ctxdu.model.text import HUGE, one_line
from ctxdu.model.work import Todo, Work
from ctxdu.pruning.code import Code
from ctxdu.pruning.data import shorten_json, sifted_data
from ctxdu.pruning.files import file_ladder, output_ladder, parsed_code
from ctxdu.pruning.ids import Ids
from ctxdu.pruning.layout import sections_cut
from ctxdu.pruning.output import is_output
from ctxdu.pruning.plans import CHECKBOX, SIGN_BOX, PlanStep, plan_from_markdown
from ctxdu.pruning.prose import GAP, shorten_text
from ctxdu.pruning.results import is_step_result, text_at
from ctxdu.pruning.sections import LABEL_WIDTH, document_items
from ctxdu.sources.offer import Offer
from ctxdu.sources.transcript.formats import lookalike
from ctxdu.text.outliers import quota_for
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

_HAS_CHECKBOX = re.compile(rf"[-*+.)] {SIGN_BOX}")
_HEADING = re.compile(r"\n#{1,6} ")
_LABELLED = 1000  # Characters, more than a label can show.
_NUMBER = r"(\d[\d,]{0,18})"
_USAGE = re.compile(rf"Token usage:\s*{_NUMBER}\s*/\s*{_NUMBER};\s*{_NUMBER}\s+remaining")


def open_offer(offer: Offer) -> Context:
    return read(offer.text, offer.name, offer.options, offer.data)


def read(text: str, name: str, options: Options, parsed: object = None) -> Context:
    """`parsed` is what the text holds as data, if it does."""
    _refuse_would_be_transcript(parsed, name, options)
    data = _json_data(text, name, parsed)
    is_huge_log = data is None and _is_huge_log(text)
    if code := parsed_code(text, name):
        ladder = partial(_code_ladder, code, name)
        items = [Item(id="text/code", label=name, text=text, ladder=ladder, origin=name)]
    elif is_huge_log:
        ladder = partial(output_ladder, text, (Stage.VITAL_DROP,))
        label = one_line(text[:_LABELLED], LABEL_WIDTH)
        items = [Item(id="text/text", label=label, text=text, ladder=ladder, origin=f"{name}:1")]
    elif data is None:
        items = document_items(text, Ids("text"), name)
    else:
        ladder = partial(_json_ladder, text, data)
        items = [Item(id="text/json", label="JSON document", text=text, ladder=ladder, origin=name)]
    tokenizer = options.tokenizer or tokenizer_named(DEFAULT_TOKENIZER)
    assemble = partial(_assemble, items)
    components = (Component("text", tuple(items)),)
    facts = _facts(text, may_hold_a_plan=data is None and not is_huge_log)
    return Context("text", name, components, tokenizer, assemble, facts=facts)


def _json_data(text: str, name: str, parsed: object) -> object:
    is_parsed = name.endswith(".json") and text.lstrip().startswith(("{", "["))
    return parsed if is_parsed and parsed is not None else json_in(text)


def _is_huge_log(text: str) -> bool:
    """Parsing one as Markdown would take long, and find no sections worth having."""
    return len(text) > HUGE and (is_output(text) or not _HEADING.search(text))


def _refuse_would_be_transcript(parsed: object, name: str, options: Options) -> None:
    """JSON Lines are nearly always meant as one, and counting them as text would mislead."""
    if what := lookalike(parsed):
        raise InputError(name, f"this looks like {what}")
    if name.endswith(".jsonl") and isinstance(parsed, list):
        first = parsed[0] if parsed else None
        if is_step_result(first):
            what = "step results; name it as working_memory in a context file"
        elif isinstance(first, dict):
            what = f"JSON Lines with the keys {one_line(', '.join(first), 60)}"
        else:
            what = "JSON Lines of plain values" if parsed else "an empty file"
        raise InputError(name, f"not a transcript of a known client: it looks like {what}")
    if options.at is not None or options.window or options.session:
        what = "text" if parsed is None else "data of another kind"
        raise InputError(name, f"not a transcript: it looks like {what}")


def _facts(text: str, *, may_hold_a_plan: bool) -> Facts:
    entries = plan_from_markdown(text) if may_hold_a_plan and _HAS_CHECKBOX.search(text) else ()
    steps = (entry for entry in entries if isinstance(entry, PlanStep))
    todos = tuple(Todo(step.title, step.status) for step in steps if CHECKBOX.match(step.line))
    usages = [Usage(*(int(n.replace(",", "")) for n in found)) for found in _USAGE.findall(text)]
    return Facts(usage=usages[-1] if usages else None, work=Work(todos=todos))


def _json_ladder(text: str, data: object, level: Level, count: Count) -> Ladder:
    empty = "[]" if isinstance(data, list) else "{}"
    sifted = cache(partial(sifted_data, data))

    def within(room: int) -> str:
        candidates = sifted(quota_for(room)) if len(text) > HUGE else data
        return shorten_json(candidates, room, count) or empty

    steps = (
        Step((Stage.SUMMARY,), "long values and lists were shortened", within),
        Step((Stage.VITAL_DROP,), "no room left"),
    )
    return Ladder(text_at(text, level, count), steps)


def _code_ladder(code: Code, name: str, level: Level, count: Count) -> Ladder:
    ladder = file_ladder(code.text, name, code, str, (Stage.DETAIL,), level, count)
    start = Step(
        (Stage.STUB,),
        "start of the outline",
        lambda room: shorten_text(code.outline(), max(room, 4), count),
    )
    return Ladder(ladder.top, (*ladder.steps, start, Step((Stage.VITAL_DROP,), "no room left")))


def _assemble(items: Sequence[Item], renditions: Renditions) -> str:
    parts: list[str] = []
    present = (item for item in items if item.id in renditions)
    for is_kept, run in groupby(present, key=lambda item: bool(renditions[item.id])):
        if is_kept:
            parts += (renditions[item.id] for item in run)
            continue
        before = parts[-1] if parts else ""
        marker = sections_cut(list(run), before)
        if marker != GAP or not before.rstrip().endswith(GAP):
            parts.append(f"{marker}\n")
    lines = (part if part.endswith("\n") else f"{part}\n" for part in parts[:-1])
    return "".join([*lines, *parts[-1:]])

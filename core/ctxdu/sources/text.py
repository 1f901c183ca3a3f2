"""Any text: Markdown by its sections, JSON so that it stays valid."""

from collections.abc import Sequence
from functools import partial

from ctxdu.facts import Facts, Todo
from ctxdu.items.document import document_items
from ctxdu.items.ids import Ids
from ctxdu.items.plan_steps import CHECKBOX, PlanStep, plan_from_markdown
from ctxdu.items.results import Result
from ctxdu.model import Component, Context, Item, Ladder, Level, Renditions, Stage, Step
from ctxdu.shorten.data import json_in, shorten_json
from ctxdu.shorten.text import GAP
from ctxdu.sources.options import Options
from ctxdu.tokens import DEFAULT_TOKENIZER, Count, tokenizer_named


def read(text: str, name: str, options: Options) -> Context:
    data = json_in(text)
    if data is None:
        items = document_items(text, Ids("text"), name)
    else:
        items = [Item("text/json", "JSON document", text, partial(_json_ladder, text, data), name)]
    tokenizer = options.tokenizer or tokenizer_named(DEFAULT_TOKENIZER)
    assemble = partial(_assemble, items)
    components = (Component("text", tuple(items)),)
    return Context("text", name, components, tokenizer, assemble, facts=_facts(text))


def _facts(text: str) -> Facts:
    entries = plan_from_markdown(text) if CHECKBOX.search(text) else ()
    steps = (entry for entry in entries if isinstance(entry, PlanStep))
    return Facts(todos=tuple(Todo(s.title, s.status) for s in steps if CHECKBOX.match(s.line)))


def _json_ladder(text: str, data: object, level: Level, count: Count) -> Ladder:
    empty = "[]" if isinstance(data, list) else "{}"
    steps = (
        Step(
            (Stage.SUMMARY,),
            "long values and lists",
            lambda room: shorten_json(data, room, count) or empty,
        ),
        Step((Stage.VITAL_DROP,), "no room left"),
    )
    return Ladder(Result("", "", text).at(level, count), steps)


def _assemble(items: Sequence[Item], renditions: Renditions) -> str:
    parts: list[str] = []
    for item in items:
        text = renditions.get(item.id)
        if text and parts and not parts[-1].endswith("\n"):
            parts.append("\n")
        if text:
            parts.append(text)
        elif text == "" and not (parts and parts[-1].rstrip().endswith(GAP)):
            parts.append(f"{GAP}\n")
    return "".join(parts)

"""Everything that the gate says, on screen and headless alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ctxdu.compaction import presets
from ctxdu.compaction.command import Phrase
from ctxdu.compaction.forecast import forecast
from ctxdu.io.secrets import masked
from ctxdu.model import Waste
from ctxdu.model.facts import Usage
from ctxdu.model.fitted import Fit
from ctxdu.model.text import one_line, title_of
from ctxdu.sources.settings import Preset

ALWAYS_KEPT = _STEP, _FILE = "step in progress", "last edited file"
REMINDER = "Once compaction ends, type `continue` to carry on."
# The step and the file are cut to these only so that both always have room.
_LONGEST_STEP, _LONGEST_PATH, _LONGEST_GOAL = 290, 220, 160
_DISCARDS_OFFERED, _WORTH_AN_AMBIGUOUS_NAME = 6, 200
Mask = Callable[[str], str]


@dataclass(frozen=True)
class Wishes:
    """What the user asks of the command, beyond what the work shows."""

    preset: Preset | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    preserve: Sequence[str] = ()
    discard: Sequence[str] = ()
    redact: bool = True


@dataclass(frozen=True)
class Gate:
    opening: tuple[str, ...]
    """The usage line, the question and the run's summary."""
    preserve: tuple[Phrase, ...]
    discard: tuple[Phrase, ...]
    forecast: tuple[str, ...]
    caveat: str
    """Set where the client ignores the command's arguments."""
    reminder: str
    bare_command: str = ""
    """The client's command, where it cannot be told what to preserve."""


def gate_for(result: Fit, wishes: Wishes) -> Gate:
    facts, preset = result.context.facts, wishes.preset or presets.WITHOUT_A_PRESET
    mask: Mask = masked if wishes.redact else str
    known = presets.resolved({"summary": facts.title, "branch": facts.branch})
    values = preset.values | known | presets.resolved(wishes.values)
    values = {name: mask(value) for name, value in values.items()}

    def asked(given: Sequence[str], templates: Sequence[str]) -> Iterator[Phrase]:
        yield from map(Phrase, given)
        for wordings in (presets.filled(template, values) for template in templates):
            yield from (Phrase(w, fallback="".join(wordings[1:2])) for w in wordings[:1])

    first, rest = _at_stake(result, mask)
    preserve = [*first, *asked(wishes.preserve, preset.preserve), *rest]
    if values.get("branch") and not any("{branch}" in entry for entry in preset.preserve):
        preserve.append(Phrase(values["branch"], "branch"))
    discard = [*asked(wishes.discard, preset.discard), *_dead_weight(result)]
    run = f"Run: {' '.join(values['summary'].split())}" if "summary" in values else ""
    return Gate(
        opening=tuple(filter(None, (usage_line(result), _question(wishes.preset, values), run))),
        preserve=tuple(
            dict.fromkeys(replace(phrase, text=mask(phrase.text)) for phrase in preserve)
        ),
        discard=tuple(dict.fromkeys(replace(phrase, text=mask(phrase.text)) for phrase in discard)),
        forecast=tuple(map(mask, forecast(result))),
        caveat=_caveat(result),
        reminder=REMINDER if wishes.preset else "",
        bare_command=_bare_command(result),
    )


def _bare_command(result: Fit) -> str:
    transcript = result.context.facts.transcript
    if transcript is None or transcript.compact_takes_text:
        return ""
    return transcript.compact_command


def _caveat(result: Fit) -> str:
    transcript = result.context.facts.transcript
    if transcript is None or transcript.compact_takes_text:
        return ""
    client = transcript.client_title
    return f"{client} ignores the text after /compact; paste a handoff bundle instead."


def usage_line(result: Fit) -> str:
    usage = result.context.facts.usage
    if usage is None and result.budget and result.context.budget_is_window:
        usage = Usage(result.used, result.budget, max(0, result.budget - result.used))
    if usage is None or not usage.total:
        return ""
    percent = usage.used * 100 // usage.total
    return f"[Context: {percent}% used -- {usage.remaining // 1000}k remaining]"


def _question(preset: Preset | None, values: Mapping[str, str]) -> str:
    question = "Compact the context before continuing?"
    if preset is None:
        return question
    phase = next(iter(presets.filled(preset.phase, values)), "This phase")
    why = next(iter(presets.filled(preset.why, values)), "its results are recorded")
    return f"{phase} is complete, and its detail can go: {why.rstrip('.')}. {question}"


def _at_stake(result: Fit, mask: Mask) -> tuple[list[Phrase], list[Phrase]]:
    """What always has room, and then the rest in order of importance."""
    work = result.context.facts.work
    todos = [todo for todo in work.todos if todo.item not in result.choices.drops]
    active = [
        Phrase(one_line(mask(t.title), _LONGEST_STEP), _STEP) for t in todos if t.status == "active"
    ]
    newest = [
        path if len(path) <= _LONGEST_PATH else "…" + path[-_LONGEST_PATH:]
        for path in work.edited[:1]
    ]
    first = [*active[:1], *(Phrase(path, _FILE) for path in newest), *active[1:]]
    edited = work.edited[1:] if work.edited else work.ever_edited
    plan_title = mask(work.plan).strip("# \n").partition("\n")[0]
    return first, [
        *(Phrase(item.label, "pinned", item=item.id) for item in result.pinned),
        *([Phrase(one_line(mask(work.goal.text), _LONGEST_GOAL), "goal")] if work.goal else []),
        *(Phrase(todo.title, "open steps") for todo in todos if todo.status == "open"),
        *([Phrase(one_line(plan_title, 80), "approved plan")] if plan_title else []),
        *(Phrase(path, "edited files") for path in edited),
        *(Phrase(one_line(mask(e.command), 80), "unresolved failure of") for e in work.errors),
    ]


def _dead_weight(result: Fit) -> Iterator[Phrase]:
    """What the user dropped, then the largest cuts. Nothing open or pinned is offered."""
    context, chosen = result.context, result.choices.drops
    names = {row.item.id: title_of(c.name) for c in result.components for row in c.items}
    spared = {todo.item for todo in context.facts.work.todos if todo.is_open} | result.choices.pins
    # To name an old todo list under Discard would invite losing the current one.
    spared |= {id for id, name in names.items() if name == "plan" and context.is_window}
    spared |= chosen
    offered = [row for row in result.cuts if row.item.id not in spared]
    in_use = {row.item.label for row in result.items() if row.action == "keep"}
    for row in result.cuts:
        if row.item.id in chosen and row.action == "drop":
            yield Phrase(row.item.label, names[row.item.id])
    for row in offered[:_DISCARDS_OFFERED]:
        if row.item.waste:
            # A small saving is not worth a name that also covers something still in use.
            if row.saving >= _WORTH_AN_AMBIGUOUS_NAME or row.item.label not in in_use:
                is_old = row.item.waste is Waste.LARGE_AND_OLD
                yield Phrase(row.item.label, "old output of" if is_old else "superseded output of")
        elif not context.is_window or row.action == "drop":
            yield Phrase(
                row.item.label, ("" if row.action == "drop" else "detail of ") + names[row.item.id]
            )

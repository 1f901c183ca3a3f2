"""Everything that the gate says, on screen and headless alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ctxdu.compaction import lists, presets
from ctxdu.compaction.command import Command, Phrase
from ctxdu.compaction.forecast import forecast
from ctxdu.io.secrets import masked
from ctxdu.model.amounts import thousands
from ctxdu.model.facts import Usage
from ctxdu.model.fitted import Fit
from ctxdu.model.options import Preset

REMINDER = "Once compaction ends, type `continue` to carry on."
_QUESTION = "Compact the context before continuing?"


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
    """The usage line, the room that is left, the question and the run's summary."""
    preserve: tuple[Phrase, ...]
    discard: tuple[Phrase, ...]
    forecast: tuple[str, ...]
    caveat: str
    """Set where the client's command takes no text."""
    reminder: str
    bare_command: str = ""
    """The client's command, where it cannot be told what to preserve."""


def gate_for(result: Fit, wishes: Wishes) -> Gate:
    mask: Callable[[str], str] = masked if wishes.redact else str
    preset = wishes.preset or presets.WITHOUT_A_PRESET
    values = {name: mask(value) for name, value in _values(result, preset, wishes).items()}
    preset_names_branch = any("{branch}" in entry for entry in preset.preserve)
    branch = "" if preset_names_branch else values.get("branch", "")

    def safe(phrases: Iterable[Phrase]) -> tuple[Phrase, ...]:
        distinct: dict[str, Phrase] = {}
        for phrase in phrases:
            distinct.setdefault(str(phrase), replace(phrase, text=mask(phrase.text)))
        return tuple(distinct.values())

    first = [*lists.task_in_hand(result), *_asked_for(wishes.preserve, preset.preserve, values)]
    to_discard = _asked_for(wishes.discard, preset.discard, values)
    bare_command = caveat = ""
    if (transcript := result.context.facts.transcript) and not transcript.compact_takes_text:
        bare_command = transcript.compact_command
        caveat = f"{transcript.client_title} takes no text after {bare_command}."
    return Gate(
        opening=_opening(result, wishes.preset, values),
        preserve=safe([*first, *lists.places(result, branch), *lists.earlier_messages(result)]),
        discard=safe([*to_discard, *lists.discardable(result)]),
        forecast=tuple(map(mask, forecast(result))),
        caveat=caveat,
        reminder=REMINDER if wishes.preset else "",
        bare_command=bare_command,
    )


def usage_line(result: Fit) -> str:
    usage = result.context.facts.usage
    if usage is None and result.budget and result.context.budget_is_window:
        remaining = max(0, result.budget - result.used)
        usage = Usage(used=result.used, total=result.budget, remaining=remaining)
    if usage is None or not usage.total:
        return ""
    return f"[Context: {usage.percent}% used -- {usage.remaining // 1000}k remaining]"


def _room_line(result: Fit) -> str:
    """The usage line is of the whole window, but the client compacts before that is full."""
    transcript = result.context.facts.transcript
    compacts_at = result.context.budget
    if transcript is None or not compacts_at:
        return ""
    reserve = transcript.window - compacts_at
    moment = f"at {thousands(reserve)} remaining" if reserve > 0 else "when none remains"
    due = ", so it is due" if result.used >= compacts_at else ""
    return f"Auto-compaction starts {moment}{due}."


def _values(result: Fit, preset: Preset, wishes: Wishes) -> dict[str, str]:
    """What fills the placeholders. The user's own values outrank those that were found."""
    facts = result.context.facts
    found = {"summary": facts.title, "branch": facts.work.branch or facts.branch}
    return {**preset.values, **presets.resolved(found), **presets.resolved(wishes.values)}


def _asked_for(
    given: Sequence[str], templates: Sequence[str], values: Mapping[str, str]
) -> Iterator[Phrase]:
    for text in given:
        yield Phrase(text)
    for template in templates:
        if wordings := presets.filled(template, values):
            yield Phrase(wordings[0], fallback=wordings[-1])


def _opening(result: Fit, preset: Preset | None, values: Mapping[str, str]) -> tuple[str, ...]:
    lines = [usage_line(result), _room_line(result), _question(preset, values)]
    if "summary" in values:
        lines.append(f"Run: {' '.join(values['summary'].split())}")
    return tuple(line for line in lines if line)


def _question(preset: Preset | None, values: Mapping[str, str]) -> str:
    if preset is None:
        return _QUESTION
    phase = next(iter(presets.filled(preset.phase, values)), "This phase")
    why = next(iter(presets.filled(preset.why, values)), "its results are recorded")
    return f"{phase} is complete, and its detail can go: {why.rstrip('.')}. {_QUESTION}"


@dataclass(frozen=True)
class PasteSteps:
    pastes: tuple[str, ...]
    """The command, and then any message that is to be sent once the compaction has ended."""
    left_out: tuple[Phrase, ...]
    """What these have no room for."""
    reminder: str


def delivery_for(gate: Gate, command: Command) -> PasteSteps:
    if not gate.bare_command:
        return PasteSteps((command.line,), command.left_out, gate.reminder)
    if not command.follow_up:
        return PasteSteps((gate.bare_command,), (), gate.reminder)
    pastes = gate.bare_command, command.follow_up
    return PasteSteps(pastes, command.left_out_of_follow_up, gate.reminder)

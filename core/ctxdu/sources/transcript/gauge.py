"""Local sizes for entries, with the tokenizer and scale that best fit a transcript's own growth."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ctxdu.clients.events import Call, Entry, Event
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.model import Tokenizer
from ctxdu.tokens import claude, tokenizer_named
from ctxdu.tokens.images import image_tokens

CountWith = Callable[[Tokenizer, str], int]

_SAMPLES, _LEAST_SAMPLE_CHARACTERS, _MOST_SAMPLE_CHARACTERS = 9, 900, 20_000
_LONGEST_COUNTED_WHOLE, _SLICES, _SLICE_LENGTH = 2000, 8, 150
_LOOSE = 0.3
_OTHER_VOCABULARY = {"claude": "claude-legacy", "claude-legacy": "claude"}
_ROUGH_SCALES = {"claude": 1.8, "claude-legacy": 1.4}


@dataclass(frozen=True)
class Gauge:
    tokenizer: Tokenizer
    count: CountWith
    family: str
    """The tokenizer that the model uses, which sets the framing and the cost of images."""
    scale: float = 1.0
    extras: dict[str, int] = field(default_factory=dict)
    """By tool, what the client has been adding to results without logging it."""

    @property
    def tolerance(self) -> float:
        """How far a true size may be from a local one before something else must explain it."""
        if self.tokenizer.name == "chars":
            return 0.6
        is_own = self.tokenizer.exact or (
            self.tokenizer.name in _OTHER_VOCABULARY and claude.has_ctok()
        )
        if not is_own or self.tokenizer.name != self.family:
            return _LOOSE
        return 0.08 if self.tokenizer.exact else 0.15

    def weight(self, entry: Entry) -> int:
        """A size good enough to divide measured growth by. ctok is slow, so it counts a sample."""
        is_slow = self.tokenizer.name in _OTHER_VOCABULARY and claude.has_ctok()
        if not is_slow or len(entry.text) <= _LONGEST_COUNTED_WHOLE:
            return self.size(entry)
        stride = len(entry.text) // _SLICES
        starts = (entry.text.rfind(" ", at, at + 20) for at in range(0, stride * _SLICES, stride))
        sample = "".join(
            entry.text[max(at, n * stride) :][:_SLICE_LENGTH] for n, at in enumerate(starts)
        )
        return self.size(entry, self.count(self.tokenizer, sample) * len(entry.text) // len(sample))

    def size(self, entry: Entry, tokens: int | None = None) -> int:
        tokens = self.count(self.tokenizer, entry.text) if tokens is None else tokens
        is_claude = self.family in _OTHER_VOCABULARY
        if entry.kind == "call":
            arguments = entry.tool.arguments if entry.tool else None
            frame = 34 + 14 * len(arguments) if is_claude and isinstance(arguments, dict) else 14
        else:
            frame = {"result": 11, "request": 4, "reply": 2, "skill": 0}.get(entry.kind, 2)
        images = sum(image_tokens(pixels, self.family) for pixels in entry.images)
        return round(tokens * self.scale) + frame + images + entry.unlogged

    def forecast(self, entry: Entry) -> int:
        """The size of an entry that no call has measured yet."""
        name = entry.tool.name if entry.tool and entry.kind == "result" else ""
        return max(1, self.size(entry) + self.extras.get(name, 0))


@dataclass(frozen=True)
class _Sample:
    growth: int
    entries: list[Entry]


def calibrated(
    events: Sequence[Event], model: str, count: CountWith, chosen: Tokenizer | None, *, rough: bool
) -> Gauge:
    own = tokenizer_for_model(model)
    gauge = Gauge(tokenizer=chosen or own, count=count, family=own.name)
    if rough:
        gauge = Gauge(
            tokenizer=tokenizer_named("chars"),
            count=count,
            family=own.name,
            scale=_ROUGH_SCALES.get(own.name, 1.0),
        )
    samples = list(_samples(events, model))
    if not samples:
        return gauge
    ratio = _ratio(gauge, samples)
    # Some models are labelled with one version and use the other's vocabulary.
    is_other = ratio > 1.2 if own.name == "claude-legacy" else ratio < 0.87
    if is_other and len(samples) > 1 and not (chosen or rough) and own.name in _OTHER_VOCABULARY:
        name = _OTHER_VOCABULARY[own.name]
        other = Gauge(tokenizer=tokenizer_named(name), count=count, family=name)
        if _error(other, samples) < _error(gauge, samples) / 2:
            gauge, ratio = other, _ratio(other, samples)
    if gauge.tolerance >= _LOOSE:
        # Few samples move the scale only part of the way, and none can move it far.
        weight = len(samples) / (len(samples) + 1)
        return replace(gauge, scale=gauge.scale * (1 + (min(1.5, max(0.7, ratio)) - 1) * weight))
    return replace(gauge, extras=_extras(gauge, samples))


def _samples(events: Sequence[Event], model: str) -> Iterator[_Sample]:
    """The latest intervals in which nothing but tool results of plain text was added."""
    later: Call | None = None
    entries: list[Entry] = []
    found = characters = 0
    for event in reversed(events):
        if isinstance(event, Entry):
            entries.append(event)
            continue
        if isinstance(event, Call) and later and event.model == later.model == model:
            length = sum(len(entry.text) for entry in entries)
            is_plain = all(e.kind == "result" and not (e.images or e.stretch) for e in entries)
            growth = later.prompt - event.prompt - (event.output or 0)
            entries += event.response if event.output is None else []
            if is_plain and length >= _LEAST_SAMPLE_CHARACTERS and growth > 0:
                yield _Sample(growth=growth, entries=entries)
                found, characters = found + 1, characters + length
                if found == _SAMPLES or (found > 2 and characters > _MOST_SAMPLE_CHARACTERS):
                    return
        later, entries = event if isinstance(event, Call) else None, []


def _median(values: Iterable[float]) -> float:
    """Importing statistics would cost the status line more than all its sums."""
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def _ratio(gauge: Gauge, samples: Sequence[_Sample]) -> float:
    return _median(s.growth / max(1, sum(map(gauge.size, s.entries))) for s in samples)


def _error(gauge: Gauge, samples: Sequence[_Sample]) -> float:
    return _median(abs(1 - sum(map(gauge.size, s.entries)) / s.growth) for s in samples)


def _extras(gauge: Gauge, samples: Sequence[_Sample]) -> dict[str, int]:
    gaps: dict[str, list[float]] = {}
    for sample in samples:
        tools = [e.tool.name for e in sample.entries if e.kind == "result" and e.tool]
        gap = (sample.growth - sum(map(gauge.size, sample.entries))) / max(1, len(tools))
        for name in set(tools) if abs(gap) < 300 else ():
            gaps.setdefault(name, []).append(gap)
    return {name: round(_median(found)) for name, found in gaps.items()}

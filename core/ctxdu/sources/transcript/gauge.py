"""Local sizes for entries, by the tokenizer and scale that best fit the transcript's growth."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ctxdu.clients.events import Call, Entry, Event
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.model.context import Tokenizer
from ctxdu.tokens import claude, tokenizer_named
from ctxdu.tokens.media import image_tokens

CountWith = Callable[[Tokenizer, str], int]

CLAUDE_TOKENIZERS = ("claude", "claude-legacy")

# How far a true size may be from a local one. Chosen, not fitted; `make accuracy` shows the errors.
_EXACT_TOLERANCE = 0.08
_CTOK_TOLERANCE = 0.15
LOOSE_TOLERANCE = 0.3
_LENGTH_TOLERANCE = 0.6

# The tokens around a text. Set by hand from real usage, with no command that refits them;
# `make accuracy` shows what a change does.
_FRAMES = {"result": 11, "request": 4, "skill": 0, "call": 14}
_PLAIN_FRAME = 2
_CLAUDE_CALL_FRAME = 34
_CLAUDE_ARGUMENT_FRAME = 14
_CLAUDE_PARALLEL_RESULT_FRAME = 31

# Chosen for speed: ctok counts a longer text from a few slices of it.
_LONGEST_COUNTED_WHOLE = 2000
_SLICES = 8
_SLICE_LENGTH = 150
_LONGEST_WORD = 20

# Tokens for every four characters. Chosen as a start, which each transcript's own growth then
# corrects. `make constants` prints the median for real tool results beside each.
ROUGH_SCALES = {"claude": 1.8, "claude-legacy": 1.4}

# The rest are chosen, not fitted. `make accuracy` shows what a change to one does.
_MOST_SAMPLES = 9
_FEWEST_SAMPLES = 3
_ENOUGH_CHARACTERS = 20_000
_SHORTEST_SAMPLE = 900
_SMALLEST_RATIO = 0.7
_LARGEST_RATIO = 1.5
_LARGEST_EXTRA = 300
# Claude's newer vocabulary makes more tokens of the same text, so growth gives it away.
_RATIO_OF_NEWER_VOCABULARY = 1.2
_RATIO_OF_OLDER_VOCABULARY = 0.87


@dataclass(frozen=True, kw_only=True)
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
            return _LENGTH_TOLERANCE
        if self.tokenizer.name != self.family:
            return LOOSE_TOLERANCE
        if self.tokenizer.exact:
            return _EXACT_TOLERANCE
        return _CTOK_TOLERANCE if self._uses_ctok else LOOSE_TOLERANCE

    @property
    def _uses_ctok(self) -> bool:
        return self.tokenizer.name in CLAUDE_TOKENIZERS and claude.has_ctok()

    def size(self, entry: Entry) -> int:
        if not entry.is_text_sent:
            return _CLAUDE_CALL_FRAME
        return self._whole_size(entry, self.count(self.tokenizer, entry.text))

    def weight(self, entry: Entry) -> int:
        """A size good enough to divide measured growth by. ctok is slow, so it counts a sample."""
        is_long = entry.is_text_sent and len(entry.text) > _LONGEST_COUNTED_WHOLE
        if not (self._uses_ctok and is_long):
            return self.size(entry)
        sample = _slices_of(entry.text)
        text_tokens = self.count(self.tokenizer, sample) * len(entry.text) // len(sample)
        return self._whole_size(entry, text_tokens)

    def estimate(self, entry: Entry) -> int:
        """The size of an entry that no call has measured yet."""
        name = entry.tool.name if entry.tool and entry.kind == "result" else ""
        return max(1, self.size(entry) + self.extras.get(name, 0))

    def _whole_size(self, entry: Entry, text_tokens: int) -> int:
        images = sum(image_tokens(pixels, self.family) for pixels in entry.images)
        return round(text_tokens * self.scale) + self.frame(entry) + images + entry.unlogged

    def frame(self, entry: Entry) -> int:
        arguments = entry.tool.arguments if entry.tool and entry.kind == "call" else None
        if self.family in CLAUDE_TOKENIZERS and isinstance(arguments, dict):
            return _CLAUDE_CALL_FRAME + _CLAUDE_ARGUMENT_FRAME * len(arguments)
        if self.family in CLAUDE_TOKENIZERS and entry.is_one_of_several:
            return _CLAUDE_PARALLEL_RESULT_FRAME
        return _FRAMES.get(entry.kind, _PLAIN_FRAME)


def _slices_of(text: str) -> str:
    """Evenly spaced, and each starting between words where it can."""
    stride = len(text) // _SLICES
    slices = []
    for position in range(0, stride * _SLICES, stride):
        start = max(position, text.rfind(" ", position, position + _LONGEST_WORD))
        slices.append(text[start : start + _SLICE_LENGTH])
    return "".join(slices)


class _Interval(NamedTuple):
    """What entered between two calls, and what it cost."""

    growth: int
    entries: list[Entry]

    def size_by(self, gauge: Gauge) -> int:
        return sum(map(gauge.size, self.entries))


def calibrated(
    events: Sequence[Event], model: str, count: CountWith, chosen: Tokenizer | None, *, rough: bool
) -> Gauge:
    own = tokenizer_for_model(model)
    gauge = Gauge(tokenizer=chosen or own, count=count, family=own.name)
    if rough:
        scale = ROUGH_SCALES.get(own.name, 1.0)
        gauge = replace(gauge, tokenizer=tokenizer_named("chars"), scale=scale)
    samples = _samples(events, model)
    if not samples:
        return gauge
    # One sample tells the vocabularies apart only if the counts are close ones.
    can_tell = len(samples) > 1 or gauge.tolerance < LOOSE_TOLERANCE
    if can_tell and not (chosen or rough):
        gauge = _with_best_vocabulary(gauge, samples)
    if gauge.tolerance >= LOOSE_TOLERANCE:
        return _rescaled(gauge, samples)
    return replace(gauge, extras=_extras(gauge, samples))


def _with_best_vocabulary(gauge: Gauge, samples: Sequence[_Interval]) -> Gauge:
    """Some Claude models are labelled with one version and use the other's vocabulary."""
    if gauge.family == "claude-legacy" and _ratio(gauge, samples) > _RATIO_OF_NEWER_VOCABULARY:
        name = "claude"
    elif gauge.family == "claude" and _ratio(gauge, samples) < _RATIO_OF_OLDER_VOCABULARY:
        name = "claude-legacy"
    else:
        return gauge
    other = replace(gauge, tokenizer=tokenizer_named(name), family=name)
    return other if _error(other, samples) < _error(gauge, samples) / 2 else gauge


def _rescaled(gauge: Gauge, samples: Sequence[_Interval]) -> Gauge:
    """Few samples move the scale only part of the way, and none can move it far."""
    ratio = min(_LARGEST_RATIO, max(_SMALLEST_RATIO, _ratio(gauge, samples)))
    confidence = len(samples) / (len(samples) + 1)
    return replace(gauge, scale=gauge.scale * (1 + (ratio - 1) * confidence))


def _samples(events: Sequence[Event], model: str) -> list[_Interval]:
    """The latest intervals in which nothing but tool results of plain text was added."""
    samples = []
    characters = 0
    for earlier, entries, later in _between_calls(events):
        length = sum(len(entry.text) for entry in entries)
        growth = later.prompt - earlier.prompt - (earlier.output or 0)
        is_comparable = earlier.model == later.model == model and all(map(_is_plain, entries))
        if not is_comparable or length < _SHORTEST_SAMPLE or growth <= 0:
            continue
        if earlier.output is None:
            entries += earlier.response  # Its size is unknown, so it is part of the growth.
        samples.append(_Interval(growth=growth, entries=entries))
        characters += length
        has_enough = len(samples) >= _FEWEST_SAMPLES and characters > _ENOUGH_CHARACTERS
        if has_enough or len(samples) == _MOST_SAMPLES:
            break
    return samples


def _between_calls(events: Sequence[Event]) -> Iterator[tuple[Call, list[Entry], Call]]:
    """Each two calls with only entries between them, the latest first."""
    later: Call | None = None
    entries: list[Entry] = []
    for event in reversed(events):
        if isinstance(event, Entry):
            entries.append(event)
            continue
        if isinstance(event, Call) and later:
            yield event, entries, later
        later = event if isinstance(event, Call) else None
        entries = []


def _is_plain(entry: Entry) -> bool:
    return entry.kind == "result" and not (entry.images or entry.stretch or entry.brings)


def _median(values: Iterable[float]) -> float:
    """Importing statistics would cost the status line more than all its sums."""
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def _ratio(gauge: Gauge, samples: Sequence[_Interval]) -> float:
    return _median(sample.growth / max(1, sample.size_by(gauge)) for sample in samples)


def _error(gauge: Gauge, samples: Sequence[_Interval]) -> float:
    return _median(abs(1 - sample.size_by(gauge) / sample.growth) for sample in samples)


def _extras(gauge: Gauge, samples: Sequence[_Interval]) -> dict[str, int]:
    """By tool, the usual gap between a result's growth and its local size."""
    gaps: dict[str, list[float]] = {}
    for sample in samples:
        results = [entry for entry in sample.entries if entry.kind == "result"]
        tools = [result.tool.name for result in results if result.tool]
        gap = (sample.growth - sample.size_by(gauge)) / max(1, len(tools))
        if abs(gap) < _LARGEST_EXTRA:
            for name in set(tools):
                gaps.setdefault(name, []).append(gap)
    # The added zero keeps one odd result from setting what is expected of the rest.
    return {name: round(_median([0, *found])) for name, found in gaps.items()}

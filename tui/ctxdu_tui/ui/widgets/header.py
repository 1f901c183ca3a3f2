"""The top of the screen: what is open, what to do next, and the whole context as a bar."""

from collections.abc import Iterator
from pathlib import Path, PurePath

from rich.text import Text
from textual.widget import Widget

from ctxdu.compaction.verdict import Verdict, calls_left
from ctxdu.inspection.places import near_names
from ctxdu.inspection.snapshots import Snapshot
from ctxdu.io.files import working_folder
from ctxdu.model.amounts import thousands
from ctxdu.model.context import Context
from ctxdu.model.fitted import Fit
from ctxdu.model.text import one_line
from ctxdu.outputs import wording
from ctxdu.outputs.masking import outgoing
from ctxdu_tui.cells import clipped_label
from ctxdu_tui.safe_text import safe, safe_line
from ctxdu_tui.ui.advice import Advice
from ctxdu_tui.ui.look import Palette, palette_for
from ctxdu_tui.ui.tree import is_pruned
from ctxdu_tui.ui.widgets.bars import bar

_BRAND = "ctxdu "
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_SECONDS_A_FRAME = 0.1
_NARROWEST_WITH_SETTINGS = 60
_SHORTEST_NAME = 8
_NAME_WIDTH = 6
_LONGEST_TITLE = 120


class TitleBar(Widget):
    """Spins while work is under way."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._source = _last_two_parts(name)
        self._settings = ""
        self._snapshot: Snapshot | None = None
        self._frame = 0

    def on_mount(self) -> None:
        self._spinner = self.set_interval(_SECONDS_A_FRAME, self._spin)

    def show(self, snapshot: Snapshot) -> None:
        context = snapshot.fit.context
        self._source = context.facts.title or _first_request(context) or _short_name(context)
        *settings, verbosity = wording.settings(snapshot.fit)
        if snapshot.fit.has_pruning:
            settings.append(verbosity)
        self._settings = "" if context.is_awaited else " · ".join(settings)
        self._snapshot = snapshot
        self.refresh()

    def set_busy(self, busy: bool) -> None:
        if busy:
            self._spinner.resume()
        else:
            self._spinner.pause()
            self._frame = 0
            self.refresh()

    def _spin(self) -> None:
        self._frame += 1
        self.refresh()

    def render(self) -> Text:
        palette = palette_for(self.app.current_theme)
        width = self.size.width
        status = self._status(palette)
        settings = self._settings if width >= _NARROWEST_WITH_SETTINGS else ""
        room = width - len(_BRAND) - len(status) - len(settings) - 2
        name = clipped_label(safe_line(self._source), max(_SHORTEST_NAME, room)).rstrip()
        left = Text.assemble((_BRAND, f"bold {palette.accent}"), name, status)
        gap = " " * max(1, width - left.cell_len - len(settings))
        return Text.assemble(left, gap, (settings, palette.muted), no_wrap=True)

    def _status(self, palette: Palette) -> Text:
        if self._frame:
            return Text(f" {_SPINNER[self._frame % len(_SPINNER)]} counting", palette.warning)
        snapshot = self._snapshot
        if snapshot and snapshot.error:
            return Text(" ● stale", palette.bad)
        if snapshot and snapshot.fit.context.is_awaited:
            return Text(" ○ waiting", palette.warning)
        return Text(" ● live" if snapshot and snapshot.inspection.source.path else "", palette.good)


def _first_request(context: Context) -> str:
    """As the sessions table names a transcript that has no title."""
    requests = context.facts.work.quotes("request") if context.facts.transcript else []
    return one_line(outgoing(requests[0].text), _LONGEST_TITLE) if requests else ""


def _short_name(context: Context) -> str:
    """A transcript is named by its working folder, since its own folder's name is encoded."""
    if context.facts.transcript and context.facts.folder:
        return f"{PurePath(context.facts.folder).name}/{PurePath(context.name).name}"
    return _last_two_parts(context.name)


def _last_two_parts(path: str) -> str:
    return "/".join(PurePath(path).parts[-2:]) or (working_folder() or PurePath()).name


def waiting_note(source: Path) -> Text:
    """Stands in for the figures while the file has not been written yet."""
    heading = f"Waiting for {safe_line(str(source))}, which has not been written yet.\n"
    advice = "A trace opens here with its first call. If the name is mistyped, press q."
    if guesses := " or ".join(safe_line(str(guess)) for guess in near_names(source)):
        advice = f"Did you mean {guesses}? Press o, then Enter, to open it."
    return Text.assemble((heading, "bold"), advice)


class Banner(Widget):
    _advice: Advice | None = None

    def show(self, advice: Advice) -> None:
        self._advice = advice
        self.refresh(layout=True)

    def render(self) -> Text:
        advice = self._advice
        if advice is None:
            return Text()
        palette = palette_for(self.app.current_theme)
        colours = {"good": palette.good, "warning": palette.warning, "bad": palette.bad}
        colour = colours.get(advice.tone, palette.accent)
        badge = f" {safe_line(advice.headline)} "
        lines = Text.assemble((badge, f"bold reverse {colour}"), " ")
        lines.append(_with_keys(advice.reason, palette))
        if advice.key:
            has_room = len(lines) + len(" Press k.") <= self.size.width
            prompt = f" Press `{advice.key}`." if has_room else f" (`{advice.key}`)"
            lines.append(_with_keys(prompt, palette))
        if advice.outlook:
            outlook = _with_keys(f"\n{advice.outlook}", palette)
            outlook.highlight_regex(r"[~<]?\$\d[\d,]*\.\d\d|~?\d[\d,]*[k+]?", f"bold {colour}")
            lines.append(outlook)
        return lines


def _with_keys(words: str, palette: Palette) -> Text:
    """What stands between backticks is a key."""
    text = Text()
    for index, part in enumerate(safe(words).split("`")):
        is_key = index % 2 == 1
        text.append(part, f"bold {palette.accent}" if is_key else "")
    return text


class BudgetBar(Widget):
    """One bar and one line of figures. A second bar, to the same scale, previews a change."""

    _snapshot: Snapshot | None = None

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.styles.height = 1 + len(_bars(snapshot.shown))
        self.refresh()

    def render(self) -> Text:
        if self._snapshot is None:
            return Text()
        result = self._snapshot.shown
        palette = palette_for(self.app.current_theme)
        bars = _bars(result)
        # The size that a trim aims for by default is no limit of the user's.
        limit = result.context.budget if _window_of(result) else result.budget
        lines = []
        for name, parts in bars.items():
            label = name.ljust(_NAME_WIDTH) if len(bars) > 1 else ""
            stack = bar(
                parts,
                limit=limit,
                scale=max(_size_of(result), result.budget or 0, _window_of(result) or 0),
                width=self.size.width - len(label),
                palette=palette,
                reserve="·" if _window_of(result) else " ",
            )
            lines.append(Text.assemble((label, palette.muted), stack))
        figures = Text(wording.figure(_size_of(result), result.is_estimate), "bold")
        figures.append(" tokens")
        if result.verbosity and _size_of(result) != result.used:
            figures.append(f" at {result.verbosity.value} verbosity", "not bold")
        for phrase in filter(None, _figures(result, self._snapshot.verdict)):
            if len(figures) + len(f" · {phrase}") <= self.size.width:  # Half a figure misleads.
                figures.append(f" · {phrase}", f"not bold {palette.muted}")
        return Text("\n", no_wrap=True).join([*lines, figures])


def _size_of(result: Fit) -> int:
    """What is held against the limit: a window as it is, and anything else at its verbosity."""
    return result.used if _exists_already(result) else result.requested


def _exists_already(result: Fit) -> bool:
    return result.context.is_window or result.context.facts.review is not None


def _bars(result: Fit) -> dict[str, list[tuple[str, int]]]:
    components = result.components
    if not _exists_already(result):
        return {"now": [(one.name, one.requested) for one in components]}
    bars = {"now": [(one.name, one.used) for one in components]}
    if is_pruned(result):
        bars["after"] = [(one.name, one.fitted) for one in components]
    return bars


def _figures(result: Fit, verdict: Verdict | None) -> Iterator[str]:
    """What follows the size, the most important first."""
    size, window = _size_of(result), _window_of(result)
    transcript = result.context.facts.transcript
    if window:
        is_assumed = transcript and transcript.window_source.startswith("assumed")
        whole = thousands(window).replace("000k", "M")
        yield f"{size * 100 // window}% of {whole}{' (assumed)' if is_assumed else ''}"
    elif result.budget:
        yield f"{size * 100 // result.budget}% of {result.budget:,}"
    if is_pruned(result) and result.fitted != size and not transcript:
        yield f"{wording.figure(result.fitted, result.is_estimate)} after pruning"
    if window and verdict and result.context.budget:
        yield f"compacts at {thousands(result.context.budget)}"
        yield calls_left(verdict)


def _window_of(result: Fit) -> int | None:
    """What the gate's percentage is of, unless the user has set a budget to compare with."""
    usage = result.context.facts.usage
    is_default_trim = result.choices.spared is not None
    if usage and result.context.is_window and (result.choices.budget is None or is_default_trim):
        return usage.total
    return None

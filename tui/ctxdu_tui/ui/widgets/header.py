"""The top of the screen: what is open, what to do next, and the whole context as a bar."""

from pathlib import Path, PurePath

from rich.text import Text
from textual.widget import Widget

from ctxdu.inspection.places import near_names
from ctxdu.inspection.snapshots import Snapshot
from ctxdu.io.files import working_folder
from ctxdu.model.context import Context
from ctxdu.model.fitted import Fit
from ctxdu.outputs import wording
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
_NAME_WIDTH = 7


class TitleBar(Widget):
    """Spins while work is under way."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._source = _last_two_parts(name)
        self._settings = ""
        self._is_followed = False
        self._is_stale = False
        self._is_waiting = False
        self._frame = 0

    def on_mount(self) -> None:
        self._spinner = self.set_interval(_SECONDS_A_FRAME, self._spin)

    def show(self, snapshot: Snapshot) -> None:
        context = snapshot.fit.context
        self._source = context.facts.title or _short_name(context)
        *settings, verbosity = wording.settings(snapshot.fit)
        if snapshot.fit.has_pruning:
            settings.append(verbosity)
        self._settings = " · ".join(settings)
        self._is_followed = snapshot.inspection.source.path is not None
        self._is_stale = bool(snapshot.error)
        self._is_waiting = context.is_awaited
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
        has_settings = width >= _NARROWEST_WITH_SETTINGS and not self._is_waiting
        settings = self._settings if has_settings else ""
        room = width - len(_BRAND) - len(status) - len(settings) - 2
        name = Text(safe_line(self._source))
        name.truncate(max(_SHORTEST_NAME, room), overflow="ellipsis")
        left = Text.assemble((_BRAND, f"bold {palette.accent}"), name, status)
        gap = " " * max(1, width - left.cell_len - len(settings))
        return Text.assemble(left, gap, (settings, palette.muted), no_wrap=True)

    def _status(self, palette: Palette) -> Text:
        if self._frame:
            return Text(f" {_SPINNER[self._frame % len(_SPINNER)]} counting", palette.warning)
        if self._is_stale:
            return Text(" ● stale", palette.bad)
        if self._is_waiting:
            return Text(" ○ waiting", palette.warning)
        if self._is_followed:
            return Text(" ● live", palette.good)
        return Text()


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
        lines.append(_with_keys(advice.reason, "", palette))
        if advice.key:
            has_room = len(lines) + len(" Press k.") <= self.size.width
            prompt = f" Press `{advice.key}`." if has_room else f" (`{advice.key}`)"
            lines.append(_with_keys(prompt, "", palette))
        if advice.outlook:
            outlook = _with_keys(f"\n{advice.outlook}", palette.muted, palette)
            outlook.highlight_regex(r"[~<]?\$\d[\d,]*\.\d\d|~?\d[\d,]*[k+]?", f"bold {colour}")
            lines.append(outlook)
        return lines


def _with_keys(words: str, style: str, palette: Palette) -> Text:
    """What stands between backticks is a key."""
    text = Text()
    for index, part in enumerate(safe(words).split("`")):
        is_key = index % 2 == 1
        text.append(part, f"bold {palette.accent}" if is_key else style)
    return text


class BudgetBar(Widget):
    """Both bars have one scale."""

    _fit: Fit | None = None

    def show(self, result: Fit) -> None:
        self._fit = result
        self.styles.height = 2 if is_pruned(result) else 1
        self.refresh()

    def render(self) -> Text:
        result = self._fit
        if result is None:
            return Text()
        lines = [self._line(result, "now", [(one.name, one.used) for one in result.components])]
        if is_pruned(result):
            fitted = [(one.name, one.fitted) for one in result.components]
            name = "trim" if result.context.facts.transcript else "pruned"
            lines.append(self._line(result, name, fitted))
        return Text("\n", no_wrap=True).join(lines)

    def _line(self, result: Fit, name: str, parts: list[tuple[str, int]]) -> Text:
        label = self._label(result, sum(tokens for _, tokens in parts))
        label.align("right", len(self._label(result, max(result.used, result.fitted))))
        palette = palette_for(self.app.current_theme)
        stack = bar(
            parts,
            limit=_limit_of(result),
            scale=max(result.used, result.budget or 0, _window_of(result) or 0),
            width=self.size.width - _NAME_WIDTH - len(label) - 1,
            palette=palette,
            reserve="·" if _window_of(result) else " ",
        )
        return Text.assemble((name.ljust(_NAME_WIDTH), palette.muted), stack, " ", label)

    def _label(self, result: Fit, total: int) -> Text:
        palette = palette_for(self.app.current_theme)
        label = Text.assemble((wording.figure(total, result.is_estimate), "bold"))
        window = _window_of(result)
        whole = window or result.budget
        if not whole:
            return label + Text(" tokens", palette.muted)
        digits = len(str(result.used * 100 // whole))
        percent = f" {total * 100 // whole:>{digits}}%"
        limit = _limit_of(result)
        is_over = limit is not None and total > limit
        label.append(" ·", palette.muted)
        label.append(percent, f"bold {palette.bad}" if is_over else "bold")
        label.append(" of the window" if window else f" of {whole:,}", palette.muted)
        return label


def _limit_of(result: Fit) -> int | None:
    """The size that a trim aims for by default is no limit of the user's."""
    return result.context.budget if _window_of(result) else result.budget


def _window_of(result: Fit) -> int | None:
    """What the gate's percentage is of, unless the user has set a budget to compare with."""
    usage = result.context.facts.usage
    is_default_trim = result.choices.spared is not None
    if usage and result.context.is_window and (result.choices.budget is None or is_default_trim):
        return usage.total
    return None

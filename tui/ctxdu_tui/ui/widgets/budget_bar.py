"""The whole context as one bar, with a second for what pruning would leave."""

from rich.text import Text
from textual.widget import Widget

from ctxdu.model.fitted import Fit
from ctxdu.outputs.wording import figure
from ctxdu_tui.ui.focus import is_pruned
from ctxdu_tui.ui.look import palette_for
from ctxdu_tui.ui.widgets.bars import bar

_NAME_WIDTH = 7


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
            lines.append(self._line(result, "pruned", fitted))
        return Text("\n", no_wrap=True).join(lines)

    def _line(self, result: Fit, name: str, parts: list[tuple[str, int]]) -> Text:
        label = self._label(result, sum(tokens for _, tokens in parts))
        label.align("right", len(self._label(result, max(result.used, result.fitted))))
        palette = palette_for(self.app.current_theme)
        stack = bar(
            parts,
            limit=result.budget,
            scale=max(result.used, result.budget or 0, _window_of(result) or 0),
            width=self.size.width - _NAME_WIDTH - len(label) - 1,
            palette=palette,
            reserve="·" if _window_of(result) else " ",
        )
        return Text.assemble((name.ljust(_NAME_WIDTH), palette.muted), stack, " ", label)

    def _label(self, result: Fit, total: int) -> Text:
        palette = palette_for(self.app.current_theme)
        label = Text.assemble((figure(total, result.is_estimate), "bold"))
        window = _window_of(result)
        whole = window or result.budget
        if not whole:
            return label + Text(" tokens", palette.muted)
        digits = len(str(result.used * 100 // whole))
        percent = f" {total * 100 // whole:>{digits}}%"
        is_over = result.budget is not None and total > result.budget
        label.append(" ·", palette.muted)
        label.append(percent, f"bold {palette.bad}" if is_over else "bold")
        label.append(" of the window" if window else f" of {whole:,}", palette.muted)
        return label


def _window_of(result: Fit) -> int | None:
    """What the gate's percentage is of, unless the user has set a budget to compare with."""
    usage = result.context.facts.usage
    if usage and result.context.is_window and result.choices.budget is None:
        return usage.total
    return None

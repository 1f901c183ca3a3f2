"""The first line of the screen: what to do next, and why."""

from rich.text import Text
from textual.widget import Widget

from ctxdu_tui.safe_text import safe, safe_line
from ctxdu_tui.ui.advice import Advice
from ctxdu_tui.ui.look import Palette, palette_for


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

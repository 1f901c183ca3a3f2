"""The tasks.md that Kiro and spec-kit share: checkboxes with ids, and detail below each."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from ctxdu.items.plan_steps import status_of_mark
from ctxdu.model.facts import Status
from ctxdu.shorten.markdown import lines_outside_fences

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_BOX = r"\s*(?:[-*+]|#{2,6})\s*\[(?P<mark>[ xX~>/-])\](?P<optional>\\?\*)?\s+[*~\[]*(?:Task )?"
_ANY_BOX = re.compile(r"(\s*)[-*+] \[.\]")
_AFTER_ID = r"[.\]]?[*:]*(?:\s+|$)(?P<title>.*)"


@dataclass
class Listed:
    id: str
    title: str
    line: int
    status: Status = "open"
    is_optional: bool = False
    is_heading: bool = False
    phase: str = ""
    indent: int = 0
    lines: list[str] = field(default_factory=list)

    @property
    def detail(self) -> str:
        return textwrap.dedent("\n".join(self.lines)).strip()


def listed_tasks(text: str, id_pattern: str) -> Iterator[Listed]:
    """A heading that starts with an id is given too: it may be the parent of what follows."""
    box = re.compile(f"{_BOX}(?P<id>{id_pattern}){_AFTER_ID}")
    titled = re.compile(f"(?:Task )?(?P<id>{id_pattern}){_AFTER_ID}")
    current, phase, phase_level = None, "", 9
    for number, (line, is_prose) in enumerate(lines_outside_fences(text), start=1):
        task = box.match(line) if is_prose else None
        heading = _HEADING.match(line) if is_prose and not task else None
        # After a blank line, text at the margin is no longer part of a list item.
        is_apart = current and current.lines[-1:] == [""] and re.match(r"[^\s*+`-]|\*\*", line)
        other = _ANY_BOX.match(line)
        if current and other and not current.is_heading and len(other[1]) <= current.indent:
            is_apart = other  # A sibling with no id that can be read is no detail of this task.
        if current and (
            task
            or heading
            or line.startswith("---")
            or (is_apart and not current.is_heading and is_prose)
        ):
            yield current
            current = None
        if task:
            status, title = status_of_mark(task["mark"]), task["title"].strip().removesuffix("**")
            current = Listed(task["id"], title, number, status, bool(task["optional"]), phase=phase)
            current.indent = len(line) - len(line.lstrip())
        elif heading:
            is_phase = heading[2].lower().startswith("phase")
            if is_phase or len(heading[1]) <= phase_level:
                phase, phase_level = (
                    heading[2],
                    len(heading[1]) if is_phase or len(heading[1]) > 1 else 9,
                )
            if parent := titled.match(heading[2]):
                current = Listed(
                    parent["id"], parent["title"], number, is_heading=True, phase=phase
                )
        elif current:
            current.lines.append(line.rstrip())
    if current:
        yield current

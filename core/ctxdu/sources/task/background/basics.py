"""The few facts that every task needs, whatever it is about."""

import re
from collections.abc import Sequence

from ctxdu.sources.task.background.passages import Passage
from ctxdu.sources.task.model import Task

_BASICS = {
    "the stack": r"\bstack\b|technical context|technolog|技術|技术",
    "the layout": r"(?:project|directory|file|folder|code|package) (?:structure|layout|organi)"
    r"|^source code|ディレクトリ|目录",
    "conventions": r"(?<!message )conventions|code style|coding standards",
    "how to test": r"test(?:ing)? (?:framework|organi|tool|command)|running tests|テストフレーム",
}
_PURPOSE = re.compile(r"^(?:summary|overview|why|what changes|概要|概述)$", re.I)
_MOST_OF_A_BASIC = 2  # Chosen: later documents mostly repeat the first.
_TEST_COMMAND = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|bun|nx|go|cargo|make|mvn|gradlew?|dotnet|mix|swift)(?: run)? test"
    r"|pytest|rspec|vitest run)\b"
)


def basics_in(task: Task, passages: Sequence[Passage]) -> dict[Passage, str]:
    """Each such passage, with what it gives."""
    found: dict[Passage, str] = {}
    for what, pattern in _BASICS.items():
        matching = [one for one in passages if re.search(pattern, one.title, re.I)]
        found |= dict.fromkeys(matching[:_MOST_OF_A_BASIC], what)
    # The purpose of a contract or a component is not the work's.
    outermost = [one for one in passages if not one.above and "/" not in one.path]
    purposes = [one for one in outermost if _PURPOSE.search(one.title)]
    found |= dict.fromkeys(purposes[:_MOST_OF_A_BASIC], "the purpose")
    with_command = [one for one in passages if _TEST_COMMAND.search(one.body)]
    if with_command and found.keys().isdisjoint(with_command):
        found[min(with_command, key=lambda one: len(one.body))] = "the test command"
    for passage in passages:
        if passage.title == task.phase:
            found[passage] = "its phase"
        elif passage.above == (passage.title,):
            found[passage] = "its parent"
    return found

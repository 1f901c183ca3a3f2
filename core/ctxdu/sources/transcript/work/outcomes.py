"""How commands ended, and which failures still stand."""

import re
from collections.abc import Sequence

from ctxdu.clients.events import Entry
from ctxdu.model.text import one_line
from ctxdu.model.work import Outcome
from ctxdu.sources.transcript.components import base_id
from ctxdu.sources.transcript.work.turns import Turn

_ERROR_LINE = re.compile(
    r"^.*(?:\b(?:error|fail(?:ed|ure)?|fatal|panic)\b|\wError\b).*$", re.I | re.M
)
_DECLINED = re.compile(
    r"doesn't want to|[Ii]nterrupted|rejected|Sibling tool call|Cancelled|Blocked: "
)
_LOOKUP = re.compile(r"(?:cd \S+ && )?(?:rg|grep|ls|find|cat|sed|which|test|diff|head|tail)\b")
_STATUS_LINE = re.compile(
    r"(?:Chunk ID|Wall time|Original token count|Output:|Process exited|Exit code).*\n?"
)
_FAILED_TESTS = re.compile(r"\b[1-9]\d* (?:failed|failing)\b")
_SHELL_WORDS = ("cd", "echo", "export", "sleep", "tail", "head", "grep", "true")
_RUNNER = re.compile(r"\b(?:(?:uv|poetry) run|npx|bunx|python3? -m|mise exec --|timeout \d+) ")
_CHECK = re.compile(
    r"\b(?:\w*test|tests|check|lint|build|tsc|mypy|ruff|vet|clippy|compile|jest|rspec|make)\b"
)
_ADMITS_FAILURE = re.compile(
    r"\b(?:still fail|(?<!0 )fail(?:s|ing|ed)|blocked|could ?n[o']t)\b", re.I
)
_COMMANDS_THAT_MATTER = 10  # Chosen: an agent that has run more since has moved on.


def outcome_of(result: Entry) -> Outcome:
    command = (result.tool.command or result.tool.label) if result.tool else ""
    if result.is_interruption or (result.failed and _DECLINED.search(result.text[:300])):
        return Outcome(base_id(result), command, False, "not run")
    output = _STATUS_LINE.sub("", result.text[-4000:]).strip()
    # A pipe hides the exit status of a test run, but not its last lines.
    failed = result.failed or ("|" in command and bool(_FAILED_TESTS.search(output[-300:])))
    errors = _ERROR_LINE.findall(output) if failed else []
    line = errors[0] if errors else output.rpartition("\n")[2]
    line = re.sub(r"\x1b\[[0-9;]*m|</?tool_use_error>", "", line)
    return Outcome(base_id(result), command, failed, one_line(line, 200))


def commands_in(turns: Sequence[Turn], limit: int) -> tuple[Outcome, ...]:
    results = [step.entry for turn in turns for step in turn.results("run")]
    return tuple(map(outcome_of, results[-limit:]))


def unresolved(turns: Sequence[Turn]) -> tuple[Outcome, ...]:
    """Failures in the latest stretch of work that nothing has settled. The newest first."""
    turn = next((turn for turn in reversed(turns) if turn.calls or turn.ending), turns[0])
    if turn.ending and not _ADMITS_FAILURE.search(turn.ending.entry.text):
        return ()
    stretch = [turn]
    while (before := stretch[-1].previous) and not before.ending:
        stretch.append(before)  # A request that cut in did not settle anything.
    found = []
    run_since: set[tuple[str, ...]] = set()
    has_moved_on = was_checked = False
    for one in reversed(commands_in(stretch[::-1], _COMMANDS_THAT_MATTER)):
        programs = _programs(one.command)
        is_check = any(_CHECK.search(" ".join(program)) for program in programs)
        # A failed test stands until it is run again. Other failures are simply worked around.
        is_settled = was_checked if is_check else has_moved_on
        says_why = is_check or _ERROR_LINE.search(one.line)
        is_lookup = _LOOKUP.match(one.command)
        if one.failed and says_why and not (is_settled or is_lookup or programs & run_since):
            found.append(one)
        run_since |= programs
        has_moved_on = True
        was_checked |= is_check and "test" in one.command
    return tuple(found)


def _programs(command: str) -> set[tuple[str, ...]]:
    """The first two words of each part, less options, so that a rerun with other flags matches."""
    parts = (_RUNNER.sub("", part).split() for part in re.split(r"&&|[;|\n]", command[:2000]))
    named = (
        tuple(word for word in words if not re.search(r"^-|[=>]", word))[:2] for words in parts
    )
    return {words for words in named if words and words[0] not in _SHELL_WORDS}

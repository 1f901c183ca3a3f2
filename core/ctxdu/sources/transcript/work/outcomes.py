"""How commands ended, and which failures still stand."""

import re
from collections.abc import Sequence

from ctxdu.clients.events import Entry
from ctxdu.clients.tools import ToolUse
from ctxdu.model.text import one_line
from ctxdu.model.work import Outcome
from ctxdu.shorten.output import standout_lines
from ctxdu.shorten.signals import is_passing
from ctxdu.sources.transcript import shell
from ctxdu.sources.transcript.components import base_id
from ctxdu.sources.transcript.work.polls import is_still_running
from ctxdu.sources.transcript.work.turns import Turn, paths_in

_ERROR_LINE = re.compile(
    r"^.*(?:\b(?:error|fail(?:ed|ure)?|fatal|panic)\b|\wError\b).*$", re.I | re.M
)
_DECLINED = re.compile(
    r"doesn't want to|[Ii]nterrupted|rejected|Sibling tool call|Cancelled|Blocked: "
)
_LOOKUP = re.compile(r"(?:rg|grep|ls|find|cat|sed|which|test|diff|head|tail)\b")
_STATUS_LINE = re.compile(
    r"(?:Chunk ID|Wall time|Original token count|Output:|Process exited|Exit code"
    r"|Script (?:completed|failed)).*\n?|^exit status \d+$",
    re.M,
)
_FAILED_TESTS = re.compile(r"\b[1-9]\d* fail(?:ed|ing)?\b")
_TOOL_FAILURE = re.compile(
    r"^(?:--- )?FAIL(?:ED)?\b|^error\[\w+\]: |\berror TS\d+|^Found [1-9]\d* errors?\b"
    r"|^npm (?:ERR!|error)|^make: \*\*\*|^\S+:\d+(?::\d+)?:? error\b|^✖ \d+ problems? \([1-9]",
    re.M,
)
_FAILURE_REPORT = re.compile(rf"{_TOOL_FAILURE.pattern}|^error: ", re.M)
_VERDICT_OF_FAILURE = re.compile(r"^(?:FAIL(?:ED)?\b|error(?:\[\w+\])?: |fatal: )", re.M)
_SHOWS_OTHER_TEXT = re.compile(r"\b(?:logs?|show|diff|view|cat(?! <<)|sed|rg|curl|journalctl)\b")
_NAMED_ERROR = re.compile(
    r"^(?:E +)?[\w.]*(?:Error|Exception): .+|^.*\b(?:error|fatal)(?:\[\w+\]| TS\d+)?: .+", re.M
)
_COUNTS = re.compile(r"\| *(?:grep -\w*c|wc -l)")
_MADE = re.compile(r"^(?:Created .+|.{0,20}https://\S+)$", re.M)
_SHIPS = re.compile(r"\bgit (?:commit|push|merge|rebase|pull)\b|\bgh pr (?:create|merge)\b")
_TALLY = re.compile(r"^.*\b\d+ (?:pass(?:ed|ing)?|fail(?:ed|ing)?)\b.*$", re.M)
_REPORT = re.compile(
    r"(?:ok|clean|success|all checks passed)\b|.*\b\d+ files? changed|(?>.*?\.\.\w+ ).* -> ", re.I
)
_COMPLAINT = re.compile(r"^(?:rg|grep|ls|find|cat|sed|diff|head|tail|\w*sh|\(eval\)):.+", re.M)
_LAST_LINES = 3  # Chosen: an error further up may be one that a passing test provoked.
_LINES_OF_A_TALLY = 5
_SHORT_OUTPUT = 6  # In lines. Chosen: a short complaint opens with its cause, and advice follows.
_FILTERS = ("tail", "head", "grep")
_RUNNER = re.compile(r"\b(?:(?:uv|poetry) run|python3? -m|mise exec --) ")
_CHECK = re.compile(
    r"\b(?:\w*test|tests|check|\w*lint\w*|build|tsc|mypy|ruff|vet|clippy|compile|jest|rspec|make)\b"
)
_ADMITS_FAILURE = re.compile(
    r"\b(?:still fail|(?<!0 )fail(?:s|ing|ed)|blocked|could ?n[o']t)\b", re.I
)
_COMMANDS_SEARCHED = 30
_COMMANDS_THAT_MATTER = 10  # Chosen: an agent that has run more since has moved on.


def outcome_of(result: Entry) -> Outcome:
    command = (result.tool.command or result.tool.label) if result.tool else ""
    if result.is_interruption or (result.failed and _DECLINED.search(result.text[:300])):
        return Outcome(base_id(result), command, failed=False, line="not run", was_run=False)
    if is_still_running(result):
        return Outcome(base_id(result), command, failed=False, line="not seen to end")
    output = re.sub(r"\x1b\[[0-9;]*m|</?tool_use_error>", "", result.text[-4000:])
    output = _STATUS_LINE.sub("", output).strip()
    failed = result.failed or _hides_failure(command, output)
    if failed and _is_lookup(command):
        output = result.text  # Its complaint may come before all that it found.
    line = _cause(command, output) if failed else _report(command, output)
    return Outcome(base_id(result), command, failed=failed, line=one_line(line, 200))


def _report(command: str, output: str) -> str:
    """What a check or a delivery says of itself. Any other output is content, and not a verdict."""
    if re.search(r"\bcreate\b", command[:100]) and not _is_lookup(command):
        return "; ".join(_MADE.findall(output)[:2])
    if _is_lookup(command) or not (_is_check(command) or _SHIPS.search(command)):
        return ""
    tallies = _TALLY.findall(output)
    if tallies:
        return "; ".join(tally.strip("= ") for tally in tallies[-2:])
    last = output.rpartition("\n")[2]
    return last if _REPORT.match(last) else ""


def _is_lookup(command: str) -> bool:
    """It opens with a search or a listing, and runs no check after that."""
    return bool(_LOOKUP.match(shell.command_name(command))) and not _is_check(command)


def _is_check(command: str) -> bool:
    return any(map(_checks, _programs(command)))


def _checks(program: tuple[str, ...]) -> bool:
    name = " ".join(program)
    return bool(_CHECK.search(name)) and not _LOOKUP.match(name)


def _hides_failure(command: str, output: str) -> bool:
    """A wrapper, a pipe or a command that follows hides an exit status, but not the report."""
    if _passed_when_repeated(command, output) or _ends_on_a_clean_tally(output):
        return False
    ending = "\n".join(output.splitlines()[-_LAST_LINES:])
    is_content = _is_lookup(command) or _SHOWS_OTHER_TEXT.search(command.partition("\n")[0])
    if not is_content and _VERDICT_OF_FAILURE.search(ending):
        return True
    if not is_content and _is_check(command) and _FAILED_TESTS.search(ending):
        return True
    if "|" in command and _FAILED_TESTS.search(output[-300:]):
        return True
    if _COUNTS.search(command):
        return False  # It compares numbers of errors, so it expects some.
    return _is_check(command) and bool(
        re.search(r"[|;]", command) and _FAILURE_REPORT.search(output)
    )


def _ends_on_a_clean_tally(output: str) -> bool:
    """Tests of error handling print errors, and pass."""
    ending = "\n".join(output.splitlines()[-_LINES_OF_A_TALLY:])
    is_marred = _FAILED_TESTS.search(output) or _FAILURE_REPORT.search(ending)
    return bool(_TALLY.search(ending)) and not is_marred and not _TOOL_FAILURE.search(output)


def _passed_when_repeated(command: str, output: str) -> bool:
    """One command may run a check twice, and then only the second run counts."""
    checks = [program for program in _programs_in_order(command) if _checks(program)]
    return len(checks) > len(set(checks)) and is_passing(output.rpartition("\n")[2])


def _cause(command: str, output: str) -> str:
    lines = output.splitlines() or [""]
    if _is_lookup(command):
        # What a file says of errors is not this command's error.
        complaint = _COMPLAINT.search(output)
        return complaint[0] if complaint else ""
    if named := _NAMED_ERROR.findall(output):
        # A traceback ends with its cause, and a compiler begins with it.
        return str(named[-1] if "Traceback (most" in output else named[0])
    standouts = standout_lines(output)
    if telling := _ERROR_LINE.findall("\n".join(standouts)) or _ERROR_LINE.findall(output):
        return str(telling[0])
    if standouts:
        return standouts[-1]
    return lines[0] if len(lines) <= _SHORT_OUTPUT else lines[-1]


def commands_in(turns: Sequence[Turn], limit: int, *, with_looks: bool) -> tuple[Outcome, ...]:
    found: list[Outcome] = []
    was_edited_since = False
    answered = {step.entry.call_id for turn in turns for step in turn.results("run")}
    for step in (step for turn in reversed(turns) for step in reversed(turn.steps)):
        tool = step.entry.tool
        if len(found) == limit:
            break
        if tool is None or (tool.action == "run" and not with_looks and _only_looks(tool)):
            continue
        if step.entry.kind != "result":
            if tool.action == "run" and step.entry.call_id not in answered:
                command = tool.command or tool.label
                found.append(
                    Outcome(base_id(step.entry), command, failed=False, line="", has_result=False)
                )
        elif tool.action == "run":
            outcome = outcome_of(step.entry)
            is_outdated = was_edited_since and _is_check(outcome.command)
            found.append(outcome._replace(predates_edits=is_outdated))
        elif tool.action in ("edit", "write") and paths_in([step]):
            was_edited_since = True
    return tuple(reversed(found))


def with_a_check(commands: tuple[Outcome, ...], turns: Sequence[Turn]) -> tuple[Outcome, ...]:
    """If they hold no check, the last that worked comes first: it shows how tests are run here."""
    if any(_is_check(one.command) for one in commands):
        return commands
    earlier = commands_in(turns, _COMMANDS_SEARCHED, with_looks=False)
    worked = [one for one in earlier if one.has_result and one.was_run and not one.failed]
    return (*[one for one in worked if _is_check(one.command)][-1:], *commands)


def _only_looks(tool: ToolUse) -> bool:
    return bool(tool.command) and shell.only_looks(tool.command)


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
    has_moved_on = was_checked = was_tested = False
    for one in reversed(commands_in(stretch[::-1], _COMMANDS_THAT_MATTER, with_looks=True)):
        if not (one.has_result and one.was_run):
            continue
        programs = _programs(one.command)
        is_check = _is_check(one.command)
        # A failed check stands until it is run again. Other failures are simply worked around.
        is_settled = (was_tested and "test" in one.command) if is_check else has_moved_on
        # Scripts wrap one compiler under several names, so the newer report is the one to trust.
        is_settled |= one.predates_edits and was_checked and "test" not in one.command
        says_why = is_check or _ERROR_LINE.search(one.line)
        is_lookup = _is_lookup(one.command)
        if one.failed and says_why and not (is_settled or is_lookup or programs & run_since):
            found.append(one)
        run_since |= programs
        has_moved_on = True
        was_checked |= is_check
        was_tested |= is_check and "test" in one.command
    return tuple(found)


def _programs(command: str) -> set[tuple[str, ...]]:
    return set(_programs_in_order(command))


def _programs_in_order(command: str) -> list[tuple[str, ...]]:
    """The first words of each part, less options, so that a rerun with other flags matches."""
    programs = []
    for part in shell.working_parts(command):
        bare = _RUNNER.sub("", " ".join(part)).split()
        words = [word for word in bare if not re.search(r"^-|[=>]", word)]
        if words and words[0] not in _FILTERS:
            programs.append(tuple(words[: 3 if words[1:2] == ["run"] else 2]))
    return programs

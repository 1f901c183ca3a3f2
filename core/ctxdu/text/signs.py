"""What a line's wording says about it: a failure, a finding, a rule, or mere routine."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

_PASSING = re.compile(
    r"\s*+(?:ok\s+\S|--- PASS|=== (?:RUN|PAUSE|CONT)|[✓✔√✅]|\[\s*(?:OK|RUN|PASS)\s*\]|PASS\b"
    r"|(?:\S+ )?[.s]{3,}\s*(?:\[ *\d+%\])?$|\S+ [.s]+ +\[ *\d+%\]$|# Subtest:"
    r"|.*(?:\bPASSED\b|\.\.\. ?(?:ok|OK)\b|\.\.\. ++Passed\b|: (?:OK|PASS)$"
    r"|Failures: 0, Errors: 0))"
)
_PROGRESS = re.compile(
    r"\s*(?:\[[A-Z]+\] )?(?:(?:Compiling|Checking|Download(?:ing|ed)|Collecting|Installing"
    r"|Fetching|Resolving|Unpacking|Building|Linking|Preparing|Extracting|Selecting|Setting up"
    r"|Using cached|Requirement already satisfied|Receiving objects|remote: \w+ objects"
    r"|go: downloading|npm (?:http|timing)|Progress)\b"
    r"|(?:Get|Hit):\d|\[ *\d+(?:/\d+|%)\] |#\d+ (?:DONE|CACHED|sha256)|\d+%|[━█]{4})"
)
_LOG_LINE = re.compile(
    r"\W{0,3}(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d|\W{0,3}(?:INFO|DEBUG|TRACE)\b"
)
# The forms in which tools report a failure. Source code and prose hardly ever take them.
_REPORT = re.compile(
    r"\s*(?:not ok\b|--- FAIL|FAIL(?:ED|URE)?\b(?! =)|[✕✗✘×✖❌] |● \S.* › |E {2,}\S"
    r"|Traceback \(most"
    r"|(?:error|fatal|panic)(?:\[\w+\])?: (?!\w+[,;]?$)|npm (?:ERR!|error)|Caused by:"
    r"|[\w.]*(?:Error|Exception)(?: \[\w+\])?: (?!\w+[,;]$)|thread '.*' .*panicked|make.*\*\*\*)"
)
_SHOUTED = re.compile(r"(?<![\w./])(?:FAIL(?:ED|URE)?|ERROR|FATAL|PANIC|CRITICAL|SEVERE)(?![\w/])")
_ERROR = re.compile(
    r"(?:error|exception)(?: \w+\d)?:|level\W{1,4}(?:error|fatal)|\[error\]|\d\s+error\s"
    r"|(?<!\b0 )(?<!\bno )\bfailed\b(?![:=] ?0)|timed out|not found|no such file|denied|refused"
    r"|segmentation fault|core dumped|out of memory|oomkilled|undefined reference|deadlock"
    r"|exit(?:ed with)? (?:code|status):? [1-9]|unable to|could not|crash(?:ed|loop)"
)
_ERROR_STEMS = (
    "error", "exception", "fail", "fatal", "panic", "critical", "severe", "timed out", "not ",
    "no such", "denied", "refused", "fault", "dumped", "of memory", "oomk", "undefined", "deadlock",
    "exit", "unable", "crash",
)  # fmt: skip
_REPORT_STEMS = ("traceback", "err!", "caused by", "[✕✗✘×✖❌●]")
_TALLY = re.compile(r"\b\d+ (?:passed|failed|passing|failing|errors?|tests?)\b|^# (?:pass|fail) ")
_CAUSE = re.compile(
    r"root.?cause|\bcaus(?:e[ds]?|ing)\b|\bculprit|\bbecause\b|\bdue to\b|\bturn(?:s|ed) out"
    r"|\b(?:problem|issue|bug|reason|fault|leak|regression) (?:is|was|lies|comes)\b|\bdiagnos[ie]"
    r"|\btraced?\b.{0,40}\bto\b|\b(?:stems|comes|came|results) from\b|\bintroduced (?:by|in)\b"
    r"|\b(?:that|this|which)(?: is|'s) (?:why|what)\b|\b(?:which|this|that) explains\b"
    r"|\bresponsible for\b|\bto blame\b|\bfound (?:it|that|why)\b|\btriggered by\b|\bconclusion\b"
)
_ROOT_CAUSE = re.compile(r"root.?cause|culprit|\bthe cause\b|\bcaused by\b|diagnos")
# What someone who looks into a fault writes on finding it, without calling it the cause.
_FAULT = re.compile(
    r"\b(?:misconfigured|exhaust(?:ed|s|ing)|expired|leak(?:s|ed|ing)|corrupt(?:ed)?|mismatch"
    r"|race condition|typo|is (?:missing|wrong|full|stale)|instead of|no longer|by mistake"
    r"|(?:lowered|reduced|raised|changed|cut|dropped|bumped)\b.{0,60}\bfrom \S+ to)\b"
)
_RULE = re.compile(
    r"\b(?:decided|decisions?(?::|$)|constraints?(?::|$)|agreed|we chose|we will|we'll|going with"
    r"|ruled out|blocker|(?:we|i) (?:must|cannot|can't)|must (?:not|never))(?!\w)"
    r"|\b(?:user|customer|owner)(?::| (?:said|says|asked|asks|wants|prefers|requires))"
    r"|(?:^\W{0,6}|[.:;] )(?:never|do not|don't|avoid|always)\b",
    re.M,
)
# Any manual is full of these, so they bind the agent only in a short note.
_OBLIGATION = re.compile(r"\b(?:must|never|do not|don't|not allowed|forbidden|important)\b")
_REQUIREMENT = re.compile(
    r"\b(?i:must|shall|should|never|always|required|do not|don't)\b|\b(?:IMPORTANT|CRITICAL)\b"
    r"|^[ \t]*[-*+] \[[ ~]\]|^[^\w\n]{0,12}(?:FR|NFR|SC|AC|REQ)-\w"
    r"|\*\*Given\*\*|なければならない|必须",
    re.M,
)
_SETTLED = re.compile(r"\b(?:decided|decision:|agreed|root cause|caused by)", re.I)
_FINDING_STEMS = (
    "caus", "culprit", "due to", " out", "problem", "issue", "bug ", "reason", "fault", "leak",
    "regression", "diagnos", "trace", " from", "introduced", "wh", "explains", "responsible",
    "blame", "found", "triggered", "conclusion",
)  # fmt: skip
_CODE = re.compile(
    r"\s*+(?:(?:def|class|import|from|return|raise|except|elif|if|for|const|let|var|func|fn|pub"
    r"|export|function|public|private|package|use|async|await|throw|self|this|assert)[ .(]"
    r"|//|/\*|#include|@\w|[)}\]]|[\w.\[\]]+(?:: \S+)? [:+]?= |[\w.]+\(.*\)$|.*[;{(,]$)"
)
_DEFINITION = re.compile(
    r"\s*(?:(?:export|pub|async|default) )*(?:def|class|func|fn|function|interface|struct|impl) "
    r"|#{1,6} \w|diff --git |@@ "
)


def is_passing(line: str) -> bool:
    return _PASSING.match(line) is not None and not _SHOUTED.search(line.partition("::")[0])


def is_progress(line: str) -> bool:
    return _PROGRESS.match(line) is not None


def is_log_line(line: str) -> bool:
    return _LOG_LINE.match(line) is not None


def is_code(line: str) -> bool:
    return _CODE.match(line) is not None


def is_definition(line: str) -> bool:
    return _DEFINITION.match(line) is not None


def is_failure_report(line: str) -> bool:
    return _REPORT.match(line) is not None


def is_error(line: str) -> bool:
    if is_failure_report(line):
        return True
    lower = line.lower()
    # Looking for plain words first is several times quicker than the patterns.
    if not any(map(lower.__contains__, _ERROR_STEMS)):
        return False
    return bool(_SHOUTED.search(line) or _ERROR.search(lower))


def possible_errors(lines: Sequence[str]) -> list[int]:
    """The positions of the lines that hold a word of failure. Quicker than asking each line."""
    text = "\n".join(lines).lower()
    stems = (*_ERROR_STEMS, *_REPORT_STEMS)
    starts = [found.start() for stem in stems for found in re.finditer(stem, text)]
    steps = (text.count("\n", *between) for between in pairwise([0, *sorted(starts)]))
    return sorted(set(accumulate(steps)))


def gravity(line: str) -> int:
    """0 for no error, 1 for one in passing words, 2 for one that is reported or shouted."""
    if not is_error(line):
        return 0
    return 2 if is_failure_report(line) or _SHOUTED.search(line) else 1


def is_tally(line: str) -> bool:
    """As in "1 failed, 300 passed"."""
    return _TALLY.search(line) is not None


def gives_a_cause(text: str) -> bool:
    lower = text.lower().replace("_", " ")
    return any(map(lower.__contains__, _FINDING_STEMS)) and _CAUSE.search(lower) is not None


def names_the_root_cause(text: str) -> bool:
    return _ROOT_CAUSE.search(text.lower()) is not None


def is_finding(text: str) -> bool:
    """A cause, a fault, a decision or a constraint."""
    return gives_a_cause(text) or sets_a_rule(text) or _FAULT.search(text.lower()) is not None


def states_an_obligation(text: str) -> bool:
    return _OBLIGATION.search(text.lower()) is not None


def sets_a_rule(text: str) -> bool:
    """A decision, a constraint, or something that the user said."""
    return _RULE.search(text.lower()) is not None


def has_requirement(text: str) -> bool:
    """Decisions and causes bind the reader as requirements do."""
    return bool(_REQUIREMENT.search(text) or _SETTLED.search(text))

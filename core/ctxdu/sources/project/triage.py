"""Which findings are shown, which fail `check`, and which are so alike that they make one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ctxdu.model.errors import suggestion
from ctxdu.model.review import Finding
from ctxdu.pruning.ids import Ids
from ctxdu.sources.settings import Fields

CODES = (
    "broken-import", "description-cut", "front-matter", "import-not-expanded", "import-outside",
    "import-punctuation", "import-space", "import-too-deep", "instructions-cut",
    "listing-overflow", "malformed-settings", "memory-cut", "misplaced-skill", "never-invoked",
    "not-counted", "not-read", "oversized", "repeated", "shadowed", "too-large", "unlisted",
    "unreadable",
)  # fmt: skip
_EACH_ITS_OWN_CAUSE = ("oversized", "unreadable", "malformed-settings")
_FEWEST_TO_JOIN = 3  # Chosen: two lines are read as quickly as one.


def as_settings_ask(findings: Sequence[Finding], project: Fields) -> tuple[Finding, ...]:
    """Without those that `ignore` names, and with those of `fail_on` marked."""
    ignored, failing = (_patterns(project, key) for key in ("ignore", "fail_on"))
    return tuple(
        replace(finding, is_forbidden=_is_named(finding, failing))
        for finding in findings
        if not _is_named(finding, ignored)
    )


def _patterns(project: Fields, key: str) -> tuple[str, ...]:
    patterns = project.texts(key)
    for pattern in patterns:
        code = pattern.partition("/")[0]
        if code not in CODES:
            raise project.error(key, f"unknown finding {code!r}; {suggestion(code, CODES)}")
    return patterns


def _is_named(finding: Finding, patterns: Iterable[str]) -> bool:
    """By its code, its id, or its code and a file or folder."""
    names = (finding.id, f"{finding.code}/{finding.place}")
    return any(
        fnmatchcase(name, pattern.rstrip("/") + ending)
        for pattern in patterns
        for name in names
        for ending in ("", ":*", "/*")
    )


def by_cause(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Those with one code and one remedy become one finding, which holds them as its parts."""
    alike: dict[object, list[Finding]] = defaultdict(list)
    for one in findings:
        cause = one.id if one.code in _EACH_ITS_OWN_CAUSE else (one.code, one.remedy)
        alike[cause, one.breaks_cap, one.is_forbidden].append(one)
    ids = {finding.code: Ids(finding.code) for finding in findings}
    shown = []
    for parts in alike.values():
        if len(parts) < _FEWEST_TO_JOIN:
            shown += parts
        else:
            shown.append(_joined(parts, ids[parts[0].code].next("all")))
    return tuple(sorted(shown, key=lambda one: (one.kind != "lost", -one.tokens, -one.saving)))


def _joined(parts: Sequence[Finding], id: str) -> Finding:
    first = parts[0]
    return replace(
        first,
        id=id,
        message=f"{len(parts):,} alike, such as: {first.message}",
        tokens=sum(part.tokens for part in parts),
        saving=sum(part.saving for part in parts),
        cuts=tuple(cut for part in parts for cut in part.cuts),
        settings={},
        parts=tuple(parts),
    )

"""Presets for runs that go in phases, and the values that fill them in."""

import re
from collections.abc import Mapping

from ctxdu.model.errors import CtxduError, suggestion
from ctxdu.model.options import Preset
from ctxdu.model.text import normal_key

_PLACEHOLDER = re.compile(r"\$?\{\{?\s*([A-Za-z][\w-]*)\s*\}\}?|\$([A-Za-z_]\w*)")
# Where a value is missing, what follows the bar stands in.
_RUN = (
    "team name {team}|the team name",
    "branch name {branch}|the branch name",
    "run summary '{summary}'|the run summary",
    "scratch folder {scratch_dir}|the scratch folder",
)
BUILT_IN = {
    "synthesis": Preset(
        "Planning",
        "the specialists' contributions are now in the synthesised plan",
        (
            "current phase ({phase})",
            "synthesised plan",
            "agent summaries",
            "task list",
            "approval gates",
            *_RUN,
        ),
        ("the specialists' separate contributions",),
        {"phase": "review is next"},
    ),
    "review": Preset(
        "Review",
        "the verdicts are now in the final plan",
        (
            "current phase ({phase})",
            "final plan with its advisory notes",
            "agent summaries",
            "gate decisions",
            "task list with dependencies",
            "approval gates",
            *_RUN,
            "skills invoked",
        ),
        (
            "the separate review verdicts",
            "the specialists' contributions",
            "the raw synthesis input",
        ),
        {"phase": "execution is next"},
    ),
}
WITHOUT_A_PRESET = Preset(
    preserve=("current phase ({phase})", "team name {team}", "scratch folder {scratch_dir}")
)


def preset_named(name: str, presets: Mapping[str, Preset]) -> Preset:
    if normal_key(name) not in presets:
        raise CtxduError(f"unknown preset {name!r}; {suggestion(name, presets)}")
    return presets[normal_key(name)]


def resolved(values: Mapping[str, str]) -> dict[str, str]:
    """A value that is itself a placeholder is one that the caller failed to fill in."""
    return {k: v for k, v in values.items() if v.strip() and not _PLACEHOLDER.fullmatch(v.strip())}


def filled(template: str, values: Mapping[str, str]) -> list[str]:
    """Each wording in the template whose placeholders all have values, the fullest first."""

    def value(match: re.Match[str]) -> str:
        return values.get(normal_key(match[1] or match[2]), "")

    return [
        _PLACEHOLDER.sub(value, wording)
        for wording in template.split("|")
        if wording.strip() and all(map(value, _PLACEHOLDER.finditer(wording)))
    ]

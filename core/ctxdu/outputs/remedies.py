"""Remedies as something to paste, and what is said beside a patch."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit
from ctxdu.model.review import Finding, Patch
from ctxdu.outputs.wording import figure
from ctxdu.text.markdown import fenced


def ticked(result: Fit) -> list[Finding]:
    return [one for one in result.context.facts.findings if one.id in result.choices.remedies]


def by_saving(findings: Sequence[Finding]) -> list[Finding]:
    """The largest real saving first. Raising a cap saves nothing, and comes last."""
    return sorted(findings, key=lambda one: (one.raises_cap, -one.saving))


def remedies_text(result: Fit, findings: Sequence[Finding]) -> str:
    review = result.context.facts.review
    by_file: dict[str, dict[str, Any]] = {}
    for finding in findings:
        if review and finding.settings:
            file = review.hiding_file if finding.action == "hide" else review.settings_file
            by_file[file] = _merged(by_file.get(file), finding.settings)
    parts = [f"Add to {file}:\n{_snippet(file, settings)}\n" for file, settings in by_file.items()]
    if edits := [
        _line(f"- {one.place}: {one.message}. {one.remedy}")
        for one in by_saving(findings)
        if not one.settings
    ]:
        parts.append("Edits:\n" + "".join(edits))
    return "\n".join(parts)


def _line(text: str) -> str:
    """A file's name may hold line breaks."""
    return " ".join(text.splitlines()) + "\n"


def _snippet(file: str, settings: dict[str, Any]) -> str:
    if file.endswith(".toml"):
        return fenced("\n".join(_toml(settings)), "toml")
    return fenced(json.dumps(settings, indent=2, ensure_ascii=False), "json")


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return old + new if isinstance(old, list) and isinstance(new, list) else new


def _toml(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """Enough TOML for settings: JSON spells its strings, numbers and booleans alike."""
    nested = {key: value for key, value in table.items() if isinstance(value, dict | list)}
    yield from (
        f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in table.items() if k not in nested
    )
    for key, value in nested.items():
        if isinstance(value, dict):
            yield from _toml(value, f"{prefix}{key}.")
        for entry in value if isinstance(value, list) else ():
            yield from (f"[[{prefix}{key}]]", *_toml(entry))


def patch_summary(patch: Patch, after: Fit) -> str:
    if not patch.text:
        return "No remedy here can be a patch."
    remedies = counted(len(patch.applied), "remedy", "remedies")
    before = figure(after.used, after.is_estimate)
    return f"{remedies}: {before} → {figure(after.fitted, after.is_estimate)} tokens"


def patch_notes(patch: Patch) -> Iterator[str]:
    for id, cause in patch.refused.items():
        yield f"not in the patch: {id}: {cause}"
    for name in patch.narrowed:
        yield f"{name} is shown with less context, to keep a secret out"

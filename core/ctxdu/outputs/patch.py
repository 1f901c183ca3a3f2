"""What is said beside a patch: what it saves, and what it leaves out."""

from collections.abc import Iterator

from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit
from ctxdu.model.review import Patch
from ctxdu.outputs.wording import figure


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

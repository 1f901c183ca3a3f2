"""The patch for the remedies that were chosen, with the total that it would leave."""

from dataclasses import replace

from ctxdu.fit import fit
from ctxdu.inspection.flags import ALL_REMEDIES
from ctxdu.model.context import FULL, Choices
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.model.review import Patch

_MOVES = "the agent would no longer load this section; name it with --apply, or tick it, to move it"
_RAISES_A_CAP = "raising a cap saves nothing; choose it by itself if you want it"


def patch_of(result: Fit, asked: frozenset[str]) -> tuple[Patch, Fit]:
    """And the fit after it. If `asked` is empty or holds "all", it adds `Review.meant_by_all`."""
    context = result.context
    review = context.facts.review
    if review is None or review.patch is None:
        raise InputError(context.name, "only a project folder has remedies to patch")
    chosen = result.choices.remedies
    left_out = {}
    if not asked or ALL_REMEDIES in asked:
        chosen |= review.meant_by_all
        left_out = {
            one.id: _MOVES if one.action == "move" else _RAISES_A_CAP
            for one in review.findings
            if one.id not in chosen
        }
    for finding in review.findings:
        if finding.id in chosen and any(id in result.choices.pins for id, _ in finding.cuts):
            left_out[finding.id] = "its item is pinned"
    patch = review.patch(chosen.difference(left_out))
    patch = replace(patch, refused={**patch.refused, **left_out})
    return patch, fit(context, Choices(verbosity=FULL, remedies=frozenset(patch.applied)))

"""The keys for the review of what a project loads."""

import asyncio

from ctxdu.inspection.patching import patch_of
from ctxdu.outputs.remedies import patch_notes, patch_summary, remedies_text
from ctxdu_tui.clipboard import fit_to_paste
from ctxdu_tui.ui.editor import open_in_editor
from ctxdu_tui.ui.keyboard import following
from ctxdu_tui.ui.screens.inspector.workbench import Keys, Workbench


def _next_client(bench: Workbench) -> None:
    review = bench.live.context.facts.review
    if review is None:
        bench.say("Only a project folder has clients to choose from.")
        return
    client = bench.live.inspection.options.client or review.client
    bench.change_options(client=following(client, review.reviewable_clients))


def _edit_file(bench: Workbench) -> None:
    row = bench.table.selected
    if row is None or row.location is None:
        bench.say("Select a section, a skill or a finding first.")
        return
    problem = open_in_editor(bench.app, row.location)
    bench.say(f"Could not open your editor: {problem}" if problem else "")


async def _copy_remedies(bench: Workbench) -> None:
    ticked = bench.live.inspection.choices.remedies
    findings = [one for one in bench.live.context.facts.findings if one.id in ticked]
    if bench.table.fit and findings:
        await bench.copy(remedies_text(bench.table.fit, findings), "the remedies")
    else:
        bench.say("Tick a finding first, with space.")


async def _copy_patch(bench: Workbench) -> None:
    snapshot = await bench.settled()
    if snapshot is None or snapshot.fit.context.facts.review is None:
        bench.say("Only a project folder has remedies to patch.")
        return
    result = snapshot.fit
    patch, after = await asyncio.to_thread(patch_of, result, result.choices.remedies)
    summary = patch_summary(patch, after)
    if not patch.text:
        bench.say(" ".join([summary, *list(patch_notes(patch))[:1]]))
        return
    if fit_to_paste(patch.text) != patch.text:  # It would no longer apply.
        bench.say("The patch holds control characters. Use `report --patch`.")
        return
    if patch.refused:
        summary += f"; {len(patch.refused):,} left out"
    if patch.narrowed:
        summary += "; less context around a secret"
    await bench.copy(patch.text, f"the patch ({summary})")


KEYS: Keys = (
    ("C", "Review for the next client", _next_client),
    ("E", "Open the file at that line in $EDITOR", _edit_file),
    ("a", "Copy the ticked remedies", _copy_remedies),
    ("A", "Copy the ticked remedies, or all, as a patch", _copy_patch),
)

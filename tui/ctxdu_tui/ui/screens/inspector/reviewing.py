"""The keys for the review of what a project loads."""

import asyncio

from ctxdu.inspection.patching import patch_of
from ctxdu.outputs.remedies import patch_notes, patch_summary, remedies_text
from ctxdu_tui.clipboard import fit_to_paste
from ctxdu_tui.ui.editor import open_in_editor
from ctxdu_tui.ui.keyboard import Shortcut, following
from ctxdu_tui.ui.screens.inspector.workbench import Workbench


class Reviewer:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._live = bench.live
        self._table = bench.browser.table

    def shortcuts(self) -> list[Shortcut]:
        return [
            Shortcut("C", "Review for the next client", self._next_client),
            Shortcut("E", "Open the file at that line in $EDITOR", self._edit_file),
            Shortcut("a", "Copy the ticked remedies", self._copy_remedies),
            Shortcut("A", "Copy the ticked remedies, or all, as a patch", self._copy_patch),
        ]

    def _next_client(self) -> None:
        review = self._live.context.facts.review
        if review is None:
            self._bench.notices.say("Only a project folder has clients to choose from.")
            return
        client = self._live.inspection.options.client or review.client
        self._bench.change_options(client=following(client, review.reviewable_clients))

    def _edit_file(self) -> None:
        row = self._table.selected
        if row is None or row.location is None:
            self._bench.notices.say("Select a section, a skill or a finding first.")
            return
        problem = open_in_editor(self._bench.screen.app, row.location)
        self._bench.notices.say(f"Could not open your editor: {problem}" if problem else "")

    async def _copy_remedies(self) -> None:
        ticked = self._live.inspection.choices.remedies
        findings = [one for one in self._live.context.facts.findings if one.id in ticked]
        if self._table.fit and findings:
            await self._bench.copy(remedies_text(self._table.fit, findings), "the remedies")
        else:
            self._bench.notices.say("Tick a finding first, with space.")

    async def _copy_patch(self) -> None:
        snapshot = await self._bench.settled()
        if snapshot is None or snapshot.fit.context.facts.review is None:
            self._bench.notices.say("Only a project folder has remedies to patch.")
            return
        result = snapshot.fit
        patch, after = await asyncio.to_thread(patch_of, result, result.choices.remedies)
        summary = patch_summary(patch, after)
        if not patch.text:
            self._bench.notices.say(" ".join([summary, *list(patch_notes(patch))[:1]]))
            return
        if fit_to_paste(patch.text) != patch.text:  # It would no longer apply.
            self._bench.notices.say("The patch holds control characters. Use `report --patch`.")
            return
        if patch.refused:
            summary += f"; {len(patch.refused):,} left out"
        if patch.narrowed:
            summary += "; less context around a secret"
        await self._bench.copy(patch.text, f"the patch ({summary})")

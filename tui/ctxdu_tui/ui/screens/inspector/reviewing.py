"""The keys for a pre-run review."""

import os
import shlex
import subprocess
from pathlib import Path

from textual import work
from textual.app import SuspendNotSupported
from textual.binding import Binding

from ctxdu.model.review import Location
from ctxdu.outputs.remedies import remedies_text
from ctxdu_tui.ui.screens.inspector.view import InspectorView

_GOES_TO_LINE_BY_COLON = {
    "code": ["-g"],
    "codium": ["-g"],
    "cursor": ["-g"],
    "subl": [],
    "zed": [],
    "hx": [],
}


def editor_command(location: Location) -> list[str]:
    editor = shlex.split(os.environ.get("EDITOR") or os.environ.get("VISUAL") or "vi")
    flags = _GOES_TO_LINE_BY_COLON.get(Path(editor[0]).stem)
    if flags is None:
        return [*editor, f"+{location.line}", location.path]
    return [*editor, *flags, f"{location.path}:{location.line}"]


class Reviewing(InspectorView):
    BINDINGS = [
        Binding("C", "client", "Review for the next client"),
        Binding("E", "edit_file", "Open the file at that line in $EDITOR"),
        Binding("a", "copy_remedies", "Copy the ticked remedies"),
    ]

    def action_client(self) -> None:
        if review := self.session.context.facts.review:
            now = self.session.inspection.options.client or review.client
            clients = review.reviewable_clients
            following = clients[(clients.index(now) + 1) % len(clients)]
            self.change(self.session.inspection.with_options(client=following), undoable=False)
        else:
            self.notices.say("Only a project folder has clients to choose from.")

    def action_edit_file(self) -> None:
        if (location := self.table.selected.location if self.table.selected else None) is None:
            self.notices.say("Select a section, a skill or a finding first.")
            return
        try:
            command = editor_command(location)
            with self.app.suspend():
                problem = _run(command)
        except (SuspendNotSupported, ValueError, IndexError) as error:
            problem = str(error)
        self.notices.say(problem and f"Could not open your editor: {problem}")

    @work
    async def action_copy_remedies(self) -> None:
        chosen = self.session.inspection.choices.remedies
        findings = [one for one in self.session.context.facts.findings if one.id in chosen]
        if self.table.fit and findings:
            await self.copy(remedies_text(self.table.fit, findings), "the remedies")
        else:
            self.notices.say("Tick a finding first, with space.")


def _run(command: list[str]) -> str:
    """Never raises: the app must get its terminal back."""
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    return ""

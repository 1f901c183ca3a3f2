"""The sections of a handoff that say what was asked, decided and done."""

from collections.abc import Sequence

from ctxdu.compaction import handoff_order
from ctxdu.compaction.earlier_work import description_of
from ctxdu.compaction.handoff_items import SectionWriter, Trim, bullet, quoted
from ctxdu.compaction.old_summary import useful_part
from ctxdu.compaction.pastes import without_pastes
from ctxdu.compaction.requests import (
    requests_around_goal,
)
from ctxdu.compaction.standing import (
    file_history,
    is_same_request,
    next_step_of,
    outcome_in_words,
    state_of,
)
from ctxdu.model import Item
from ctxdu.model.work import Outcome
from ctxdu.shorten.text import fenced
from ctxdu.sources.transcript.shell import folder_entered

_STEPS = {
    "open": ("[ ]", handoff_order.OPEN_STEP),
    "active": ("[ ] (in progress)", handoff_order.VITAL),
    "done": ("[x]", handoff_order.DONE_STEP),
    "cancelled": ("[x] (cancelled)", handoff_order.DONE_STEP),
}
# Chosen: more than these is a log, and no longer a help.
_MOST_FILES_READ = 20
_MOST_COMMANDS = 10
_LONGEST_SPENT_TEXT = 1600  # Characters.
# In tokens. Chosen: what the work has overtaken may take a tenth of the usual budget, or less.
_MOST_OF_A_STALE_SUMMARY = 800
_MOST_OF_AN_EARLIER_REQUEST = 100
_MOST_OF_A_REQUEST_SINCE_GOAL = 300
_MOST_OF_A_REQUEST_WITH_PASTES = 700


class Sections(SectionWriter):
    def introduction(self) -> list[Item]:
        text = "Another agent session began this work. Read files again before you change them."
        return [self.make.one(text, handoff_order.INTRODUCTION)]

    def goal(self) -> list[Item]:
        work = self._work
        if work.goal is None:
            return []
        cuts = (
            handoff_order.LATEST_REQUEST
            if is_same_request(work.goal, work.latest_request)
            else handoff_order.GOAL
        )
        return [self.make.one(work.goal.text, cuts, frame=quoted, most=_room_for(work.goal.text))]

    def instructions(self) -> list[Item]:
        work = self._work
        if not work.instructions:
            return []
        if not work.instructions_are_under_way:
            head = "The agent has been through some or all of it. The sections above override it"
            return [self._spent(head, work.instructions)]
        head = "Some of its steps may be done:"
        return [self.make.document(head, work.instructions, handoff_order.DOCUMENT, order=2)]

    def state(self) -> list[Item]:
        work = self._work
        items = []
        if work.approved and not is_same_request(work.approved, work.latest_request):
            head = "A go-ahead that the user gave:"
            items.append(self.make.said(head, work.approved.text, handoff_order.VITAL))
        if work.latest_request and not is_same_request(work.goal, work.latest_request):
            head = "The user's latest request:"
            text = work.latest_request.text
            items.append(
                self.make.said(head, text, handoff_order.LATEST_REQUEST, most=_room_for(text))
            )
        if state := state_of(work):
            items.append(self.make.one(state, handoff_order.STANDING))
        action = work.in_flight.text if work.in_flight else ""
        if action and not work.in_flight_has_result:
            action += " (no result yet)"
        place = {
            "Last action": action,
            "Made before this goal": "; ".join(one.text for one in work.shipped_before_goal),
            "Already made, oldest first": "; ".join(one.text for one in work.shipped),
            "Background agents yet to report": "; ".join(one.text for one in work.background),
            "Branch": work.branch or self.window.facts.branch,
            "That branch is checked out in another folder": work.branch_folder,
            "Folder": self.window.facts.folder,
            "Its last command ran in another folder": self._other_folder(),
            "Session title, perhaps out of date": self.window.facts.title,
        }
        lines = [f"{name}: {value}" for name, value in place.items() if value]
        return items + self.make.listed(lines, handoff_order.PLACE)

    def _other_folder(self) -> str:
        commands = self._work.commands
        folder = folder_entered(commands[-1].command, self.window.facts.folder) if commands else ""
        return "" if folder == self._work.branch_folder else folder

    def next_step(self) -> list[Item]:
        items = []
        if step := next_step_of(self._work):
            items.append(self.make.one(step, handoff_order.STANDING, order=1))
        if question := self._work.awaiting:
            items.append(self.make.one(question.text, handoff_order.VITAL, frame=quoted))
        return items

    def decisions(self) -> list[Item]:
        return self._oldest_cut_first(
            [one.text for one in self._work.decisions], handoff_order.DECISION
        )

    def constraints(self) -> list[Item]:
        return self._oldest_cut_first(
            [one.text for one in self._work.constraints], handoff_order.CONSTRAINT
        )

    def plan(self) -> list[Item]:
        items = []
        for index, todo in enumerate(self._work.todos):
            box, cuts = _STEPS[todo.status]
            if todo.status == "active" and (self._work.doing or self._work.list_may_lag):
                box = "[ ] (marked in progress, but this list may lag)"
            items.append(self.make.one(f"- {box} {todo.title}", cuts, order=-index))
        plan = self._work.plan.strip()
        is_in_goal = self._work.goal is not None and plan in self._work.goal.text
        if not plan or is_in_goal:
            return items
        if self._work.plan_is_spent:
            head = "The agent has worked through this plan. Run none of its steps unasked"
            items.append(self._spent(head, plan))
        else:
            head = "The approved plan, which may be partly or wholly carried out:"
            items.append(self.make.document(head, plan, handoff_order.DOCUMENT, order=1))
        return items

    def pins(self, pins: Sequence[Item]) -> list[Item]:
        return [
            self.make.one(pin.text, handoff_order.PIN, head=f"### {pin.label}\n", frame=fenced)
            for pin in pins
        ]

    def errors(self) -> list[Item]:
        return self.make.listed(map(self._outcome, self._work.errors), handoff_order.ERROR)

    def files_edited(self) -> list[Item]:
        work = self._work
        edited = [self._edited_file(path) for path in work.ever_edited]
        by_shell = (path for path in work.written_by_shell if path not in work.ever_edited)
        edited += (f"{path} (written by a shell command)" for path in by_shell)
        latest = self.make.listed(edited[:1], handoff_order.PLACE)
        return latest + self.make.listed(edited[1:], handoff_order.FILE_EDITED)

    def requests_since_goal(self) -> list[Item]:
        _, since = requests_around_goal(self._work, self.dropped)
        return self._oldest_cut_first(
            since, handoff_order.REQUEST_SINCE_GOAL, _MOST_OF_A_REQUEST_SINCE_GOAL
        )

    def earlier_requests(self) -> list[Item]:
        before, _ = requests_around_goal(self._work, self.dropped)
        return self._oldest_cut_first(
            before, handoff_order.EARLIER_REQUEST, _MOST_OF_AN_EARLIER_REQUEST
        )

    def summary(self) -> list[Item]:
        work = self._work
        summary = useful_part(work.summary, is_stale=work.summary_is_stale)
        if not summary:
            return []
        if work.summary_is_stale:
            head = "The work has moved on since. Its state and next step no longer hold,"
            head += " and later requests and decisions override it:"
            cuts = handoff_order.STALE_DOCUMENT
            return [self.make.document(head, summary, cuts, most=_MOST_OF_A_STALE_SUMMARY)]
        head = "Where it differs from the sections above, they are newer:"
        return [self.make.document(head, summary, handoff_order.DOCUMENT)]

    def files_read(self) -> list[Item]:
        work = self._work
        only_read = [path for path in work.read if path not in work.ever_edited]
        return self.make.listed(only_read[:_MOST_FILES_READ], handoff_order.FILE_READ)

    def commands(self) -> list[Item]:
        kept = [one for one in reversed(self._work.commands) if one.id not in self.dropped]
        latest_runs: dict[str, Outcome] = {}
        for one in kept:
            latest_runs.setdefault(one.command, one)
        lines = list(map(self._outcome, latest_runs.values()))
        return self.make.listed(lines[:_MOST_COMMANDS], handoff_order.COMMAND)

    def _outcome(self, outcome: Outcome) -> str:
        folder = self.window.facts.folder
        command = outcome.command.removeprefix(f"cd {folder} && ").removeprefix(f"cd {folder}\n")
        return outcome_in_words(outcome._replace(command=command), self.make.mask)

    def _edited_file(self, path: str) -> str:
        if path in self._work.unconfirmed_edits:
            return f"{path} (its last edit has no result: check it)"
        history = file_history(path, self._work)
        return f"{path} (edited {history})" if history else path

    def _spent(self, head: str, text: str) -> Item:
        """Scraps of a long one would be orders without their reasons, so it is only described."""
        if len(text) <= _LONGEST_SPENT_TEXT:
            return self.make.document(f"{head}:", text, handoff_order.STALE_DOCUMENT)
        return self.make.one(f"{head}. {description_of(text)}", handoff_order.STALE_DOCUMENT)

    def _oldest_cut_first(
        self, texts: Sequence[str], cuts: Sequence[Trim], most: int | None = None
    ) -> list[Item]:
        return [
            self.make.one(text, cuts, order=index, frame=bullet, most=most)
            for index, text in enumerate(texts)
        ]


def _room_for(request: str) -> int | None:
    """Pasted output must not crowd out what the agent found."""
    is_mostly_pasted = 2 * len(without_pastes(request)) < len(request)
    return _MOST_OF_A_REQUEST_WITH_PASTES if is_mostly_pasted else None

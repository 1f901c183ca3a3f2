"""What the work in hand puts on the Preserve list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ctxdu.compaction import abridging, paths
from ctxdu.compaction.handoff_journal import is_the_conclusion
from ctxdu.compaction.pastes import without_pastes
from ctxdu.compaction.phrase import Phrase
from ctxdu.compaction.requests import is_bare_order
from ctxdu.compaction.standing import (
    calls_since_reply,
    file_history,
    is_same_request,
    progress_of_goal,
    progress_of_request,
)
from ctxdu.model.fitted import Fit
from ctxdu.model.text import one_line
from ctxdu.model.work import Statement, Status, Work
from ctxdu.shorten.signals import is_finding

# Fair lengths, in characters. Chosen so that the goal, the latest request and the step leave
# about a third of the line for the rest.
_FAIR_GOAL = 200
_FAIR_REQUEST = 150
_FAIR_STEP = 290
_FAIR_ENTRY = 110
_LONGEST_NAME = 80
_SHORT_RULE = 30
_FILES_THAT_MATTER_MOST = 3
_PINS_THAT_MATTER_MOST = 5
_LATEST_STEPS_DONE = 3

Abridge = Callable[[str], tuple[str, ...]]


@dataclass(frozen=True)
class AtStake:
    """Text is masked before it is shortened, since half a secret would not be recognised."""

    result: Fit
    mask: Callable[[str], str]

    @property
    def _work(self) -> Work:
        return self.result.context.facts.work

    def task(self) -> Iterator[Phrase]:
        """What was asked, and where it stands."""
        yield from self._requests()
        if question := self._work.awaiting:
            kind = "question still waiting for the user"
            yield self._quoted(question, kind, "the question still waiting for the user")
        kind = "step left unfinished" if self._work.latest_is_answered else "step in progress"
        if self._work.list_may_lag and not self._work.latest_is_answered:
            kind = "step in progress, or just done,"
        if doing := self._work.doing:
            phrase = self._quoted(doing, f"agent's last message{calls_since_reply(self._work)}", "")
            yield replace(phrase, is_vital=True)
            kind = "step marked in progress, in a list that may lag,"
        for number, step in enumerate(self._steps("active")):
            phrase = self._request(step, kind, "the steps in progress", _FAIR_STEP)
            yield replace(phrase, is_vital=number == 0)
        for agent in self._work.background:
            name = "the background agent yet to report|background agents yet to report ({count})"
            yield self._quoted(agent, "background agents yet to report", name)

    def detail(self, branch: str) -> Iterator[Phrase]:
        """The rest, in order of importance."""
        work = self._work
        # One long rule must not push out several such as "Don't push".
        newest_first = work.constraints[::-1]
        for rule in sorted(newest_first, key=lambda rule: len(rule.text) > _SHORT_RULE):
            name = "the user's constraint|all user constraints ({count})"
            yield replace(self._quoted(rule, "user's constraint", name, _whole), is_said_once=True)
        kind = "decisions, newest first," if len(work.decisions) > 1 else "decision"
        for decision in reversed(work.decisions):
            name = "the user's decision|all user decisions and their questions ({count})"
            phrase = self._quoted(decision, kind, name, abridging.abridgements_of_decision)
            yield replace(phrase, may_be_overridden=True)
        yield from self._pins()
        for step in self._steps("open"):
            yield self._quoted(step, "open steps", "the open step|all open steps ({count})")
        if title := self.mask(work.plan).strip("# \n").partition("\n")[0].removeprefix("Plan: "):
            name = one_line(title, _LONGEST_NAME)
            kind = "plan already worked through" if work.plan_is_spent else "approved plan"
            yield Phrase(name, kind, class_name=f"the {kind}", is_said_once=True)
            if not work.plan_is_spent:
                yield Phrase("the plan's steps, and which of them are done", is_spare=True)
        for error in work.errors:
            yield Phrase(
                text=one_line(self._tidied(error.command), _LONGEST_NAME),
                kind="unresolved failure of",
                class_name="the unresolved failure|all unresolved failures ({count})",
                item=error.id,
            )
        if branch:
            origin = work.branch_origin or Statement(branch)
            name = self.mask(branch)
            yield Phrase(name, "branch", is_vital=True, item=origin.item, call=origin.call)
            if work.branch_folder:
                folder = paths.short_path(work.branch_folder, among=())
                yield Phrase(self.mask(folder), "its checkout")
        if finding := self._latest_finding():
            yield replace(self._quoted(finding, "agent's latest finding", ""), is_spare=True)
        yield from self._files()
        for path in work.written_by_shell:
            if path not in work.ever_edited:
                name = self.mask(paths.short_path(path, among=work.written_by_shell))
                yield Phrase(name, "files written by the shell", is_spare=True)
        for deed in work.shipped:
            yield replace(self._quoted(deed, "already made", ""), is_spare=True)
        # A plan in a file is there to be read again, but an agent's own list is not.
        if work.goal and any(todo.is_open for todo in work.todos):
            for step in reversed(self._steps("done")[-_LATEST_STEPS_DONE:]):
                yield replace(self._quoted(step, "latest steps done", ""), is_spare=True)

    def _requests(self) -> Iterator[Phrase]:
        work = self._work
        state = progress_of_request(work)
        goal_is_latest = is_same_request(work.goal, work.latest_request)
        if work.goal:
            progress = progress_of_goal(work)
            kind = f"goal ({progress})" if progress else "goal"
            yield self._request(work.goal, kind, "the goal", _FAIR_GOAL)
        if work.latest_request and not goal_is_latest:
            kind = f"latest request ({state})"
            phrase = self._request(work.latest_request, kind, f"the {kind}", _FAIR_REQUEST)
            is_spent = work.latest_is_answered and is_bare_order(work.latest_request.text)
            # It ranks above pins, so it does not wait for the room that they leave.
            yield replace(phrase, is_spare=is_spent and not self.result.pinned)
        if work.instructions_are_under_way:
            yield Phrase("the steps and rules of the skill or command that was invoked")
        if work.accepted:
            name = "in full, the agent's findings or proposal that this request refers to"
            yield Phrase(name, item=work.accepted.item, call=work.accepted.call)
        if work.approved and not is_same_request(work.approved, work.latest_request):
            name = "what the user approved"
            phrase = self._request(work.approved, "go-ahead given", name, _FAIR_ENTRY)
            yield replace(phrase, is_said_once=True)

    def _latest_finding(self) -> Statement | None:
        """Only while the turn goes on: a summary is least likely to keep what no report holds."""
        work = self._work
        if work.conclusion is None or not is_finding(work.conclusion.text):
            return None
        return (
            work.conclusion if any(is_the_conclusion(one, work) for one in work.journal) else None
        )

    def _pins(self) -> Iterator[Phrase]:
        """Of many, the largest that are not dead weight are named first."""
        pins = [pin for pin in self.result.pinned if not pin.is_placeholder]
        if len(pins) > _PINS_THAT_MATTER_MOST:
            pins.sort(key=lambda pin: (pin.waste is not None, -(pin.size or len(pin.text))))
        for number, pin in enumerate(pins):
            yield Phrase(
                text=self.mask(pin.label),
                kind="pinned",
                class_name="the item that the user pinned|all items that the user pinned ({count})",
                is_spare=number >= _PINS_THAT_MATTER_MOST,
                item=pin.id,
            )

    def _steps(self, status: Status) -> list[Statement]:
        dropped = self.result.choices.drops
        todos = [todo for todo in self._work.todos if todo.item not in dropped]
        return [
            Statement(todo.title, todo.item, todo.call) for todo in todos if todo.status == status
        ]

    def _files(self) -> Iterator[Phrase]:
        edited = self._work.edited or self._work.ever_edited
        origins = {edit.text: edit for edit in self._work.last_edits}
        for number, path in enumerate(edited):
            origin = origins.get(path, Statement(path))
            yield Phrase(
                text=self.mask(paths.short_path(path, among=edited)),
                kind=self._kind_of_file(path),
                class_name="the edited file|all edited files ({count})",
                is_vital=number == 0,
                is_spare=number >= _FILES_THAT_MATTER_MOST,
                item=origin.item,
                call=origin.call,
            )

    def _kind_of_file(self, path: str) -> str:
        if path in self._work.unconfirmed_edits:
            return "edit sent, with no result yet, to"
        history = file_history(path, self._work)
        return f"files edited {history}" if history else "edited files"

    def _request(self, said: Statement, kind: str, class_name: str, fair_length: int) -> Phrase:
        phrase = self._quoted(said, kind, class_name, abridging.abridgements_of_request)
        return replace(phrase, fair_length=fair_length)

    def _quoted(
        self,
        said: Statement,
        kind: str,
        class_name: str,
        abridge: Abridge = abridging.abridgements,
    ) -> Phrase:
        text = self._tidied(without_pastes(said.text))
        return Phrase(
            text=abridging.flattened(text),
            kind=kind,
            shorter=abridge(text),
            fair_length=_FAIR_ENTRY,
            class_name=class_name,
            item=said.item,
            call=said.call,
        )

    def _tidied(self, text: str) -> str:
        return paths.with_short_paths(self.mask(text), self.result.context.facts.folder)


def _whole(rule: str) -> tuple[str, ...]:
    """Part of a rule is a different rule."""
    return ()

"""What the work in hand puts on the Preserve list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ctxdu.compaction import abridging, paths
from ctxdu.compaction.phrase import Phrase
from ctxdu.compaction.standing import is_same_request, progress_of_request
from ctxdu.model.fitted import Fit
from ctxdu.model.text import one_line
from ctxdu.model.work import Statement, Status, Work

# Fair lengths, in characters. Chosen so that the goal, the latest request and the step leave
# about a third of the line for the rest.
_FAIR_GOAL = 200
_FAIR_REQUEST = 150
_FAIR_STEP = 290
_FAIR_ENTRY = 110
_LONGEST_NAME = 80
_FILES_THAT_MATTER_MOST = 3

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
        for number, step in enumerate(self._steps("active")):
            phrase = self._request(step, kind, "the steps in progress", _FAIR_STEP)
            yield replace(phrase, is_vital=number == 0)

    def detail(self, branch: str) -> Iterator[Phrase]:
        """The rest, in order of importance."""
        work = self._work
        for rule in reversed(work.constraints):
            name = "the user's constraint|all user constraints ({count})"
            yield replace(self._quoted(rule, "user's constraint", name, _whole), is_said_once=True)
        kind = "decisions, newest first," if len(work.decisions) > 1 else "decision"
        for decision in reversed(work.decisions):
            name = "the user's decision|all user decisions and their questions ({count})"
            yield self._quoted(decision, kind, name, abridging.abridgements_of_decision)
        for pin in self.result.pinned:
            yield Phrase(self.mask(pin.label), "pinned", item=pin.id)
        for step in self._steps("open"):
            yield self._quoted(step, "open steps", "the open step|all open steps ({count})")
        if title := self.mask(work.plan).strip("# \n").partition("\n")[0].removeprefix("Plan: "):
            name = one_line(title, _LONGEST_NAME)
            yield Phrase(name, "approved plan", class_name="the approved plan", is_said_once=True)
        for error in work.errors:
            yield Phrase(
                text=one_line(self._tidied(error.command), _LONGEST_NAME),
                kind="unresolved failure of",
                class_name="the unresolved failure|all unresolved failures ({count})",
                item=error.id,
            )
        if branch:
            yield Phrase(self.mask(branch), "branch", is_vital=True)
        yield from self._files()

    def _requests(self) -> Iterator[Phrase]:
        work = self._work
        state = progress_of_request(work)
        goal_is_latest = is_same_request(work.goal, work.latest_request)
        if work.goal:
            kind = f"goal (the latest request, {state})" if goal_is_latest else "goal"
            yield self._request(work.goal, kind, "the goal", _FAIR_GOAL)
        if work.latest_request and not goal_is_latest:
            kind = f"latest request ({state})"
            yield self._request(work.latest_request, kind, f"the {kind}", _FAIR_REQUEST)
        if work.approved and not is_same_request(work.approved, work.latest_request):
            name = "what the user approved"
            yield self._request(work.approved, "go-ahead given", name, _FAIR_ENTRY)

    def _steps(self, status: Status) -> list[Statement]:
        dropped = self.result.choices.drops
        todos = [todo for todo in self._work.todos if todo.item not in dropped]
        return [Statement(todo.title, todo.item) for todo in todos if todo.status == status]

    def _files(self) -> Iterator[Phrase]:
        edited = self._work.edited or self._work.ever_edited
        for number, path in enumerate(edited):
            yield Phrase(
                text=self.mask(paths.short_path(path, among=edited)),
                kind="edited files",
                class_name="the edited file|all edited files ({count})",
                is_vital=number == 0,
                is_spare=number >= _FILES_THAT_MATTER_MOST,
            )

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
        text = self._tidied(abridging.without_pastes(said.text))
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

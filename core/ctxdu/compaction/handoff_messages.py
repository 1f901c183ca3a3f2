"""The sections of a handoff that quote the agent and its subagents."""

from ctxdu.compaction import handoff_order
from ctxdu.compaction.earlier_work import has_no_reply_yet
from ctxdu.compaction.handoff_items import SectionWriter, bullet, quoted
from ctxdu.compaction.handoff_journal import deeds_of, earlier_moves, is_the_conclusion
from ctxdu.compaction.requests import leans_on_reply, reply_before, reply_named, reply_taken_up
from ctxdu.compaction.standing import calls_since_reply, is_goal_under_way
from ctxdu.model import Item
from ctxdu.sources.transcript.work.turns import announces_more

# Chosen: more than these is a log, and no longer a help.
_MOST_DELEGATED = 10
# In tokens. Chosen: about a page, and a fifth of the usual budget.
_MOST_OF_A_REPORT = 500
_MOST_OF_ALL_REPORTS = 1600


class Messages(SectionWriter):
    def last_words(self) -> list[Item]:
        work = self._work
        reply = work.last_reply.strip()
        conclusion = work.conclusion.text.strip() if work.conclusion else ""
        if work.latest_is_answered and (conclusion or reply):
            return [self.make.one(conclusion or reply, handoff_order.LAST_WORDS, frame=quoted)]
        items = []
        earlier = reply_before(work.latest_request, self.window)
        if reply and has_no_reply_yet(work.latest_request, self.window):
            if reply in self._replies_taken_up() or announces_more(reply):
                return []
            head = "Its last message, which is about the work before the latest request:"
            return [
                self.make.said(head, reply, handoff_order.EARLIER_REPLY, most=_MOST_OF_A_REPORT)
            ]
        is_in_journal = any(is_the_conclusion(move, work) for move in work.journal)
        if conclusion and conclusion not in reply and conclusion != earlier and not is_in_journal:
            head = "Its last conclusion, which later work may have overtaken:"
            items.append(self.make.said(head, conclusion, handoff_order.LAST_WORDS))
        if reply and reply != earlier:
            head = f"Its last message{calls_since_reply(work)}:"
            items.append(self.make.said(head, reply, handoff_order.LAST_WORDS, order=1))
        return items

    def last_deeds(self) -> list[Item]:
        last = self._work.journal[-1:]
        deeds = deeds_of(last[0], self.make.mask) if last else ""
        if not deeds:
            return []
        lead = "Since then" if last[0].said else "Since the latest request, without a word"
        return [self.make.one(f"{lead}: {deeds}", handoff_order.LAST_DEEDS)]

    def progress(self) -> list[Item]:
        return earlier_moves(self._work, self.dropped, self.make)

    def replied_to(self) -> list[Item]:
        """Needed only while there is work left to do on the request."""
        work = self._work
        if work.latest_is_answered:
            return []
        before_goal, before_latest = self._replies_taken_up()
        items = []
        if before_goal and before_goal != before_latest:
            head = "The agent's message that the goal refers to, as things stood then:"
            items.append(self.make.document(head, before_goal, handoff_order.EARLIER_REPLY))
        named = reply_named(work.latest_request, self.window)
        if named and named not in (before_goal, before_latest):
            head = "An earlier message that the request seems to refer to, as things stood then:"
            items.append(self.make.document(head, named, handoff_order.EARLIER_REPLY))
        if before_latest:
            head = "The agent's message before the latest request, as things stood then:"
            items.append(self.make.said(head, before_latest, handoff_order.REPLIED_TO))
        return items

    def delegated(self) -> list[Item]:
        """Their reports matter until the agent has made its own of them."""
        items = []
        tasks = self._work.delegated[-_MOST_DELEGATED:]
        is_needed = is_goal_under_way(self._work) and not self._work.plan
        room = min(_MOST_OF_A_REPORT, _MOST_OF_ALL_REPORTS // max(1, len(tasks)))
        for index, (task, state, report) in enumerate(tasks):
            line = bullet(f"{task.text} ({state})")
            items.append(self.make.one(line, handoff_order.FILE_EDITED, order=index))
            if report and is_needed:
                head = "Its report, which later work may have overtaken:"
                cuts = handoff_order.REPORT
                items.append(self.make.said(head, report, cuts, index, room))
        return items

    def _replies_taken_up(self) -> tuple[str, str]:
        """By the goal, and by the latest request."""
        work = self._work
        before_goal = reply_taken_up(work.goal, self.window) if leans_on_reply(work.goal) else ""
        return before_goal, reply_taken_up(work.latest_request, self.window)

"""The tasks that were given to subagents, and what came of each."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from ctxdu.clients.events import Entry
from ctxdu.io.values import table, text
from ctxdu.model.text import one_line
from ctxdu.model.work import Delegation, Statement
from ctxdu.shorten.data import json_in
from ctxdu.sources.transcript.work.turns import Turn, TurnStep

_IN_BACKGROUND = re.compile(r"\b(?:working|running) in the background\b")
_SPAWNED = re.compile(r'^\{"agent_id": ?"([\w-]+)"')
_ONLY_STARTED = re.compile(r'Spawned successfully|\{"task_name"')
_HAS_ENDED = re.compile(r"\b(?:completed|failed|killed|stopped|errored|shutdown)\b")
_BOOKKEEPING = re.compile(r"^(?:agentId: |<usage>|<task_metadata>)", re.M)
_HEAD = 600  # Characters. Clients put an agent's state before what it said.
_WIDTH = 160


def delegations_in(turns: Sequence[Turn], steps: Sequence[TurnStep]) -> tuple[Delegation, ...]:
    """Those that `turns` made. An agent in the background reports later, somewhere in `steps`."""
    starts = [step for turn in turns for step in turn.uses("agent") if not step.entry.failed]
    begun = {start.entry for start in starts}
    since = dropwhile(lambda step: step.entry not in begun, steps) if starts else ()
    news = [step.entry for step in since if _may_report_an_end(step.entry)]
    return tuple(_delegation(start, news) for start in starts)


def in_background(delegations: Sequence[Delegation]) -> tuple[Statement, ...]:
    return tuple(one.task for one in delegations if one.state == "running")


def task_of(start: Entry) -> str:
    if start.tool is None:
        return start.agent
    given = table(start.tool.arguments)
    named = (text(given.get(key)) for key in ("description", "task_name", "message"))
    return one_line(next(filter(None, named), start.tool.label), _WIDTH)


def _delegation(step: TurnStep, news: Sequence[Entry]) -> Delegation:
    start = step.entry
    task = step.stating(task_of(start))
    if start.kind == "call":
        return Delegation(task=task, state="no result yet")
    spawned = _SPAWNED.match(start.text)
    if not (spawned or _IN_BACKGROUND.search(start.text[:_HEAD])):
        if _ONLY_STARTED.match(start.text):
            return Delegation(task=task, state="started")
        return Delegation(
            task=task, state="ended", report=_BOOKKEEPING.split(start.text)[0].strip()
        )
    agent = spawned[1] if spawned else start.agent
    if not agent:
        return Delegation(task=task, state="started")
    about_it = [one for one in news if one is not start and _is_about(agent, one)]
    reports = (_report_in(one.text) for one in reversed(about_it))
    report = next(filter(None, reports), "")
    return Delegation(task=task, state="ended" if about_it else "running", report=report)


def _may_report_an_end(entry: Entry) -> bool:
    if entry.kind == "result":
        return _is_closing(entry) or _HAS_ENDED.search(entry.text[:_HEAD]) is not None
    return entry.kind == "notice"


def _is_closing(entry: Entry) -> bool:
    return entry.tool is not None and entry.tool.name.endswith("close_agent")


def _is_about(agent: str, entry: Entry) -> bool:
    return agent in (entry.tool.text if entry.tool and _is_closing(entry) else entry.text)


def _report_in(notice: str) -> str:
    if "<result>" in notice:
        return notice.partition("<result>")[2].rpartition("</result>")[0].strip()
    data = json_in(notice[notice.find("{") : notice.rfind("}") + 1])
    return text(table(table(data).get("status")).get("completed"))

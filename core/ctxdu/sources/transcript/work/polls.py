"""A command that outlasts its call ends in a later poll or notice. This joins the two."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ctxdu.clients.events import Entry
from ctxdu.sources.transcript.work.turns import TurnStep

_STARTED = re.compile(
    r"^(?:Process running with session ID|Command running in background with ID:) ([\w-]+)", re.M
)
_ENDED = re.compile(r"^Process exited with code|<status>(?:completed|failed|killed)<", re.M)
_FAILED = re.compile(r"<status>failed<|<exit_code>[1-9]")
_NOTIFIED = re.compile(r"<task-id>([\w-]+)</task-id>")
_TAGS = re.compile(
    r"<(status|exit_code|timestamp|task_\w+|retrieval_status)>[^<]*</\1>|</?(?:std\w+|output)>"
)
_HEAD = 600  # Characters. Clients put the state of a process before its output.


def is_still_running(result: Entry) -> bool:
    return _STARTED.search(result.text[:_HEAD]) is not None


def with_endings(steps: Sequence[TurnStep]) -> list[TurnStep]:
    """The result of each such command is replaced by all its output, if it was seen to end."""
    joined = list(steps)
    running: dict[str, tuple[int, list[str]]] = {}
    for index, step in enumerate(steps):
        entry = step.entry
        is_run = entry.kind == "result" and entry.tool and entry.tool.action == "run"
        if is_run and (started := _STARTED.search(entry.text[:_HEAD])):
            running[started[1]] = (index, [_output_in(entry)])
        elif running and (process := _process_of(entry)) in running:
            start, output = running[process]
            output.append(_output_in(entry))
            if _ENDED.search(entry.text[:_HEAD]):
                failed = entry.failed or bool(_FAILED.search(entry.text[:_HEAD]))
                ended = replace(steps[start].entry, text="".join(output), failed=failed)
                joined[start] = steps[start]._replace(entry=ended)
                del running[process]
    return joined


def _process_of(entry: Entry) -> str:
    if entry.kind == "notice":
        notified = _NOTIFIED.search(entry.text[:_HEAD])
        return notified[1] if notified else ""
    return entry.tool.polled_process if entry.kind == "result" and entry.tool else ""


def _output_in(entry: Entry) -> str:
    _, mark, output = entry.text.partition("\nOutput:\n")
    if mark:
        return output
    return _TAGS.sub("", entry.text) if entry.tool and entry.tool.is_poll else ""

"""Refuses a log that would be misread: no figure is better than a wrong one."""

from collections.abc import Iterable

from ctxdu.clients import all_clients, client_named
from ctxdu.clients.events import Thread, entries_in
from ctxdu.clients.unsupported import agent_starting, agent_that_wrote
from ctxdu.model.errors import InputError

_KINDS_TO_NAME = 6


def refuse_by_start(head: bytes, name: object) -> None:
    if agent := agent_starting(head):
        raise _unsupported(agent, name)


def refuse_by_records(records: Iterable[object], name: object) -> None:
    for record in records:
        if isinstance(record, dict) and (agent := agent_that_wrote(record)):
            raise _unsupported(agent, name)


def refuse_if_not_understood(thread: Thread, name: object) -> None:
    """A log that has only just begun is empty too, but holds nothing unknown."""
    if not thread.unknown or thread.last_call or entries_in(thread.events):
        return
    title = client_named(thread.client).title
    kinds = ", ".join(sorted(thread.unknown)[:_KINDS_TO_NAME])
    raise InputError(
        name,
        f"this looks like a log of {title}, but in a form that is not supported: "
        f"it holds only records that ctxdu cannot read ({kinds})",
    )


def _unsupported(agent: str, name: object) -> InputError:
    supported = ", ".join(client.title for client in all_clients())
    return InputError(
        name, f"this looks like a log of {agent}, which is not supported; ctxdu reads {supported}"
    )

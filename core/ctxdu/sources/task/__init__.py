"""Recognises a request for a task's bundle: flags with a folder, or a file that names one."""

from ctxdu.model.context import Context
from ctxdu.model.errors import InputError
from ctxdu.model.text import normal_key
from ctxdu.sources.offer import Offer


def open_offer(offer: Offer) -> Context | None:
    is_plan = offer.name.lower().endswith((".md", ".markdown"))
    holds_tasks = offer.options.asks_for_task and (offer.is_folder or is_plan)
    if not holds_tasks and not _is_request(offer.data):
        if offer.options.asks_for_task:
            raise InputError(
                offer.name, "--task and --role need a work folder or a plan, not this file"
            )
        return None
    # Imported late, because most files pass through here on their way to another source.
    from ctxdu.sources.task.bundle import read, read_request

    if holds_tasks:
        return read(offer.path, offer.options)
    return read_request(offer.data, offer.name, offer.base, offer.options)


def _is_request(data: object) -> bool:
    keys = set(map(normal_key, data)) if isinstance(data, dict) else set()
    return "work_folder" in keys or {"task_id", "target_agent"} <= keys

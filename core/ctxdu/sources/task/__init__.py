"""Recognises a request for a task's bundle: flags with a folder, or a file that names one."""

from ctxdu.model.context import Context
from ctxdu.model.errors import InputError
from ctxdu.model.text import normal_key
from ctxdu.sources.offer import Offer


def open_offer(offer: Offer) -> Context | None:
    is_task_folder = offer.is_folder and offer.options.asks_for_task
    if not is_task_folder and not _is_request(offer.data):
        if offer.options.asks_for_task:
            raise InputError(offer.name, "--task and --role need a work folder, not this file")
        return None
    # Imported late, because most files pass through here on their way to another source.
    from ctxdu.sources.task.bundle import read, read_request

    if is_task_folder:
        return read(offer.path, offer.options)
    return read_request(offer.data, offer.name, offer.base, offer.options)


def _is_request(data: object) -> bool:
    keys = set(map(normal_key, data)) if isinstance(data, dict) else set()
    return "work_folder" in keys or {"task_id", "target_agent"} <= keys

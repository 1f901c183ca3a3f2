"""Recognises a request for a task's bundle: flags with a folder, or a file that names one."""

from ctxdu.model import Context
from ctxdu.model.errors import InputError
from ctxdu.model.text import normal_key
from ctxdu.sources import task
from ctxdu.sources.offer import Offer


def open_offer(offer: Offer) -> Context | None:
    if offer.is_folder:
        return task.read(offer.path, offer.options) if offer.options.asks_for_task else None
    if _is_request(offer.data):
        return task.read_request(offer.data, offer.name, offer.base, offer.options)
    if offer.options.asks_for_task:
        raise InputError(offer.name, "--task and --role need a work folder, not this file")
    return None


def _is_request(data: object) -> bool:
    keys = set(map(normal_key, data)) if isinstance(data, dict) else set()
    return "work_folder" in keys or {"task_id", "target_agent"} <= keys

"""Recognises a project: any folder that is nothing else, or its settings file."""

from ctxdu.model import Context
from ctxdu.sources import project
from ctxdu.sources.offer import Offer
from ctxdu.sources.settings import FILE_NAMES


def open_offer(offer: Offer) -> Context | None:
    if offer.is_folder:
        return project.read(offer.path, offer.options)
    if offer.path.name in FILE_NAMES:
        return project.read(offer.base, offer.options)
    return None

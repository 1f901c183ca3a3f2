"""Recognises a project: any folder that is nothing else, or its settings file."""

from ctxdu.model.context import Context
from ctxdu.sources.offer import Offer
from ctxdu.sources.settings import FILE_NAMES


def open_offer(offer: Offer) -> Context | None:
    if not offer.is_folder and offer.path.name not in FILE_NAMES:
        return None
    # Imported late, because plain text passes through here too.
    from ctxdu.sources.project.reader import read

    return read(offer.path if offer.is_folder else offer.base, offer.options)

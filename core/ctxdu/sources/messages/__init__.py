"""A request body or a saved history. Whatever is cut, the bundle is again a valid one."""

from typing import Any

from ctxdu.clients.models import tokenizer_for_model
from ctxdu.model import Context
from ctxdu.model.options import Options
from ctxdu.sources.offer import Offer


def open_offer(offer: Offer) -> Context | None:
    return read(offer.data, offer.name, offer.options) if recognises(offer.data) else None


def recognises(data: Any) -> bool:
    if isinstance(data, list):
        return bool(data) and all(
            isinstance(message, dict) and "role" in message for message in data
        )
    if not isinstance(data, dict):
        return False
    messages = data.get("messages")
    has_roles = isinstance(messages, list) and any(
        isinstance(message, dict) and "role" in message for message in messages
    )
    return has_roles or ("model" in data and ("messages" in data or "input" in data))


def read(data: Any, name: str, options: Options) -> Context:
    """`data` is a whole body, or just its list of messages."""
    from ctxdu.sources.messages.pruning import context_of
    from ctxdu.sources.messages.request import ModelRequest

    model = data.get("model", "") if isinstance(data, dict) else ""
    tokenizer = options.tokenizer or tokenizer_for_model(str(model))
    return context_of(ModelRequest(data, name, tokenizer))

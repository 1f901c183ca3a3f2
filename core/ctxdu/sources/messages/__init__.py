"""A request body or a saved history. Whatever is cut, the bundle is again a valid one."""

import contextlib
import re
from typing import Any

from ctxdu.io import values
from ctxdu.io.parsing import parse_json
from ctxdu.model.context import Context
from ctxdu.model.errors import InputError
from ctxdu.model.options import Options
from ctxdu.sources.messages import spans
from ctxdu.sources.messages.forms import langchain, pydantic_ai
from ctxdu.sources.offer import Offer

_LIST_OF_MAPS = re.compile(r"\s*\[\s*\{")


def open_offer(offer: Offer) -> Context | None:
    if offer.is_folder:
        return None
    data = offer.data
    if data is None and _LIST_OF_MAPS.match(offer.text):
        # From a pipe, there is no suffix to say that it is JSON.
        with contextlib.suppress(InputError):
            data = parse_json(offer.text, offer.name)
    if recognises(data):
        return read(data, offer.name, offer.options)
    if spans.MESSAGES not in offer.text:
        return None
    call = spans.latest_call(data or spans.documents_in(offer.text), offer.name)
    return read(call, offer.name, offer.options) if call else None


def recognises(data: Any) -> bool:
    if isinstance(data, list):
        return _is_a_list_of_messages(data)
    if not isinstance(data, dict):
        return False
    messages = values.tables(data.get("messages"))
    if any("role" in message or _is_a_frameworks(message) for message in messages):
        return True
    if any("parts" in content for content in values.tables(data.get("contents"))):
        return True
    if any("role" in item and "content" in item for item in values.tables(data.get("input"))):
        # A subagent's context file has an `input` too.
        return "model" in data or not {"task", "skill"} & data.keys()
    return "model" in data and any(key in data for key in ("messages", "input", "contents"))


def _is_a_frameworks(message: dict[str, Any]) -> bool:
    return langchain.is_message(message) or pydantic_ai.is_message(message)


def _is_a_list_of_messages(entries: list[Any]) -> bool:
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        return False
    others = [entry for entry in entries if "role" not in entry and not _is_a_frameworks(entry)]
    # The Responses API lists calls, results and reasoning among the messages.
    has_a_message = any("role" in entry and "content" in entry for entry in entries)
    has_a_call = any(entry.get("type") == "function_call" for entry in others)
    are_items = all("type" in entry for entry in others) and (has_a_message or has_a_call)
    return not others or are_items


def read(data: Any, name: str, options: Options) -> Context:
    """`data` is a whole body, or just its list of messages."""
    from ctxdu.sources.messages.pruning import context_of
    from ctxdu.sources.messages.request import ModelRequest, tokenizer_for_request

    tokenizer = options.tokenizer or tokenizer_for_request(data)
    request = ModelRequest(data, name, tokenizer)
    return context_of(request)

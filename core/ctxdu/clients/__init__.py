"""All that is known about each agent client. A new client is a folder here and a line below."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ctxdu.model.errors import CtxduError, suggestion

if TYPE_CHECKING:
    from ctxdu.clients.protocol import Client

STATUS_LINE_CLIENT = "claude-code"
"""The one that runs `ctxdu statusline`."""

# Each module has a `CLIENT`, and is imported when first needed. A file is offered to the clients
# in this order, and a project that shows no sign of any is reviewed as the first would see it.
_REGISTRY: "dict[str, str | Client]" = {
    "claude-code": "ctxdu.clients.claude_code.client",
    "codex": "ctxdu.clients.codex.client",
    "opencode": "ctxdu.clients.opencode.client",
    "gemini": "ctxdu.clients.gemini.client",
    "pi": "ctxdu.clients.pi.client",
}


def client_names() -> tuple[str, ...]:
    return tuple(_REGISTRY)


def client_named(name: str) -> "Client":
    if name not in _REGISTRY:
        raise CtxduError(f"unknown client {name!r}; {suggestion(name, client_names())}")
    entry = _REGISTRY[name]
    return _client_in(entry) if isinstance(entry, str) else entry


@cache
def _client_in(module: str) -> "Client":
    client: Client = import_module(module).CLIENT
    return client


def all_clients() -> "Iterator[Client]":
    """One at a time, so that a search that ends early imports no more than it needed."""
    return map(client_named, client_names())


@contextmanager
def registered(client: "Client") -> Iterator[None]:
    """Adds a client for the length of a `with` block, as a test needs to."""
    if client.name in _REGISTRY:
        raise ValueError(f"there is a client named {client.name!r} already")
    _REGISTRY[client.name] = client
    try:
        yield
    finally:
        del _REGISTRY[client.name]

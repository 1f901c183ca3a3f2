"""The tokenizers and clients that a user can name."""

from ctxdu.clients import client_names
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.tokens import DEFAULT_TOKENIZER, TOKENIZER_NAMES, tokenizer_named

EVERY_CLIENT = "all"

__all__ = [
    "DEFAULT_TOKENIZER",
    "EVERY_CLIENT",
    "TOKENIZER_NAMES",
    "client_names",
    "tokenizer_for_model",
    "tokenizer_named",
]

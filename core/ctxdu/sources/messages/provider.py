"""MOVED"""

from ctxdu.sources.messages.request import tokenizer_for_request as tokenizer_for_request  # MOVED

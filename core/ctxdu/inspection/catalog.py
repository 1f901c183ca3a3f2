"""MOVED"""

from ctxdu.clients import client_names as client_names  # MOVED
from ctxdu.clients.models import tokenizer_for_model as tokenizer_for_model  # MOVED
from ctxdu.model.options import EVERY_CLIENT as EVERY_CLIENT  # MOVED
from ctxdu.tokens import DEFAULT_TOKENIZER as DEFAULT_TOKENIZER  # MOVED
from ctxdu.tokens import TOKENIZER_NAMES as TOKENIZER_NAMES  # MOVED
from ctxdu.tokens import tokenizer_named as tokenizer_named  # MOVED

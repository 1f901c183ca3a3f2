"""MOVED"""

from ctxdu.clients.protocol import Survivors as Survivors  # MOVED
from ctxdu.clients.protocol import instruction_tokens as instruction_tokens  # MOVED

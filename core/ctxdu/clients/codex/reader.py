"""MOVED"""

from ctxdu.clients.codex.log import CodexReader as CodexReader  # MOVED
from ctxdu.clients.codex.log import recognises as recognises  # MOVED

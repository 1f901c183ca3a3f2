"""MOVED"""

from ctxdu.clients.gemini.log import GeminiReader as GeminiReader  # MOVED
from ctxdu.clients.gemini.log import recognises as recognises  # MOVED

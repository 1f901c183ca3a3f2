"""MOVED"""

from ctxdu.clients.opencode.log import OpenCodeReader as OpenCodeReader  # MOVED
from ctxdu.clients.opencode.log import recognises as recognises  # MOVED

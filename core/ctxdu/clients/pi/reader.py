"""MOVED"""

from ctxdu.clients.pi.log import PiReader as PiReader  # MOVED
from ctxdu.clients.pi.log import recognises as recognises  # MOVED

"""MOVED"""

from ctxdu.pruning.stubs import is_stub as is_stub  # MOVED
from ctxdu.pruning.stubs import stub as stub  # MOVED

"""MOVED"""

from ctxdu.inspection.snapshots import is_unwritten as is_unwritten  # MOVED
from ctxdu.inspection.snapshots import preload_or_wait as preload_or_wait  # MOVED

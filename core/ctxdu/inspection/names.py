"""MOVED"""

from ctxdu.inspection.flags import ALL_REMEDIES as ALL_REMEDIES  # MOVED
from ctxdu.inspection.flags import resolve_names as resolve_names  # MOVED

"""MOVED"""

from ctxdu.sources import default_source as default_source  # MOVED

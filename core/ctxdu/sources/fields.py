"""MOVED"""

from ctxdu.sources.settings import Fields as Fields  # MOVED

"""MOVED"""

from ctxdu.io.parsing import parse_settings as parse_settings  # MOVED

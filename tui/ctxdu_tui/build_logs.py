"""MOVED"""

from ctxdu_tui.safe_text import inert as inert  # MOVED

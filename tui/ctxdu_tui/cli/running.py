"""MOVED"""

from ctxdu_tui.cli.options import fitted as fitted  # MOVED

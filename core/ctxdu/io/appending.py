"""MOVED"""

from ctxdu.io.log_lines import add_line as add_line  # MOVED
from ctxdu.io.log_lines import appending as appending  # MOVED

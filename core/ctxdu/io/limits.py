"""MOVED"""

from ctxdu.io.files import MAX_FILE_BYTES as MAX_FILE_BYTES  # MOVED
from ctxdu.io.files import MEGABYTE as MEGABYTE  # MOVED
from ctxdu.io.log_lines import MAX_LINE_BYTES as MAX_LINE_BYTES  # MOVED
from ctxdu.io.log_lines import MAX_UNPACKED_BYTES as MAX_UNPACKED_BYTES  # MOVED
from ctxdu.io.parsing import MAX_NESTING as MAX_NESTING  # MOVED

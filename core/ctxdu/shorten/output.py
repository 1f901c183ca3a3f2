"""MOVED"""

from ctxdu.pruning.output import is_output as is_output  # MOVED
from ctxdu.pruning.output import shorten_output as shorten_output  # MOVED
from ctxdu.pruning.output import standout_lines as standout_lines  # MOVED
from ctxdu.pruning.output import without_routine as without_routine  # MOVED

"""MOVED"""

from ctxdu.pruning.layout import Part as Part  # MOVED
from ctxdu.pruning.layout import assemble_parts as assemble_parts  # MOVED
from ctxdu.pruning.layout import no_marker as no_marker  # MOVED
from ctxdu.pruning.layout import sections_cut as sections_cut  # MOVED

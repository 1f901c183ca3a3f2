"""MOVED"""

from ctxdu.pruning.files import output_ladder as output_ladder  # MOVED

"""MOVED"""

from ctxdu.pruning.code import Detail as Detail  # MOVED

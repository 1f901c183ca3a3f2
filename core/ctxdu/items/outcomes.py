"""MOVED"""

from ctxdu.pruning.results import OUTCOME_KEYS as OUTCOME_KEYS  # MOVED

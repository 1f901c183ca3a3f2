"""MOVED"""

from ctxdu.pruning.plans import Plan as Plan  # MOVED

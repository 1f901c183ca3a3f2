"""MOVED"""

from ctxdu.pruning.memory import earlier_results as earlier_results  # MOVED
from ctxdu.pruning.memory import result_items as result_items  # MOVED

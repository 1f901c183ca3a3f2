"""MOVED"""

from ctxdu.pruning.ids import Ids as Ids  # MOVED
from ctxdu.pruning.ids import slug as slug  # MOVED

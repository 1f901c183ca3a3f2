"""MOVED"""

from ctxdu.inspection.watch import Neighbours as Neighbours  # MOVED

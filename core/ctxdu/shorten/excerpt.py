"""MOVED"""

from ctxdu.pruning.excerpts import Excerpt as Excerpt  # MOVED
from ctxdu.pruning.excerpts import excerpt_of as excerpt_of  # MOVED

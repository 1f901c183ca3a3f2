"""MOVED"""

from ctxdu.io.cache import Answers as Answers  # MOVED
from ctxdu.io.cache import reusable as reusable  # MOVED
from ctxdu.io.cache import reusing as reusing  # MOVED

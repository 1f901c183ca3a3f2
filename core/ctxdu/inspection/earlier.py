"""MOVED"""

from ctxdu.inspection.comparison import Comparison as Comparison  # MOVED
from ctxdu.inspection.comparison import compare_with_commit as compare_with_commit  # MOVED

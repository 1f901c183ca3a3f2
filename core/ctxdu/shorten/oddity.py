"""MOVED"""

from ctxdu.text.outliers import LEAST_ALIKE as LEAST_ALIKE  # MOVED
from ctxdu.text.outliers import alike_and_odd as alike_and_odd  # MOVED

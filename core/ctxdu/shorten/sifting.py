"""MOVED"""

from ctxdu.text.outliers import quota_for as quota_for  # MOVED

"""MOVED"""

from ctxdu.pruning.code import Code as Code  # MOVED

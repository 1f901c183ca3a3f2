"""MOVED"""

# ruff: noqa
from ctxdu.pruning.importance import Importance as LineWorth  # MOVED

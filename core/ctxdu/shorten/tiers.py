"""MOVED"""

# ruff: noqa
from ctxdu.pruning.importance import Importance as Tier  # MOVED
from ctxdu.text.signs import has_requirement as has_requirement  # MOVED

"""MOVED"""

from ctxdu.sources.messages.piece import REMOVED as REMOVED  # MOVED
from ctxdu.sources.messages.piece import Place as Place  # MOVED
from ctxdu.sources.messages.piece import changed as changed  # MOVED
from ctxdu.sources.messages.piece import compact as compact  # MOVED
from ctxdu.sources.messages.piece import plain as plain  # MOVED
from ctxdu.sources.messages.piece import spell as spell  # MOVED
from ctxdu.sources.messages.piece import value_at as value_at  # MOVED

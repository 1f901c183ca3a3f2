"""MOVED"""

from ctxdu.sources.transcript.window import (
    calls_since_compaction as calls_since_compaction,  # MOVED
)
from ctxdu.sources.transcript.window import growth_per_call as growth_per_call  # MOVED

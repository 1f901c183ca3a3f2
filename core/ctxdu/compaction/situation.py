"""MOVED"""

from ctxdu.compaction.verdict import verdict_on as verdict_on  # MOVED

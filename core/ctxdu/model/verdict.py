"""MOVED"""

from ctxdu.compaction.verdict import Verdict as Verdict  # MOVED

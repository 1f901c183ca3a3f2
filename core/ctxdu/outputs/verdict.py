"""MOVED"""

from ctxdu.compaction.verdict import action_words as action_words  # MOVED
from ctxdu.compaction.verdict import calls_left as calls_left  # MOVED
from ctxdu.compaction.verdict import costs as costs  # MOVED
from ctxdu.compaction.verdict import headline as headline  # MOVED
from ctxdu.compaction.verdict import outlook as outlook  # MOVED

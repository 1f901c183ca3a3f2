"""MOVED"""

from ctxdu.clients.claude_code.settings import RESERVE as RESERVE  # MOVED
from ctxdu.clients.claude_code.settings import RESERVE_IN_2_0 as RESERVE_IN_2_0  # MOVED
from ctxdu.clients.claude_code.settings import compaction_point as compaction_point  # MOVED
from ctxdu.clients.claude_code.settings import configured_window as configured_window  # MOVED

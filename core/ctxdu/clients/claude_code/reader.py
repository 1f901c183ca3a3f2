"""MOVED"""

from ctxdu.clients.claude_code.log import TITLES as TITLES  # MOVED
from ctxdu.clients.claude_code.log import ClaudeCodeReader as ClaudeCodeReader  # MOVED
from ctxdu.clients.claude_code.log import compaction_in as compaction_in  # MOVED
from ctxdu.clients.claude_code.log import recognises as recognises  # MOVED

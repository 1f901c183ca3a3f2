"""Says which rollout started a subagent's."""

import re
from pathlib import Path

from ctxdu.clients.found import head_of
from ctxdu.io.log_lines import first_line

_PARENT = re.compile(rb'"parent_thread_id":\s*"([\w-]+)"')
_HEAD_BYTES = 128_000  # Chosen: the header holds a whole system prompt.


def parent_of(path: Path) -> str:
    header = first_line(head_of(path, _HEAD_BYTES))
    match = _PARENT.search(header)
    return match[1].decode() if match else ""

"""Says which rollout started a subagent's."""

import re
from pathlib import Path

from ctxdu.clients.found import head_of

_PARENT = re.compile(rb'"parent_thread_id":\s*"([\w-]+)"')
_HEAD_BYTES = 128_000  # Chosen: the header holds a whole system prompt.


def parent_of(path: Path) -> str:
    header = head_of(path, _HEAD_BYTES).partition(b"\n")[0]
    match = _PARENT.search(header)
    return match[1].decode() if match else ""

"""When a log was last written to, by its own account. Copying a file changes its date."""

import re
from pathlib import Path

from ctxdu.clients.events import time_in
from ctxdu.io.log_lines import lines_with, opened_log

_TIMESTAMP = re.compile(rb'"timestamp":\s*"([0-9T:.+Z-]+)"')


def last_time_in(path: Path) -> float | None:
    """Of the last line that has a `timestamp`, which is what every client calls it."""
    with opened_log(path) as stream:
        for _, line in lines_with(stream, b'"timestamp"'):
            times = (time_in(spelled.decode()) for spelled in _TIMESTAMP.findall(line))
            if latest := max(filter(None, times), default=None):
                return latest
    return None

"""The releases of Claude Code at which what it sends, or logs, changed.

Where no transcript shows the exact release, it is the first that is known to behave the new way.
"""

import re

Version = tuple[int, ...]

STOPS_ECHOING_TODOS = (1, 0, 98)
KEEPS_PLANS_IN_FILES = (2, 0, 51)
REMINDS_LESS_OFTEN = (2, 0, 76)
LOGS_ATTACHMENTS = (2, 1, 98)

_NUMBERS = re.compile(r"(\d{1,6})\.(\d{1,6})\.(\d{1,6})")


def version_in(name: str) -> Version | None:
    found = _NUMBERS.match(name)
    return tuple(map(int, found.groups())) if found else None

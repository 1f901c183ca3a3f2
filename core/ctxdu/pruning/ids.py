"""Item ids that a person can type, and that stay the same as a source grows."""

import re
from collections import Counter

from ctxdu.io.secrets import known_secrets

# Short enough to type. Stored pins hold these ids, so it cannot change.
_LONGEST_SLUG = 80


def slug(name: str) -> str:
    spelled = re.sub(r"[^\w./:@~-]+", "-", name[: _LONGEST_SLUG * 4]).strip("-")
    return spelled[:_LONGEST_SLUG].rstrip("-") or "item"


class Ids:
    """Gives `component/name`, and `component/name#2` when a name comes again."""

    def __init__(self, component: str) -> None:
        self._component = component
        self._seen: Counter[str] = Counter()

    def next(self, name: str) -> str:
        # No rule for masking would know a secret once it is spelled as a slug.
        base = f"{self._component}/{slug(known_secrets.of_this_source().hide(name))}"
        self._seen[base] += 1
        return base if self._seen[base] == 1 else f"{base}#{self._seen[base]}"

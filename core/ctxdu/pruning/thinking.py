"""Which of Claude's models bind a signed thinking block to all that came before it."""

import re

SPOILED = "the provider rejects signed thinking after a cut"
# The models before Fable 5.1. A date after the version is no part of it.
_OLDER_MODEL = re.compile(r"claude-3\b|(opus|sonnet|haiku|fable|mythos)-(4\b|5\b(?!-[1-9]\b))")


def binds_thinking(model: str) -> bool:
    """Assumed of an unknown model."""
    return not _OLDER_MODEL.search(re.sub(r"[.\s_]", "-", model.lower()))

"""Takes tags and colour codes out of a log's text, to make a label of it."""

import re

from ctxdu.io.secrets import masked

_MARKUP = re.compile(r'</?[a-z][\w-]*(?: [\w-]+="[^"]*")*>|\x1b\[[0-9;?]*[A-Za-z]')


def without_markup(text: str) -> str:
    """Markup around a secret stays, since it may be all that gives the secret away."""
    plain = _MARKUP.sub(" ", text)
    return plain if plain == text or masked(text) == text else text

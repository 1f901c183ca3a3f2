"""Where Gemini CLI sees an `@path` import."""

import re
from collections.abc import Iterator

from ctxdu.clients.startup.imports import AtSign, ImportRules
from ctxdu.clients.startup.loaded import Loaded
from ctxdu.shorten.markdown import lines_outside_fences

_CODE_SPAN = re.compile(r"(`{1,10}).*?\1")
_AT_SIGN = re.compile(r"(?<![^\W_])@")
# From white space to white space, whatever the Markdown around it means. It does not expand ~.
_IMPORT = re.compile(r"(?<!\S)@([A-Za-z./]\S*)")


def _mentions(loaded: Loaded) -> Iterator[AtSign]:
    for number, (line, is_prose) in enumerate(lines_outside_fences(loaded.text), loaded.first_line):
        if not is_prose or "@" not in line:
            continue
        prose = _CODE_SPAN.sub("`", line).rstrip()
        for sign in _AT_SIGN.finditer(prose):
            seen = _IMPORT.match(prose, sign.start())
            rest = prose[sign.end() :]
            if not rest.startswith("~"):
                yield AtSign(line=number, name=seen[1] if seen else "", rest=rest)


IMPORT_RULES = ImportRules(
    mentions=_mentions,
    most_hops=5,  # Gemini CLI's own limit on imports within imports, and its only cap.
    depth_is_a_cap=True,
    remedy_for_a_space="Rename the file.",
)

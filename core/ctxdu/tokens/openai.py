"""OpenAI's tokenizers, built from the vocabularies in this package."""

import re
import threading
from binascii import a2b_base64
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tiktoken

DATA = Path(__file__).with_name("data")
# tiktoken panics on about a million blanks in a row, so long text is counted in parts.
_LONGEST_PART = 256_000
# No token spans these places, so cutting there leaves the count exact.
_LAST_SAFE_CUT = re.compile(r".*(?:\n(?=[^\W_])|[^\W_](?= [^\W\d_]))", re.S)
_BEFORE_HEADING = re.compile(r"\n(?=##)")
_SHORTEST_TEXT_TO_SPLIT = 2000
_building = threading.Lock()


def count(text: str, name: str) -> int:
    if len(text) < _SHORTEST_TEXT_TO_SPLIT:
        return _count_whole(text, name)
    # Fitting counts many versions of one bundle, and they share most of their sections.
    cuts = [0, *(match.end() for match in _BEFORE_HEADING.finditer(text)), len(text)]
    return sum(_count_section(text[start:end], name) for start, end in pairwise(cuts))


def _count_whole(text: str, name: str) -> int:
    with _building:
        encoding = _encoding(name)
    return sum(len(encoding.encode_ordinary(part)) for part in _parts(text))


_count_section = lru_cache(8192)(_count_whole)


@cache
def _encoding(name: str) -> "tiktoken.Encoding":
    import gzip

    import tiktoken

    # Lines are "base64 rank", in rank order.
    tokens = gzip.decompress((DATA / f"{name}.tiktoken.gz").read_bytes()).split()[::2]
    return tiktoken.Encoding(
        name,
        pat_str=(DATA / f"{name}.pattern").read_text(encoding="utf-8"),
        mergeable_ranks=dict(zip(map(a2b_base64, tokens), range(len(tokens)), strict=True)),
        special_tokens={},
    )


def _parts(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _LONGEST_PART:
        safe = _LAST_SAFE_CUT.match(text, start, start + _LONGEST_PART)
        end = safe.end() if safe else start + _LONGEST_PART
        yield text[start:end]
        start = end
    yield text[start:]

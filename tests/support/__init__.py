"""What several test modules share."""

import json
import sys
from functools import cache
from pathlib import Path

import pytest

from ctxdu.tokens.openai import DATA

ROOT = Path(__file__).parents[2]
CORPUS = ROOT.parent / "shared" / "corpus"
DEMO = ROOT / "tui" / "ctxdu_tui" / "demo"
needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="the corpus of real files is not beside this checkout"
)
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX system")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def prose(sentences, subject="Item"):
    return " ".join(f"{subject} {n} was checked and found in order." for n in range(sentences))


@cache
def _reference():
    import base64
    import gzip

    import tiktoken

    lines = gzip.decompress((DATA / "o200k_base.tiktoken.gz").read_bytes()).splitlines()
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    pattern = (DATA / "o200k_base.pattern").read_text()
    return tiktoken.Encoding("reference", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def recount(text):
    """o200k tokens, by tiktoken directly and with none of ctxdu's counting code."""
    return len(_reference().encode_ordinary(text))


def items_of(report, component=None):
    return [
        item
        for found in report["components"]
        if component in (None, found["name"])
        for item in found["items"]
        if not item["id"].endswith("(frame)")
    ]


def assert_adds_up(report):
    for total, part in (("used", "tokens"), ("requested", "requested"), ("fitted", "fitted")):
        assert sum(component[total] for component in report["components"]) == report[total]
        for component in report["components"]:
            assert sum(item[part] for item in component["items"]) == component[total]
            assert all(item[part] >= 0 for item in component["items"])
    ids = [item["id"] for item in items_of(report)]
    assert len(ids) == len(set(ids))

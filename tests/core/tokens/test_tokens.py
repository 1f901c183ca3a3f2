import base64
import gzip
import hashlib
import struct

import pytest

from ctxdu.clients.models import tokenizer_for_model
from ctxdu.tokens import claude, openai, tokenizer_named
from ctxdu.tokens.media import pixel_size
from support import prose, recount


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("o200k_base", "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"),
        ("cl100k_base", "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"),
    ],
)
def test_the_vocabularies_are_those_that_tiktoken_publishes(name, digest):
    data = gzip.decompress((openai.DATA / f"{name}.tiktoken.gz").read_bytes())
    assert hashlib.sha256(data).hexdigest() == digest
    assert tokenizer_named(name).count("hello world") == 2


def test_special_tokens_surrogates_and_endless_blanks_are_ordinary_text():
    count = tokenizer_named("o200k_base").count
    assert count("<|endoftext|>") == 7
    assert count("a\ud800") == count("a\ufffd")
    assert count(" " * 1_100_000) > 8000


def test_counting_in_parts_stays_exact():
    text = (prose(40) + "\n") * 500
    assert len(text) > 600_000
    assert tokenizer_named("o200k_base").count(text) == recount(text)


@pytest.mark.parametrize("text", [" " * 400, "สวัสดีครับ" * 10, "if err != nil {\n\treturn err\n}\n"])
def test_conservative_is_the_largest_count(text, monkeypatch):
    others = ("o200k_base", "cl100k_base", "claude", "claude-legacy", "chars")
    for has_ctok in (claude.has_ctok, lambda: False):
        monkeypatch.setattr(claude, "has_ctok", has_ctok)
        largest = max(tokenizer_named(name).count(text) for name in others)
        assert tokenizer_named("conservative").count(text) == largest


def test_claude_is_an_estimate_with_or_without_ctok(monkeypatch):
    text = prose(20)
    assert not tokenizer_named("claude").exact
    assert claude.count(text, legacy=False) > claude.count(text, legacy=True) >= recount(text)
    monkeypatch.setattr(claude, "has_ctok", lambda: False)
    assert claude.count(" word" * 100, legacy=False) == 155


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("gpt-4o-mini", "o200k_base"),
        ("gpt-4.1", "o200k_base"),
        ("gpt-5.3-codex", "o200k_base"),
        ("o3", "o200k_base"),
        ("gpt-4-turbo", "cl100k_base"),
        ("gpt-4-1106-preview", "cl100k_base"),
        ("claude-3-5-sonnet-latest", "claude-legacy"),
        ("claude-sonnet-4-20250514", "claude-legacy"),
        ("anthropic/claude-sonnet-4.6", "claude-legacy"),
        ("claude-haiku-4-5-20251001", "claude-legacy"),
        ("claude-opus-4-7", "claude"),
        ("claude-fable-5", "claude"),
    ],
)
def test_a_model_picks_its_tokenizer(model, name):
    assert tokenizer_for_model(model) == tokenizer_named(name)


def test_an_unknown_model_is_only_estimated():
    assert not tokenizer_for_model("gemini-2.5-pro").exact


@pytest.mark.parametrize(
    "header",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 640, 480),
        b"GIF89a" + struct.pack("<HH", 640, 480),
        b"\xff\xd8\xff\xe0\0\x04ab\xff\xc0\0\x11\x08" + struct.pack(">HH", 480, 640),
        b"RIFF\0\0\0\0WEBPVP8X" + bytes(8) + b"\x7f\x02\0\xdf\x01\0",
    ],
)
def test_image_sizes_come_from_the_header(header):
    encoded = base64.b64encode(header + bytes(9)).decode()
    assert pixel_size(encoded) == pixel_size(f"data:image/x;base64,{encoded}") == (640, 480)
    assert pixel_size(encoded[:8]) is None

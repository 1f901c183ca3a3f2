"""UTF-16, UTF-32 and compressed files."""

import pytest
import zstandard

from ctxdu.io.encoding import decode, wide_encoding
from ctxdu.io.limits import MEGABYTE
from support import prose, write
from support.logs import ClaudeLog

TEXTS = [
    "请先运行全部测试，然后再提交一个修改。",
    "請先執行全部測試，然後再提交修改。\n",
    "変更を保存する前に、すべてのテストを実行してください。" * 40,
    "변경하기 전에 모든 테스트를 실행하세요.",
    "Сначала запустите тесты.\n",
    '{"role": "user", "content": "一切正常 🙂"}\n',
    "Plain words.",
]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "utf-32"])
def test_with_no_byte_order_mark(encoding):
    assert [decode(text.encode(encoding), "a") for text in TEXTS] == TEXTS


@pytest.mark.parametrize(
    "data",
    [
        "Café".encode("latin-1"),
        "Größenänderungsübersichten".encode("latin-1"),
        TEXTS[0].encode("gbk"),
        TEXTS[2].encode("shift_jis"),
        b'\0\0\0\0\0{"type": "user"}\n',
        bytes(range(256)),
    ],
    ids=range(6),
)
def test_other_bytes_are_not_taken_for_it(data):
    assert wide_encoding(data) is None


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-32-be"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: zstandard.compress(text.encode()),
        lambda text: zstandard.compress(text.encode("utf-16")),
    ],
)
def test_a_transcript_past_the_limit_is_refused_not_cut(ctxdu, monkeypatch, save):
    log = ClaudeLog()
    log.say(prose(50))
    log.add("progress", data="x" * MEGABYTE)
    log.read("a.py", prose(20))
    path = write("log.jsonl", save(log.text()))
    assert ctxdu("report", path, "--json").json["used"] == log.size
    monkeypatch.setattr("ctxdu.io.log_lines.MAX_UNPACKED_BYTES", MEGABYTE)
    outcome = ctxdu("report", path)
    assert (outcome.status, "the limit of 1 MB" in outcome.err) == (2, True)

"""Files in other encodings than UTF-8, damaged ones, and compressed ones."""

import json
import sys

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxdu.io.encoding import decode
from ctxdu.io.files import MEGABYTE
from ctxdu.model.errors import InputError
from support import prose, write
from support.logs import ClaudeLog

TEXTS = [
    "请先运行全部测试，然后再提交一个修改。",
    "請先執行全部測試，然後再提交修改。\n",
    "変更を保存する前に、すべてのテストを実行してください。\n" * 40,
    "변경하기 전에 모든 테스트를 실행하세요.",
    "Сначала запустите тесты.\n",
    '{"role": "user", "content": "一切正常 🙂"}\n',
    "Plain words.",
]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "utf-32"])
def test_with_no_byte_order_mark(encoding):
    assert [decode(text.encode(encoding), "a") for text in TEXTS] == TEXTS


RUSSIAN = "Перед каждым изменением запускайте все тесты и проверяйте журнал ошибок."
NATIONAL = [
    (RUSSIAN, "cp1251"),
    (RUSSIAN, "koi8-r"),
    (TEXTS[2], "shift_jis"),
    (TEXTS[0], "gbk"),
    (TEXTS[3], "euc_kr"),
    ("Größenänderungsübersichten", "latin-1"),
    ("It’s “done” – 5 €", "cp1252"),
    ("\x1b[31mLe café est déjà prêt\x1b[0m", "cp1252"),
]


@pytest.mark.parametrize(("text", "encoding"), NATIONAL, ids=range(len(NATIONAL)))
def test_national_encodings(text, encoding):
    assert decode(text.encode(encoding), "a") == text


def test_the_first_letter_beyond_ascii_may_come_late():
    text = "1234567\n" * 40_000 + RUSSIAN
    assert decode(text.encode("cp1251"), "a").endswith(RUSSIAN)


@pytest.mark.parametrize(("text", "encoding"), [NATIONAL[0], NATIONAL[2]], ids=range(2))
def test_a_transcript_in_a_national_encoding(ctxdu, text, encoding):
    text = text.partition("\n")[0]
    log = ClaudeLog()
    log.ask(text)
    log.say("Done")
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in log.records)
    assert text in ctxdu("bundle", write("log.jsonl", lines.encode(encoding))).out


@settings(derandomize=True, max_examples=200, database=None)
@given(st.text(st.characters(min_codepoint=32, codec="utf-8", exclude_characters="\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode(text.encode(), "a") == text


def test_one_damaged_byte_spoils_no_other_letter():
    assert decode(RUSSIAN.encode() + b"\xff ok", "a") == RUSSIAN + "\ufffd ok"


def test_a_log_in_utf8_never_waits_for_the_detector(ctxdu, monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    log = ClaudeLog()
    log.say("Hello")
    half_written = '{"type": "user", "text": "é'.encode()[:-1]
    path = write("log.jsonl", bytes(8) + log.text().encode() + half_written)
    assert ctxdu("report", path, "--json").json["used"] == log.size


@pytest.mark.parametrize(
    "data",
    [
        bytes(range(256)),
        bytes(99),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\x08\x01\x10\x02\x18\x03" * 20,
        zstandard.compress(prose(200).encode()),
    ],
    ids=range(5),
)
def test_binary_files_are_refused(data):
    with pytest.raises(InputError, match="binary"):
        decode(data, "a")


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

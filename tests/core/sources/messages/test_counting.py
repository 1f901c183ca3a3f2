"""A request counts as what the model sees."""

import base64
import io
import struct
import wave

import pytest

from support import items_of, prose, recount, write

PADDING = bytes(range(256)) * 400


def report(ctxdu, body):
    return ctxdu("report", write("body.json", body), "--json", "--tokenizer", "o200k_base").json


def saying(*blocks):
    return [{"role": "user", "content": list(blocks)}]


def encoded(data):
    return base64.b64encode(data).decode()


def wav(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000 * seconds))
    return encoded(file.getvalue())


def inline(data, type):
    return [{"role": "user", "parts": [{"inlineData": {"mimeType": type, "data": data}}]}]


def document(**source):
    return saying({"type": "document", "source": source})


MP4 = encoded(b"\0\0\0\x18ftypisom" + PADDING + b"mvhd" + struct.pack(">12xII", 600, 6000))
PNG = encoded(b"\x89PNG" + bytes(12) + struct.pack(">II", 850, 200) + PADDING)
PDF = encoded(b"%PDF-1.4 /Type /Pages /Type /Page /Type/Page " + PADDING)
SIZED = {
    "sound": (saying({"type": "input_audio", "input_audio": {"data": wav(3)}}), 3 * 32),
    "video": (inline(MP4, "video/mp4"), 10 * 295),
    "image": (inline(PNG, "image/png"), 200),
    "blob": ([{"role": "user", "parts": [{"type": "blob", "content": PNG}]}], 200),
    "pdf": (document(type="base64", data=PDF), 2 * 2250),
    "text document": (document(type="text", data=prose(9)), recount(prose(9))),
}
VIDEO_URL = {"url": "data:video/webm;base64," + encoded(PADDING)}
UNSIZED = {
    "video": saying({"type": "video_url", "video_url": VIDEO_URL}),
    "file by id": saying({"type": "input_file", "file_id": "file-1"}),
    "image by URL": saying({"type": "image_url", "image_url": {"url": "https://example.com/a"}}),
    "redacted": saying({"type": "redacted_thinking", "data": encoded(PADDING)}),
    "encrypted": [*saying("Go."), {"type": "reasoning", "encrypted_content": encoded(PADDING)}],
    "generated": [*saying("Go."), {"type": "image_generation_call", "result": encoded(PADDING)}],
    "kept by the provider": {"model": "gpt-5", "input": "Go.", "previous_response_id": "r"},
}


@pytest.mark.parametrize("what", SIZED)
def test_an_attachment_is_sized_by_what_it_holds(ctxdu, what):
    body, tokens = SIZED[what]
    assert [item["tokens"] for item in items_of(report(ctxdu, body))] == [tokens]
    assert ctxdu("check", "body.json", "--budget", "9k", "--strict").status == 0


@pytest.mark.parametrize("what", UNSIZED)
def test_what_cannot_be_sized_is_named_and_fails_a_check(ctxdu, what):
    found = report(ctxdu, UNSIZED[what])
    [label] = found["unsized"]
    assert found["used"] < 1500
    assert any(label in warning for warning in found["warnings"])
    assert ctxdu("check", "body.json", "--budget", "9k", "--allow-unsized").status == 0
    check = ctxdu("check", "body.json", "--budget", "9k", "--json")
    assert (check.status, check.json["failures"]) == (1, [f"cannot be sized: {label}"])


def test_a_deferred_tool_costs_nothing_until_it_is_referred_to(ctxdu):
    loaded = {"name": "search"}
    deferred = {"name": "big", "description": prose(100), "defer_loading": True}
    reference = {"type": "tool_reference", "tool_name": "big"}
    result = {"type": "tool_result", "tool_use_id": "a", "content": [reference]}
    alone = report(ctxdu, {"tools": [loaded], "messages": saying("Go.")})["used"]
    body = {"tools": [loaded, deferred], "messages": saying("Go.")}
    assert report(ctxdu, body)["used"] == alone
    found = report(ctxdu, body | {"messages": saying(result)})["used"]
    assert 0 < found - recount(prose(100)) < 50


@pytest.mark.parametrize("blocks", [None, [{"thinking": prose(50), "signature": "s" * 900}]])
def test_reasoning_content_counts_once(ctxdu, blocks):
    reply = {"role": "assistant", "content": "Yes."}
    without = report(ctxdu, [reply])["used"]
    thinking = {"reasoning_content": prose(50), "thinking_blocks": blocks}
    assert report(ctxdu, [reply | thinking])["used"] == without + recount(prose(50))


def test_geminis_system_instruction_and_declarations_are_read(ctxdu):
    body = {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "tools": [
            {"functionDeclarations": [{"name": "a"}]},
            {"functionDeclarations": [{"name": "b"}]},
        ],
        "contents": [{"parts": [{"text": "Go."}]}],
    }
    ids = [item["id"] for item in items_of(report(ctxdu, body))]
    assert ids == ["system/system", "tools/a", "tools/b", "messages/0-user"]
    assert ctxdu("bundle", "body.json", "--drop", "tools/b").json["tools"] == body["tools"][:1]

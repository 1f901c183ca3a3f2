"""What images, sound, video and PDFs cost: by the pixel, second or page, never by file size."""

import binascii
import math
import re
import struct

DEFAULT_PIXELS = (1092, 1092)
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_PIXELS_A_TOKEN_AND_MOST_TOKENS = {
    "claude": (750, 4784),
    "claude-legacy": (750, 1600),
    "conservative": (750, 4784),
}
_HEADER_CHARACTERS = 256
_JPEG_HEADER_CHARACTERS = 400_000  # A JPEG's size comes after its metadata and thumbnail.

# The providers' published rates. Gemini's video rate is 263 for the pictures and 32 for the sound.
_AUDIO_PER_SECOND = 32
_OPENAI_AUDIO_PER_SECOND = 10
_VIDEO_PER_SECOND = 295
_GEMINI_PER_PAGE = 258
# The middle of Anthropic's published range of 1,500 to 3,000.
_PER_PAGE = 2250
_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")


def decoded(encoded: object, most: int | None = None) -> bytes:
    """The bytes in the first `most` characters of base64 or a data URL. Else empty."""
    if isinstance(encoded, bytes):
        return encoded
    if not isinstance(encoded, str) or encoded.startswith(("http:", "https:", "gs:", "file:")):
        return b""
    text = "".join(encoded[:most].rpartition("base64,")[2].split())
    text = text.replace("-", "+").replace("_", "/")
    try:
        return binascii.a2b_base64(text[: len(text) // 4 * 4] + "==")
    except ValueError:
        return b""


def pixel_size(encoded: object) -> tuple[int, int] | None:
    """Width and height from bytes, base64 or a data URL; None if it will not decode."""
    head = decoded(encoded, _HEADER_CHARACTERS)
    if head.startswith(b"\xff\xd8"):
        head = decoded(encoded, _JPEG_HEADER_CHARACTERS)
    try:
        size = _from_header(head)
    except (struct.error, IndexError):
        return None
    return size if size and min(size) > 0 else None


def _from_header(data: bytes) -> tuple[int, int] | None:
    if data.startswith(b"\x89PNG"):
        return struct.unpack_from(">II", data, 16)
    if data.startswith(b"GIF8"):
        return struct.unpack_from("<HH", data, 6)
    if data[8:16] == b"WEBPVP8X":
        return int.from_bytes(data[24:27], "little") + 1, int.from_bytes(data[27:30], "little") + 1
    if data[8:16] == b"WEBPVP8L":
        bits = int.from_bytes(data[21:25], "little")
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    if data[8:16] == b"WEBPVP8 ":
        width, height = struct.unpack_from("<HH", data, 26)
        return width & 0x3FFF, height & 0x3FFF
    if data.startswith(b"\xff\xd8"):
        at = 2
        while data[at + 1] not in _JPEG_FRAMES:
            at += 2 + struct.unpack_from(">H", data, at + 2)[0]
        height, width = struct.unpack_from(">HH", data, at + 5)
        return width, height
    return None


def image_tokens(pixels: tuple[int, int] | None, tokenizer: str) -> int:
    """An estimate for the family of models that uses this tokenizer."""
    width, height = pixels or DEFAULT_PIXELS
    per_token, most = _PIXELS_A_TOKEN_AND_MOST_TOKENS.get(tokenizer, (850, 3000))
    return min(most, math.ceil(width * height / per_token))


def media_tokens(data: bytes, *, is_video: bool, model: str) -> int | None:
    """An estimate from a WAV, MP4 or PDF file's length. None if that cannot be read."""
    if data.startswith(b"%PDF"):
        per_page = _GEMINI_PER_PAGE if "gemini-" in model else _PER_PAGE
        return len(_PDF_PAGE.findall(data)) * per_page or None
    try:
        seconds = _seconds(data)
    except (ValueError, IndexError, ZeroDivisionError, struct.error):
        return None
    per_second = _OPENAI_AUDIO_PER_SECOND if "gpt" in model else _AUDIO_PER_SECOND
    return math.ceil(seconds * (_VIDEO_PER_SECOND if is_video else per_second)) or None


def _seconds(data: bytes) -> float:
    if data[8:12] == b"WAVE":
        bytes_per_second: int = struct.unpack_from("<I", data, data.index(b"fmt ") + 16)[0]
        samples_start = data.index(b"data") + 8
        return (len(data) - samples_start) / bytes_per_second
    if data[4:8] == b"ftyp":
        header = data.index(b"mvhd") + 4
        has_long_times = data[header] == 1
        layout = ">20xIQ" if has_long_times else ">12xII"
        ticks_per_second, ticks = struct.unpack_from(layout, data, header)
        return float(ticks / ticks_per_second)
    return 0

"""What sound, video and PDFs cost. Providers charge by the second or the page."""

import math
import re
import struct

# The providers' published rates. Gemini's video rate is 263 for the pictures and 32 for the sound.
_AUDIO_PER_SECOND = 32
_OPENAI_AUDIO_PER_SECOND = 10
_VIDEO_PER_SECOND = 295
_GEMINI_PER_PAGE = 258
# The middle of Anthropic's published range of 1,500 to 3,000.
_PER_PAGE = 2250
_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")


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

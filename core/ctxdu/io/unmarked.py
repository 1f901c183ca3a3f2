"""Recognises UTF-16 and UTF-32 that has no byte-order mark."""

import codecs

_SAMPLE_BYTES = 1024
_END_OF_ALPHABETS = "\u0f00"  # Latin, Greek, Cyrillic, Hebrew, Arabic, Indic and Thai lie below.
_START_OF_EMOJI = "\U0001f000"
# National character sets, each with the last lead byte of its everyday characters. Real text stays
# almost wholly within one. Other bytes, misread as UTF-16, land there about one time in three.
_EVERYDAY_SETS = (("gb2312", 0xF7), ("big5", 0xC6), ("shift_jis", 0xEA), ("euc_kr", 0xC8))
_LEAST_EVERYDAY_SHARE = 0.9  # Chosen: leaves room for a few rare names and symbols.
_FEWEST_CHARACTERS = 8  # Chosen: by chance, that many are all everyday once in 10,000 times.


def unmarked_wide_encoding(data: bytes) -> str | None:
    sample = data[:_SAMPLE_BYTES]
    if 0 not in sample and _decoded(sample, "utf-8") is not None:
        return None
    for encoding in ("utf-32-le", "utf-32-be"):
        if _decoded(sample, encoding):
            return encoding

    # Mostly Latin text has a zero in every other byte.
    even, odd = sample[0::2], sample[1::2]
    if odd.count(0) > len(odd) / 2 and 0 not in even:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and odd and 0 not in odd:
        return "utf-16-be"

    share, encoding = max(
        (_everyday_share(_decoded(sample, encoding) or ""), encoding)
        for encoding in ("utf-16-le", "utf-16-be")
    )
    return encoding if share >= _LEAST_EVERYDAY_SHARE else None


def _decoded(sample: bytes, encoding: str) -> str | None:
    """None if it is not text in this encoding. The sample may end within a character."""
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def _everyday_share(text: str) -> float:
    """Of its different characters. Zero if there are too few to tell."""
    characters = set(text)
    # In UTF-16 a space or newline has a zero byte, which no other text file holds.
    if len(characters) < _FEWEST_CHARACTERS and characters.isdisjoint(" \n"):
        return 0
    others = [one for one in characters if _END_OF_ALPHABETS <= one < _START_OF_EMOJI]
    rare = min(
        sum(not _is_everyday(one, encoding, last_lead) for one in others)
        for encoding, last_lead in _EVERYDAY_SETS
    )
    controls = sum(one < " " and not one.isspace() for one in characters)
    return 1 - (rare + controls) / len(characters)


def _is_everyday(character: str, encoding: str, last_lead: int) -> bool:
    encoded = character.encode(encoding, "ignore")
    return len(encoded) == 2 and encoded[0] <= last_lead

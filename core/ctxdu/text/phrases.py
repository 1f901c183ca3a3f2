"""Finds a phrase, or else its words, whatever their case, Unicode form or escaping."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ctxdu.model.text import ELLIPSIS, well_formed

# Each pattern begins with one literal backslash, which lets the search skip ahead quickly.
_ESCAPES = re.compile(r"\\\\{0,7}u[0-9a-fA-F]{4}(?:\\{1,8}u[0-9a-fA-F]{4})*")
_GAP = r"(?:\s|\\{1,8}[nrt])+"
_AROUND_A_WORD = "\"'`.,;:!?()[]{}“”‘’«»¿¡。、"
# Chosen: enough to recognise a place, and little enough that a budget holds a dozen.
_LINES_AROUND = 2
_CHARACTERS_AROUND = 160


def unescaped(text: str) -> str:
    """With JSON's `\\uXXXX` read, also within JSON that is within JSON."""

    def characters(escapes: re.Match[str]) -> str:
        units = bytes.fromhex(re.sub(r"\\+u", "", escapes[0]))
        return units.decode("utf-16-be", "replace")

    return _ESCAPES.sub(characters, text) if "\\u" in text else text


def folded(text: str) -> str:
    text = unescaped(text)
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    # Turkish pairs its dotted and dotless i otherwise than the other languages do.
    return text.replace("i\u0307", "i").replace("ı", "i")


@dataclass(frozen=True)
class Query:
    typed: str

    @cached_property
    def words(self) -> tuple[str, ...]:
        spelled = folded(self.typed).split()
        return tuple(dict.fromkeys(word.strip(_AROUND_A_WORD) or word for word in spelled))

    @cached_property
    def _phrase(self) -> re.Pattern[str]:
        words = map(re.escape, folded(self.typed).split())
        return re.compile(_GAP.join(word.replace('"', r'\\{0,7}"') for word in words))

    def score(self, text: str) -> int:
        """How many of the words it holds, and one more for the phrase. 0 without most of them."""
        text = folded(text)
        found = sum(word in text for word in self.words)
        if found == len(self.words) > 0 and self._phrase.search(text):
            return found + 1
        return found if self._is_most(found) else 0

    def may_be_in(self, lines: Iterable[str]) -> bool:
        """Whether JSON could hold a match. It is not parsed, so only letters and digits count."""
        pieces = [set(re.findall(r"\w+", word)) for word in self.words]
        missing = set().union(*pieces)
        for line in map(folded, lines):
            missing = {piece for piece in missing if piece not in line}
            if self._is_most(sum(missing.isdisjoint(word) for word in pieces)):
                return True
        return False

    def excerpt(self, text: str) -> str:
        """The lines around the best match, or of long lines the part near it."""
        text = well_formed(text if self.typed.isascii() else unescaped(text))
        start, end = self._place_in(text)
        before = text[max(0, start - _CHARACTERS_AROUND) : start].split("\n")
        after = text[end : end + _CHARACTERS_AROUND].split("\n")
        first = start - len("\n".join(before[-_LINES_AROUND - 1 :]))
        last = end + len("\n".join(after[: _LINES_AROUND + 1]))
        opening = ELLIPSIS if first and text[first - 1] != "\n" else ""
        closing = ELLIPSIS if last < len(text) and text[last] != "\n" else ""
        return opening + text[first:last].strip("\n") + closing

    def _is_most(self, found: int) -> bool:
        return 2 * found > len(self.words)

    def _place_in(self, text: str) -> tuple[int, int]:
        plain = folded(text)
        if match := self._phrase.search(plain):
            start, end = match.span()
        else:
            start, end = self._densest_word(plain)
        if text.isascii() and len(plain) == len(text):
            return start, end

        def unfolded(position: int) -> int:
            return bisect_left(range(len(text)), position, key=lambda n: len(folded(text[:n])))

        return unfolded(start), unfolded(end)

    def _densest_word(self, plain: str) -> tuple[int, int]:
        """The place of the rarest word that has most of the others near it."""
        present = [word for word in self.words if word in plain]
        if not present:
            return 0, 0

        def neighbours(place: tuple[int, int]) -> int:
            near = plain[max(0, place[0] - _CHARACTERS_AROUND) : place[1] + _CHARACTERS_AROUND]
            return sum(word in near for word in present)

        rarest = re.escape(min(present, key=plain.count))
        return max((match.span() for match in re.finditer(rarest, plain)), key=neighbours)

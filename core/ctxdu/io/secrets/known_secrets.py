"""The secrets that a source holds, so that they are hidden however its text is cut or laid out.

The rules for masking need a secret whole, and often its name beside it. So they are applied to each
text as it is read, and what they find is looked for again in all that is made from that text.
"""

import contextlib
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

from ctxdu.io import files
from ctxdu.io.secrets import MASK, masked, secrets_in

_SHORTEST_PART = 6  # Characters. Chosen: a shorter word may be part of a secret by chance.
_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|[nrt])"
_RUN = re.compile(rf"{_ESCAPE}|([\w+/=-]{{{_SHORTEST_PART},}})")
_WORD = re.compile(rf"\w{{{_SHORTEST_PART},}}")


class KnownSecrets:
    def __init__(self) -> None:
        self._values: set[str] = set()
        self._by_part: dict[str, list[str]] = {}
        self._public_texts: list[str] = []
        self._is_public: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._values)

    def learn(self, text: str) -> str:
        """Gives the text back as it is."""
        public = masked(text)
        self._public_texts.append(public)
        if public != text:
            self._add(secrets_in(text))
        return text

    def include(self, other: "KnownSecrets") -> None:
        self._public_texts += other._public_texts
        self._add(other._values)

    def hide(self, text: str) -> str:
        """With each secret masked, and each part of one that the source shows nowhere else."""
        if not self._values:
            return text
        text = masked(self._without(text, (value for value in self._values if value in text)))
        runs = set(_RUN.findall(text))
        words = runs | set(_WORD.findall(" ".join(runs)))
        return self._without(text, filter(self._is_part_of_one, words))

    def _without(self, text: str, parts: Iterable[str]) -> str:
        private = sorted(filter(self._is_private, parts), key=lambda part: (-len(part), part))
        if not private:
            return text
        either = "|".join(map(re.escape, private))
        # A mask or an escape is passed over whole, so that JSON stays valid.
        pattern = rf"{MASK}|({either})|{_ESCAPE}|\\[\\\"]"
        return re.sub(pattern, lambda match: MASK if match[1] else match[0], text)

    def _add(self, values: set[str]) -> None:
        for value in values - self._values:
            self._values.add(value)
            for part in {value[at : at + _SHORTEST_PART] for at in range(len(value))}:
                self._by_part.setdefault(part, []).append(value)

    def _is_part_of_one(self, word: str) -> bool:
        return any(word in value for value in self._by_part.get(word[:_SHORTEST_PART], ()))

    def _is_private(self, part: str) -> bool:
        """A password such as "postgres" must not take that word out of the rest of the text."""
        if part not in self._is_public:
            self._is_public[part] = any(part in text for text in self._public_texts)
        return not self._is_public[part]


_current: ContextVar[KnownSecrets | None] = ContextVar("secrets", default=None)


@contextlib.contextmanager
def learning() -> Iterator[KnownSecrets]:
    """Collects the secrets of every file that is read, so that no source can forget to."""
    secrets = KnownSecrets()
    token = _current.set(secrets)
    try:
        with files.filtering(secrets.learn):
            yield secrets
    finally:
        _current.reset(token)


def of_this_source() -> KnownSecrets:
    """Those of the source that is being loaded. Empty if it is loaded without masking."""
    secrets = _current.get()
    return KnownSecrets() if secrets is None else secrets

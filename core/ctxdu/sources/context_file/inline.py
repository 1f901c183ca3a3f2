"""Content that a program passed in, where no text ever names a file."""

from collections.abc import Iterator
from typing import Any

from ctxdu.sources.context_file.content import ContentReader


class InlineReader(ContentReader):
    def _entries(self, key: str) -> Iterator[Any]:
        value = self.fields.values.get(key)
        if isinstance(value, list):
            yield from value
        elif isinstance(value, dict):
            yield value
        elif value is not None:
            raise self.fields.wrong_type(key, "a list or a map")

"""Front matter as clients read it: each forgives some YAML that a strict parser refuses."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ctxdu.io.yaml_data import FrontMatter, split_front_matter


@dataclass(frozen=True, kw_only=True)
class Parser:
    """What one client does when front matter is not valid YAML."""

    quotes: re.Pattern[str] | None = None
    """The lines whose `value` it puts in quotes before a second try."""
    reads_by_line: bool = False
    """It gives up on YAML, and takes each `key: value` as it stands."""

    def read(self, text: str, path: Path) -> FrontMatter:
        """Front matter that the client cannot read has a problem and no fields."""
        front = split_front_matter(text, path)
        head = text[: len(text) - len(front.body)]
        if not front.problem:
            return front
        if head and self.reads_by_line:
            return replace(front, problem=None)
        if head and self.quotes:
            second_try = split_front_matter(self.quotes.sub(_quoted, head) + front.body, path)
            if not second_try.problem:
                return second_try
        return replace(front, fields={})


def _quoted(line: re.Match[str]) -> str:
    return f"{line['key']}: {json.dumps(line['value'].strip(), ensure_ascii=False)}"

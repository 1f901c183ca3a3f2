"""A way to count tokens."""

from collections.abc import Callable
from dataclasses import dataclass

Count = Callable[[str], int]


@dataclass(frozen=True)
class Tokenizer:
    name: str
    count: Count
    exact: bool
    """Whether this is the model's own tokenizer. If not, its figures are estimates."""

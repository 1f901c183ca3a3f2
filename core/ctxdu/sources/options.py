"""What a source needs to know besides where it is."""

from dataclasses import dataclass

from ctxdu.tokens import Tokenizer


@dataclass(frozen=True)
class Options:
    tokenizer: Tokenizer | None = None
    """Overrides the one that the source names or implies."""

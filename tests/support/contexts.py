"""Small contexts in which one character is one token, so that a test can do the sums by hand."""

from ctxdu.model.context import Component, Context, Item, Ladder, Step, Tokenizer

LETTERS = Tokenizer("letters", len, exact=True)


def drop(rank):
    return Step((rank,), f"dropped at {rank}")


def shorten(rank, text, least):
    return Step((rank,), f"shortened at {rank}", lambda room: text[: max(least, room)])


def item(letter, size, *steps, **more):
    """An item whose id is `letter`, and whose text is that letter `size` times."""
    text = letter * size
    more.setdefault("label", letter)
    more.setdefault("ladder", lambda level, count: Ladder(text, steps))
    return Item(id=letter, text=text, **more)


def joined(renditions):
    return "".join(renditions.values())


def context(*items, components=None, **more):
    defaults = {"kind": "text", "name": "test", "tokenizer": LETTERS, "assemble": joined}
    components = components or [Component("main", items)]
    return Context(components=tuple(components), **(defaults | more))

"""The sentences and words of a message, apart from what was pasted into it."""

import re

_FENCED = re.compile(r"^[^\S\n]*+(```|~~~).*?(?:^[^\S\n]*+\1|\Z)", re.S | re.M)
_OPENING_TAG = re.compile(r"^<([a-z][\w-]*+)[^>\n]*+>", re.M)
_CLOSING_TAG = re.compile(r"</([\w-]++)>")
_WRAPPED_LINE = re.compile(r"(?<=[\w,])\n {0,3}(?=[a-z])")
_NOT_PROSE = re.compile(r"\s*(?:[>|{}$]|\[[\w:-]+\]|\"[\w-]+\":|\d\d:\d\d|//|::|#+ )| {8}|\t")
_INTRODUCES_PASTE = re.compile(
    r"\b(?:logs?|output|errors?|trace\w*|report|readme|docs?|message|e-?mail|says?|said|wrote"
    r"|comments?|review|findings|file|text|incorporate|summari[sz]e|translate|got"
    r"|get)\b[^.\n]{0,40}:"
    r"(?= *\n\s*+(?!```|~~~))",
    re.I,
)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<=[.!?])\s+|(?<=[。！？])")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_LONGEST_TYPED = 6000  # Chosen: the longest brief in the corpus has 5,000 characters.
_LATEST_PASTE = 400  # Chosen: further in, such a line is part of a written brief.
_COMMON = re.compile(
    r"a|an|the|and|or|but|so|to|of|in|on|at|for|with|from|by|as|is|are|be|was|it|its|this|that"
    r"|these|those|them|i|we|you|me|my|our|your|do|does|don|t|s|ll|d|m|not|no|can|could|would"
    r"|should"
    r"|will|have|has|any|all|now|then|please|just|also|if|what|how|there|let|lets|ok|okay|yes"
)


def _without_tagged_blocks(text: str) -> str:
    # Looking ahead from each tag that is never closed would take quadratic time.
    last_closed = {tag[1]: tag.start() for tag in _CLOSING_TAG.finditer(text)}
    kept = []
    position = 0
    for tag in _OPENING_TAG.finditer(text):
        if tag.start() >= position and last_closed.get(tag[1], -1) >= tag.end():
            kept.append(text[position : tag.start()])
            closing = f"</{tag[1]}>"
            position = text.index(closing, tag.end()) + len(closing)
    return "".join([*kept, text[position:]])


def sentences(message: str) -> list[str]:
    """Code, quotations, tables and headings are left out."""
    unfenced = _FENCED.sub("", message).replace("**", "")
    found = []
    for line in _WRAPPED_LINE.sub(" ", unfenced).splitlines():
        if not _NOT_PROSE.match(line):
            found += _SENTENCE_END.split(_BULLET.sub("", line))
    return [sentence.strip() for sentence in found if sentence.strip()]


def own_sentences(request: str) -> list[str]:
    """Those that the user wrote: reading stops where a pasted text is announced."""
    if len(request) > _LONGEST_TYPED:
        request = request[:_LONGEST_TYPED].partition("\n\n")[0]
    typed = _without_tagged_blocks(request)
    if paste := _INTRODUCES_PASTE.search(typed[:_LATEST_PASTE]):
        typed = typed[: paste.end()]
    return sentences(typed)


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" )*_\"'").endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))


def length_in_words(text: str) -> int:
    """In Chinese and Japanese, about two characters make a word."""
    return len(text.split()) + len(_UNSPACED.findall(text)) // 2


def key_words(text: str) -> set[str]:
    """Cut to five letters, so that most forms of a word match."""
    words = re.findall(r"[^\W_]+", text.lower())
    return {word.removesuffix("s")[:5] for word in words if not _COMMON.fullmatch(word)}

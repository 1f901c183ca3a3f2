"""Content that several clients log alike: markup, answers, listings of skills, unknown items."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ctxdu.clients.events import Entry, Record
from ctxdu.io.secrets import masked
from ctxdu.io.values import table, text
from ctxdu.model.facts import Link

MARK = "ctxdu"
"""The key under which a lean copy names its original, among other notes. Clients pass over it."""
INHERITED = "ctxdu_inherited"
"""Set on a copy's record whose usage was paid for by the original."""

_MARKUP = re.compile(r'</?[a-z][\w-]*(?: [\w-]+="[^"]*")*>|\x1b\[[0-9;?]*[A-Za-z]')

_OPENING_TAG = re.compile(r"<([\w-]+)")
_OPENING = re.compile(r"(?:User has|The user|Your questions have been) answered")
_AFTER_AN_ANSWER = r'(?=, "|\.(?: [A-Z]|\s*$)|\s*$)'
# What is never closed matches to the end, so that it is searched only once.
_PAIR = re.compile(rf'"(.+?)(?:"="(.*?)(?:("){_AFTER_AN_ANSWER}|\Z)|\Z)', re.S)

CUT_NOTE, OMITTED_NOTE = "description cut by the client", "description left out by the client"
_ONE_WORD_NAME = r"[\w:./@-]+"
_AFTER_A_NAME = r"(?: \([^)\n]*\))?(?:: |:?$)"
_PLACE = r"\((?:file|[\w ]{1,40} resource): [^\n]{0,1000}\)"
_HEADING = re.compile(r"^### (.*)", re.M)
_NAME = re.compile(r"- ([^\n]{1,200}?)(?: \([^)\n]*\))?(?:: (.*)|:?\s*)", re.S)
_LOCATION = re.compile(rf"{_PLACE}\s*$")

# These name or date an item, or hold bytes that are not sent as text.
_NOT_TEXT = frozenset({
    "type", "role", "status", "id", "call_id", "callID", "sessionID", "messageID", "timestamp",
    "signature", "thoughtSignature", "fingerprint", "encrypted_content", "file_data", "image_url",
})  # fmt: skip


def original_in(header: Record) -> Link | None:
    path = text(table(header.get(MARK)).get("original"))
    return Link(path) if path else None


def without_markup(words: str) -> str:
    """Markup around a secret stays, since it may be all that gives the secret away."""
    plain = _MARKUP.sub(" ", words)
    return plain if plain == words or masked(words) == words else words


def is_one_element(words: str) -> bool:
    """Whether tags enclose all of it. A user's message that merely begins with a tag is not so."""
    words = words.strip()
    tag = _OPENING_TAG.match(words)
    return bool(tag and words.endswith(f"</{tag[1]}>"))


def quoted_answers(result: str) -> list[tuple[str, str]]:
    pairs = _PAIR.findall(result) if _OPENING.match(result) else []
    return [(question, answer) for question, answer, is_closed in pairs if is_closed]


def skill_entries(id: str, listing: str, names: Sequence[str] = ()) -> Iterator[Entry]:
    """`names` are the skills' own, where the log gives them."""
    for part in _parts(listing, names):
        if match := _NAME.fullmatch(part):
            description = _LOCATION.sub("", match[2] or "").strip()
            yield Entry(
                id=match[1], kind="skill", text=part, label=match[1], note=_note_on(description)
            )
        else:
            yield Entry(id=id, kind="instructions", text=part, label="How to use skills")


def _row_starts(names: Sequence[str]) -> re.Pattern[str]:
    """A name with a space looks like a description's bullet, unless it is known or has a place."""
    name = "|".join([_ONE_WORD_NAME, *(re.escape(one) for one in names if " " in one)])
    row = rf"(?:{name}){_AFTER_A_NAME}|[^\n]{{1,4000}} {_PLACE}$"
    return re.compile(rf"^(?=- (?:{row})|### How to use|</)", re.M)


def _parts(listing: str, names: Sequence[str]) -> list[str]:
    """The bullets under "How to use" look like skills, but belong to that section."""
    parts: list[str] = []
    in_guide = False
    for part in filter(str.strip, _row_starts(names).split(listing)):
        if in_guide and part.startswith("- "):
            parts[-1] += part
        else:
            parts.append(part)
        if headings := _HEADING.findall(part):
            in_guide = headings[-1].startswith("How to use")
    return parts


def _note_on(description: str) -> str:
    if not description:
        return OMITTED_NOTE
    return CUT_NOTE if description.endswith(("…", "...")) else ""


def text_in(item: object) -> str:
    """Every string in it, at any depth."""
    found = []
    waiting = [item]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed([child for key, child in value.items() if key not in _NOT_TEXT])
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, str) and value and not value.startswith("data:"):
            found.append(value)
    return "\n".join(found)


def unknown_entries(
    id: str, kind: str, item: Record, skipped: Counter[str] | None = None
) -> list[Entry]:
    """One with no text gives none, and is tallied in `skipped`."""
    words = text_in(item)
    if not words and skipped is not None:
        skipped[kind or "untyped"] += 1
    label = kind.replace("_", " ").capitalize()
    return [Entry(id=id, kind="notice", text=words, label=label)] if words else []

"""The one reading of a checkbox, for plans and for every layout of tasks."""

from ctxdu.model.work import Status, status_named

# Patterns without groups, for others to build on. People mistype boxes and invent marks, and a
# box that went unseen would make its list look finished. Brackets before "(" are a link.
SIGN_BOX = r"\[[^\S\n]{0,3}(?:[xX]|[^\[\]\s\w]){0,2}[^\S\n]{0,3}\](?!\()"
# Only its place tells such a box from a tag, as in "[P]" or "[api]".
_WORD_BOX = r"\[(?:[^\W\d]|[ -]){1,12}\](?!\S)"
BOX = f"(?:{SIGN_BOX}|{_WORD_BOX})"

_DONE_MARKS = frozenset("xX✓✔✅☑")
_ACTIVE_MARKS = frozenset("-~>/")  # Kiro writes the first.


def status_of_box(box: str) -> Status:
    """Open, unless its mark says otherwise. `box` includes the brackets."""
    mark = box[1:-1].strip().removesuffix("\N{VARIATION SELECTOR-16}")
    if mark in _DONE_MARKS:
        return "done"
    return "active" if mark in _ACTIVE_MARKS else status_named(mark)

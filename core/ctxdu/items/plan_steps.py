"""Finds a plan's steps in Markdown or in data."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ctxdu.items.checkboxes import BOX, SIGN_BOX, status_of_box
from ctxdu.items.outcomes import FAILED, SUCCESS, stated_outcome
from ctxdu.items.results import Result, named_value
from ctxdu.model.text import normal_key
from ctxdu.model.work import Status, status_named
from ctxdu.shorten.data import as_text
from ctxdu.shorten.markdown import Block, Section, blocks, sections, split_lines

_ITEM = r"\s*(?:[-*+]|\d+[.)])\s+"
CHECKBOX = re.compile(rf"{_ITEM}({BOX})(?:\\?\*(?=\s))?\s*")
_SURE_CHECKBOX = re.compile(_ITEM + SIGN_BOX)
_BULLET = re.compile(r"(?<!\s)\s*+(?:[-*+]|(?<!\d)\d++[.)])\s+")
_TITLE_KEYS = ("title", "content", "description", "task", "text", "name", "action", "step")
_SKILL_KEYS = ("skill_id", "skill")
_STATE_KEYS = ("status", "state", "done", "completed")
_STEP_LISTS = ("steps", "tasks", "todos", "plan", "phases", "items")


@dataclass(frozen=True)
class PlanStep:
    title: str
    status: Status
    line: str
    """The step without its details."""
    text: str
    origin: str = ""


@dataclass(frozen=True)
class Note:
    """A heading or prose between the steps."""

    section: Section
    origin: str


PlanEntry = PlanStep | Note | Result


def plan_from_markdown(text: str, origin: str = "") -> Iterator[PlanEntry]:
    """Checkboxes are the steps; with none, the outer list items are."""
    lines = split_lines(text)
    bullets = [block for block in blocks(text) if block.kind == "list_item"]
    steps = list(_checkboxes(bullets, lines)) or _plain_steps(bullets, lines)
    done_with = 0
    end_of_text = Block(kind="", start=len(lines), end=len(lines), depth=0)
    for step, following in pairwise([*steps, end_of_text]):
        yield from _notes(lines, done_with, step.start, origin)
        done_with = min(step.end, following.start)
        yield _markdown_step(lines[step.start : done_with], f"{origin}:{step.start + 1}")
    yield from _notes(lines, done_with, len(lines), origin)


def _checkboxes(bullets: list[Block], lines: list[str]) -> Iterator[Block]:
    """A word in brackets is a box only in a list that has ordinary boxes too."""
    lists: list[list[Block]] = []
    end = -1
    for block in bullets:
        if block.start > end:
            lists.append([])
        lists[-1].append(block)
        end = max(end, block.end)
    for entries in lists:
        if any(_SURE_CHECKBOX.match(lines[block.start]) for block in entries):
            yield from (block for block in entries if CHECKBOX.match(lines[block.start]))


def _plain_steps(bullets: list[Block], lines: list[str]) -> list[Block]:
    outer = [block for block in bullets if block.depth == 0]
    return [block for block in outer if lines[block.start].lstrip()[:1].isdigit()] or outer


def _notes(lines: list[str], start: int, end: int, origin: str) -> Iterator[Note]:
    for section in sections("".join(lines[start:end])):
        if section.text.strip():
            yield Note(section, f"{origin}:{start + section.line}" if origin else "")


def _markdown_step(lines: list[str], origin: str) -> PlanStep:
    wrapped = 1  # A line that starts in lower case continues the one before.
    while wrapped < len(lines) and lines[wrapped].lstrip()[:1].islower():
        wrapped += 1
    line = "".join(lines[:wrapped]).rstrip()
    box = CHECKBOX.match(line)
    # A word in brackets may be a tag, so it stays in the title.
    is_sure = box and _SURE_CHECKBOX.match(line)
    words = line[box.end() :] if box and is_sure else _BULLET.sub("", line, count=1)
    title = " ".join(words.split())
    status = status_of_box(box[1]) if box else "open"
    if re.fullmatch(r"~~.+~~.*", title):
        status = "cancelled"
    return PlanStep(
        title=title,
        status=status,
        line=line,
        text="".join(lines).rstrip(),
        origin=origin.removeprefix(":"),
    )


def plan_from_data(data: Any, origin: str = "") -> Iterator[PlanEntry]:
    """A list is steps. In a map, a list of maps or a key such as `steps` is; the rest are notes."""
    if not isinstance(data, dict):
        yield from (step_from_data(step, origin) for step in data)
        return
    for key, value in data.items():
        is_list = isinstance(value, list) and value
        if is_list and (normal_key(key) in _STEP_LISTS or all(isinstance(v, dict) for v in value)):
            if normal_key(key) not in _STEP_LISTS:
                yield Result(name=key, head=f"{key}:", origin=origin)
            yield from plan_from_data(value, origin)
        elif isinstance(value, dict) and any(normal_key(k) in _STATE_KEYS for k in value):
            yield step_from_data(value, origin, key)
        else:
            yield named_value(key, value, origin)


def step_from_data(step: Any, origin: str = "", name: str = "") -> PlanStep:
    if not isinstance(step, dict):
        text = as_text(step).strip()
        return _markdown_step(split_lines(text if _BULLET.match(text) else f"- {text}"), origin)
    rest = dict(step)
    spelled = {normal_key(key): key for key in step}

    def take(keys: Sequence[str], kinds: type | tuple[type, ...] = str) -> Any:
        key = next((k for k in keys if isinstance(rest.get(spelled.get(k)), kinds)), None)
        return None if key is None else rest.pop(spelled[key])

    state = take(_STATE_KEYS, (str, bool))
    status = "done" if state in (True, "yes") else status_named(state)
    ending = stated_outcome(step | {"status": "done"} if status == "done" else step)
    if status == "done" and ending not in ("", SUCCESS):
        # It ran, but the work is still to do.
        status, state = "open", ending
    elif state is None and ending == FAILED:
        state = ending
    words = [word for word in (name, take(_SKILL_KEYS), take(_TITLE_KEYS)) if word]
    if not words and rest:
        key = next(iter(rest))
        words = [key, as_text(rest.pop(key))]
    title = " ".join(": ".join(words).split())
    box = "[x]" if status == "done" else "[ ]"
    line = f"- {title}" if state is None else f"- {box} {title}"
    if isinstance(state, str) and status != "done" and state not in ("pending", "open", "no"):
        line += f" ({state})"
    details = (f"\n  {key}: {as_text(value)}" for key, value in rest.items())
    return PlanStep(
        title=title, status=status, line=line, text=line + "".join(details), origin=origin
    )

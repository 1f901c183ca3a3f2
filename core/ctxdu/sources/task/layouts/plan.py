"""A plain Markdown plan, with a heading such as "Task 3" for each task."""

import re
from itertools import takewhile
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.errors import InputError
from ctxdu.sources.task.layouts.checklist import NUMBERED_ID, parent_of
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.paths import paths_in
from ctxdu.text.markdown import sections

# A plan that has tasks may have phases above them and steps below, so the first that occurs wins.
_WORDS = ("Task|タスク|任务", "Step", "Phase")


def read(path: Path, root: Path) -> TaskFolder:
    parts = sections(files.read_text(path))
    for word in _WORDS:
        heading = re.compile(
            rf"(?:\[x\]|\W)*(?:{word}) ?#?({NUMBERED_ID})\b[\s*.:：)–—-]*(.*)", re.I
        )
        if starts := {at: m for at, part in enumerate(parts) if (m := heading.match(part.title))}:
            break
    else:
        raise InputError(path, '--task and --role need a work folder, or headings like "## Task 1"')
    tasks = []
    for at, match in starts.items():
        level = parts[at].level
        below = takewhile(lambda part: part.level > level, parts[at + 1 :])  # noqa: B023
        body = parts[at].text.partition("\n")[2] + "".join(part.text for part in below)
        is_done = "[x]" in parts[at].title.lower() or ("- [x]" in body and "- [ ]" not in body)
        tasks.append(
            Task(
                id=match[1],
                title=match[2] or parts[at].title,
                status="done" if is_done else "open",
                origin=f"{files.shown(path, root)}:{parts[at].line}",
                description=body.strip(),
                files=paths_in(f"{match[2]}\n{body}"),
                parent=parent_of(match[1]),
            )
        )
    preamble = "".join(part.text for part in parts[: min(starts)]).strip()
    return TaskFolder(
        layout="plan", path=path.parent, root=root, tasks=tuple(tasks), preamble=preamble
    )

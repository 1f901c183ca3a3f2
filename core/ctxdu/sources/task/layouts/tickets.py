"""tk tickets, read from their files, and the OpenCode workflow that adds documents to them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.yaml_data import FrontMatter, split_front_matter
from ctxdu.model.errors import InputError
from ctxdu.model.work import status_named
from ctxdu.pruning.plans import SIGN_BOX, status_of_box
from ctxdu.sources.task.documents import CRITERION_ID, document_in
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.paths import listed_paths, paths_in
from ctxdu.text.markdown import sections

_STORES = (
    ".tickets",
    "tickets",
    "tickets/.tickets",
    "spec/tickets",
    "spec/tickets/.tickets",
    "spec/.tickets",
)
# Agents often write \n for a line break. The first group is code or a quotation, where it stays.
_ESCAPED_NEWLINE = re.compile(r"(`[^`\n]*`|\"[^\"\n]{0,40}\"|'\\n')|(?<!\\)\\n")
_FILES_LABEL = r"Files(?: to (?:modify|change|touch|create)| touched| changed| affected)?"
_TICKETS_REMEMBERED = 4096  # Chosen: far more than a real store holds.
_LEGACY_TASK = re.compile(r"([A-Z]+-\d\w*+)\s*[:–—-]\s*(.+)")


def stores_in(folder: Path) -> list[Path]:
    return [folder / name for name in _STORES if files.is_folder(folder / name)]


def read(folder: Path, root: Path, stores: Sequence[Path]) -> TaskFolder:
    warnings: list[str] = []
    tasks = [task for store in stores for task in _tickets_in(store, root, warnings)]
    if not tasks and (listing := document_in(folder, "tasks.md")):
        tasks = list(legacy_tasks(files.read_text(listing), files.shown(listing, root)))

    def document(name: str) -> Path | None:
        # The workflow's manual puts them in spec/, but most projects keep them beside it.
        return document_in(folder / "spec", name) or document_in(folder, name)

    specs = tuple(filter(None, map(document, ("spec.md", "design.md", "approach.md"))))
    layout = "opencode-workflow" if specs or document("acceptance.md") else "tk"
    return TaskFolder(
        layout=layout,
        path=folder,
        root=root,
        tasks=tuple(tasks),
        specs=specs,
        acceptance=document("acceptance.md"),
        progress=document("progress.md"),
        warnings=tuple(warnings),
    )


def _tickets_in(store: Path, root: Path, warnings: list[str]) -> Iterator[Task]:
    place = files.shown(store, root)
    for path in files.children(store):
        if path.suffix.lower() != ".md":
            continue
        origin = f"{place}/{path.name}".removeprefix("./")
        try:
            if task := _parsed_ticket(files.read_text(path), origin, path.stem):
                yield task
        except InputError as problem:
            warnings.append(str(problem))


@lru_cache(_TICKETS_REMEMBERED)
def _parsed_ticket(text: str, origin: str, file_stem: str) -> Task | None:
    """Remembered by text: the live screen loads a whole folder again when one file changes."""
    front = split_front_matter(text, origin)
    if not (front.text("id") or front.text("status")):
        return None
    body = front.body
    if body.count("\\n") > 1 and "```" not in body:
        body = _ESCAPED_NEWLINE.sub(lambda match: match[1] or "\n", body)
    title, description, criteria = _split_body(body)
    listed = [*_entries(front.fields.get("acceptance_criteria")), *criteria]
    cited = [match[0] for entry in listed if (match := CRITERION_ID.match(entry))]
    labelled_complexity = _labelled(description, "Complexity").partition("\n")[0]
    return Task(
        id=front.text("id") or file_stem,
        title=title or front.text("title") or file_stem,
        status=status_named(front.text("status")),
        origin=origin,
        description=description,
        status_word=front.text("status"),
        complexity=front.text("complexity") or labelled_complexity,
        depends_on=_names(front.fields.get("deps")),
        files=_names(front.fields.get("files_touched")) or _files_of(title, description),
        cites=tuple(dict.fromkeys([*cited, *CRITERION_ID.findall(f"{title} {description}")])),
        criteria=tuple(entry for entry in listed if not _is_only_ids(entry)),
        sections=_section_names(front),
        parent=front.text("parent"),
        deferred=_why_deferred(front),
    )


def _why_deferred(front: FrontMatter) -> str:
    if front.text("deferred_from") or "deferred" in (front.text("type"), front.text("status")):
        return front.text("reason") or "no reason given"
    return ""


def _split_body(body: str) -> tuple[str, str, list[str]]:
    """The title, the rest, and the ticket's own section of criteria."""
    title = ""
    kept = []
    criteria = []
    criteria_level = 0  # The level of the criteria's heading, while inside that section.
    for section in sections(body):
        below_heading = section.text.lstrip().partition("\n")[2]
        if section.level == 1 and not title:
            title = section.title
            kept.append(below_heading)
        elif section.title.lower().rstrip(":") == "acceptance criteria":
            criteria_level = section.level
            criteria.append(below_heading)
        elif 0 < criteria_level < section.level:
            criteria.append(section.text)
        else:
            criteria_level = 0
            kept.append(section.text)
    spelled_out = "".join(criteria).strip()
    return title, "".join(kept).strip(), [spelled_out] if spelled_out else []


def _entries(value: Any) -> list[str]:
    """A list's entries as text. An unquoted colon makes YAML read one as a map."""
    if value is None:
        return []
    parts: list[str] = []
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, dict):
            text = "; ".join(f"{before}: {after}" for before, after in entry.items())
        else:
            text = str(entry)
        parts += CRITERION_ID.findall(text) if _is_only_ids(text) else text.split("\\n")
    return [part.strip() for part in parts if part.strip()]


def _is_only_ids(text: str) -> bool:
    return not CRITERION_ID.sub("", text).strip(" ,[]")


def _names(value: Any) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else str(value or "").strip("[]").split(",")
    return tuple(name for entry in listed if (name := str(entry or "").strip()))


def _section_names(front: FrontMatter) -> tuple[str, ...]:
    value = front.fields.get("spec_section")
    names = map(str, value) if isinstance(value, list) else front.text("spec_section").split(";")
    return tuple(name.strip() for name in names if name.strip())


def _files_of(title: str, description: str) -> tuple[str, ...]:
    return listed_paths(_labelled(description, _FILES_LABEL)) or paths_in(f"{title}\n{description}")


def _labelled(text: str, label: str) -> str:
    """What follows a label on its line; or, if nothing does, the list below it."""
    start = rf"^(?P<indent>[-*] )?(?:#+ )?\**{label}\**(?::\**|$)[ \t]*"
    below = r"\n*(?P<below>(?:(?(indent)[ \t]+|[ \t]*)[-*] .*\n?)*)"
    match = re.search(rf"{start}(?:(?P<same>\S.*)|{below})", text, re.M | re.I)
    return (match["same"] or match["below"]).strip() if match else ""


def _status_word(status: str) -> str:
    """A status may be a word, a box with a label, or several boxes to choose from."""
    boxes: list[tuple[str, str]] = re.findall(rf"({SIGN_BOX})([^\[\n]*)", status)
    if not boxes:
        return status
    ticked = [label for box, label in boxes if status_of_box(box) == "done"]
    if ticked and len(boxes) == 1:
        return "done"
    if ticked:
        return ticked[-1].strip(" |/,")
    word = re.sub(SIGN_BOX, "", status).strip()
    return "open" if status_named(word) == "done" else word


def legacy_tasks(text: str, origin: str) -> Iterator[Task]:
    """The older tasks.md: a heading for each task, with bold labels."""
    for section in sections(text):
        if match := _LEGACY_TASK.fullmatch(section.title):
            body = section.text.partition("\n")[2].strip().removesuffix("---").strip()
            word = _status_word(_labelled(body, "Status"))
            yield Task(
                id=match[1],
                title=match[2],
                status=status_named(word),
                origin=f"{origin}:{section.line}",
                description=body,
                status_word=word,
                complexity=_labelled(body, "Complexity"),
                depends_on=tuple(
                    re.findall(r"(?<![A-Z])[A-Z]++-\d\w*", _labelled(body, "Dependencies"))
                ),
                files=_files_of(match[2], body),
                cites=tuple(CRITERION_ID.findall(body)),
            )

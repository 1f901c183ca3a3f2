"""Finds Codex's files. Rollouts are filed by date, so each one's start is read for its folder."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ctxdu.clients.discovery import Found, found_file, head_of, working_folder_in
from ctxdu.clients.settings import Settings
from ctxdu.io import files
from ctxdu.io.log_lines import first_line
from ctxdu.io.platforms import administrators_folder, named_by
from ctxdu.io.values import table, text

# Chosen: the header's fields usually come first, but may follow a whole system prompt.
_SHORT_HEAD_BYTES = 4096
_LONG_HEAD_BYTES = 128_000
_FOLDERS = ("sessions", "archived_sessions")
_SUBAGENT = re.compile(rb'"source":\s*\{\s*"sub_?agent"')

_PARENT = re.compile(rb'"parent_thread_id":\s*"([\w-]+)"')


def codex_home() -> Path:
    return named_by("CODEX_HOME", Path.home() / ".codex")


def managed_folder() -> Path:
    """Where an administrator puts its files."""
    return administrators_folder(
        linux="etc/codex", macos="etc/codex", windows="ProgramData/OpenAI/Codex"
    )


def config_files(folders: Iterable[Path]) -> list[Path]:
    """The user's, and then those of a project's folders. Later ones win."""
    homes = [codex_home(), *(folder / ".codex" for folder in folders)]
    return [home / "config.toml" for home in dict.fromkeys(homes)]


def trust_in(folders: Sequence[Path], user_config: Settings) -> str:
    """The user's `trust_level` for a project, or empty. `folders` lead down from its root."""
    projects = table(user_config.get("projects"))
    entries = (table(projects.get(str(folder))) for folder in reversed(folders))
    return next(filter(None, (text(entry.get("trust_level")) for entry in entries)), "")


def rollout_paths(home: Path | None = None) -> Iterator[Path]:
    for name in _FOLDERS:
        for path in files.walk((home or codex_home()) / name, []):
            if path.name.endswith((".jsonl", ".jsonl.zst")):
                yield path


def rollouts_near(rollout: Path) -> Iterator[Path]:
    """Where a related one may be: beside it, in the home that it is in, or in the user's."""
    rollout = rollout.resolve()
    yield from files.children(rollout.parent)
    homes = [folder.parent for folder in rollout.parents if folder.name in _FOLDERS]
    for home in dict.fromkeys([*homes[:1], codex_home()]):
        yield from rollout_paths(home)


def transcripts(folder: Path | None, client: str) -> Iterator[Found]:
    for path in rollout_paths():
        head = head_of(path, _SHORT_HEAD_BYTES)
        if working_folder_in(head) is None:
            head = head_of(path, _LONG_HEAD_BYTES)
        logged = working_folder_in(head)
        if folder is None or (logged is not None and os.path.realpath(logged) == str(folder)):
            yield from found_file(path, client, is_subagent=bool(_SUBAGENT.search(head)))


def parent_of(path: Path) -> str:
    header = first_line(head_of(path, _LONG_HEAD_BYTES))
    match = _PARENT.search(header)
    return match[1].decode() if match else ""

"""OpenCode's SQLite store. It also holds credentials, so only the sessions' tables can be read."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Record, Thread, UnsupportedError
from ctxdu.clients.opencode.log import OpenCodeReader
from ctxdu.io import files
from ctxdu.io.files import working_folder
from ctxdu.io.platforms import is_same_path
from ctxdu.io.values import table, text
from ctxdu.model.errors import InputError, suggestion
from ctxdu.model.facts import Link

_VERSION_1 = frozenset({"session", "message", "part"})
_VERSION_2 = frozenset({"session_v2", "session_message"})
_INSTRUCTIONS = frozenset({"instruction_state", "instruction_blob"})
_UNFINISHED = "session_part"
_JSON_COLUMNS = ("revert", "metadata", "model", "permission")
_TABLES = _VERSION_1 | _VERSION_2 | _INSTRUCTIONS | {_UNFINISHED}


def transcripts(paths: list[Path], folder: Path | None, client: str) -> Iterator[Found]:
    """A store that cannot be read hides no other's. Its error is raised last."""
    failure = None
    for path in paths:
        try:
            yield from _transcripts_in(path, folder, client)
        except InputError as error:
            failure = error
    if failure:
        raise failure


def _transcripts_in(path: Path, folder: Path | None, client: str) -> Iterator[Found]:
    for row in sessions(path):
        if folder is None or os.path.realpath(text(row.get("directory")) or "/") == str(folder):
            yield Found(
                link=_link(path, row),
                client=client,
                modified=row["time_updated"] / 1000,
                is_subagent=bool(row.get("parent_id")),
            )


def whole_thread(path: Path, session: str | None) -> Thread:
    rows = sessions(path)
    chosen = chosen_session(path, rows, session)
    children = [row for row in rows if row.get("parent_id") == chosen["id"]]
    exported, damaged = export(path, chosen)
    reader = OpenCodeReader()
    reader.feed(exported)
    subagents = {row["id"]: _link(path, row) for row in children}
    return replace(reader.thread(), damaged=damaged, subagents=subagents)


def _link(path: Path, row: Record) -> Link:
    return Link(path=str(path), session=row["id"], title=text(row.get("title")))


def _only_conversations(action: int, name: str | None, *_: str | None) -> int:
    is_allowed_read = action == sqlite3.SQLITE_READ and name in (*_TABLES, "sqlite_master")
    return (
        sqlite3.SQLITE_OK
        if is_allowed_read or action == sqlite3.SQLITE_SELECT
        else sqlite3.SQLITE_DENY
    )


@contextlib.contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    files.touch(path)
    # With no write-ahead log, even a read-only connection would create one beside the store.
    mode = "mode=ro" if files.is_file(path.with_name(f"{path.name}-wal")) else "immutable=1"
    try:
        with contextlib.closing(
            sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)
        ) as store:
            store.set_authorizer(_only_conversations)
            store.row_factory = sqlite3.Row
            yield store
    except sqlite3.Error as error:
        raise InputError(path, f"cannot read this database: {error}") from error


def _tables_in(store: sqlite3.Connection) -> set[str]:
    return {row[0] for row in store.execute("SELECT name FROM sqlite_master")}


def sessions(path: Path) -> list[Record]:
    """Every session's row, the newest first.

    An upgrade to version 2 copies sessions and leaves the old tables frozen, so its rows win.
    """
    rows: dict[str, Record] = {}
    with _connected(path) as store:
        names = _tables_in(store)
        if not (names >= _VERSION_1 or names >= _VERSION_2):
            raise InputError(path, "this looks like a SQLite database, but not OpenCode's")
        if names >= _VERSION_1:
            for row in map(dict, store.execute("SELECT * FROM session")):
                rows[row["id"]] = row | {"time_updated": _latest(row.get("time_updated"))}
        if names >= _VERSION_2:
            for row in map(dict, store.execute("SELECT * FROM session_v2")):
                rows[row["id"]] = row | {"time_updated": _last_activity(store, row)}
    return sorted(rows.values(), key=lambda row: row["time_updated"])[::-1]


def _last_activity(store: sqlite3.Connection, session: Record) -> float:
    """Version 2 does not touch a session's row while the agent works."""
    query = "SELECT * FROM session_message WHERE session_id = ? ORDER BY seq DESC LIMIT 1"
    message = dict(store.execute(query, (session["id"],)).fetchone() or {})
    return _latest(session.get("time_updated"), message.get("time_updated"))


def _latest(*times: object) -> float:
    return max((time for time in times if isinstance(time, int | float)), default=0)


def chosen_session(path: Path, rows: list[Record], id: str | None) -> Record:
    """The one named; else the newest in the current folder; else the newest."""
    if id is None:
        rows = [row for row in rows if not row.get("parent_id")] or rows
        if here := working_folder():
            rows = [r for r in rows if is_same_path(str(r.get("directory")), str(here))] or rows
    if (row := next((row for row in rows if id in (None, row["id"])), None)) is None:
        known = suggestion(id or "", (row["id"] for row in rows))
        raise InputError(path, f"no session {id!r}; {known}" if id else "it holds no session")
    return row


def export(path: Path, header: Record) -> tuple[Record, int]:
    """A session as `opencode export` gives it, with its instructions; and the rows damaged."""
    with _connected(path) as store:
        loader = _MessageLoader(store, header["id"])
        messages, instructions = loader.messages(), loader.instructions()
    parsed = {column: _json_in(header.get(column)) for column in _JSON_COLUMNS}
    info = header | parsed | {"time": {"created": header.get("time_created")}}
    return {"info": info, "messages": messages, "instructions": instructions}, loader.damaged


def _json_in(column: object) -> object:
    with contextlib.suppress(ValueError):
        return json.loads(text(column))
    return None


def importable(path: Path, session: str) -> Record:
    """An export whose header also has the keys that an import asks for, and no nulls."""
    exported, damaged = export(path, chosen_session(path, sessions(path), session))
    if damaged:
        raise UnsupportedError("some of its rows are damaged, so a copy would lack them")
    info = exported["info"] | {"projectID": exported["info"].get("project_id")}
    if not any("parts" in message for message in exported["messages"]):
        info["location"] = {"directory": info.pop("directory", None)}
        info["permissions"] = info.pop("permission")
    return exported | {"info": {key: value for key, value in info.items() if value is not None}}


class _MessageLoader:
    def __init__(self, store: sqlite3.Connection, session: str) -> None:
        self.damaged = 0
        self._store = store
        self._session = session

    def messages(self) -> list[Record]:
        names = _tables_in(self._store)
        in_version_2 = "SELECT id FROM session_v2 WHERE id = ?"
        if names >= _VERSION_2 and self._rows(in_version_2):
            return self._version_2()
        return self._version_1()

    def instructions(self) -> Record:
        """By source, what version 2 put in its prompt at the start or the last compaction."""
        if not _tables_in(self._store) >= _INSTRUCTIONS:
            return {}
        query = "SELECT initial_values FROM instruction_state WHERE session_id = ?"
        return {
            source: self._parsed(blob["value"])
            for state in self._rows(query)
            for source, digest in table(self._parsed(state["initial_values"])).items()
            for blob in self._store.execute(
                "SELECT value FROM instruction_blob WHERE hash = ?", (text(digest),)
            )
        }

    def _version_1(self) -> list[Record]:
        query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        rows = self._rows(query)
        parts: dict[str, list[Record]] = {row["id"]: [] for row in rows}
        query = "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id"
        for row in self._rows(query):
            if part := self._data(row):
                parts.get(row["message_id"], []).append(part)
        return [{"info": self._data(row), "parts": parts[row["id"]]} for row in rows]

    def _version_2(self) -> list[Record]:
        query = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq"
        rows = self._rows(query)
        messages = [data | {"type": row["type"]} for row in rows if (data := self._data(row))]
        if _UNFINISHED in _tables_in(self._store):
            # While a response is being written, its content is kept apart from its message.
            content: dict[str, list[object]] = {}
            query = (
                "SELECT message_id, data FROM session_part WHERE session_id = ? ORDER BY ordinal"
            )
            for row in self._rows(query):
                content.setdefault(row["message_id"], []).append(self._parsed(row["data"]))
            for message in messages:
                if message["id"] in content:
                    message["content"] = content[message["id"]]
        return messages

    def _rows(self, query: str) -> list[sqlite3.Row]:
        return self._store.execute(query, (self._session,)).fetchall()

    def _data(self, row: sqlite3.Row) -> Record:
        """Empty for a damaged row."""
        data = self._parsed(row["data"])
        return {} if data is None else table(data) | {"id": row["id"]}

    def _parsed(self, value: str) -> object:
        try:
            return json.loads(value)
        except (ValueError, TypeError, RecursionError):
            self.damaged += 1
            return None

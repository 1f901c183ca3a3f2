"""OpenCode's SQLite store. It also holds credentials, so only three tables can be read."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.events import Record
from ctxdu.io import files
from ctxdu.io.values import table
from ctxdu.model.errors import InputError, suggestion

_TABLES = frozenset({"session", "message", "part"})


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


def sessions(path: Path) -> list[Record]:
    """Every session's row, the newest first."""
    with _connected(path) as store:
        names = {row[0] for row in store.execute("SELECT name FROM sqlite_master")}
        if "session_v2" in names or ("session_message" in names and not names >= _TABLES):
            raise InputError(path, "OpenCode 2.x stores are not supported")
        if not names >= _TABLES:
            raise InputError(path, "this looks like a SQLite database, but not OpenCode's")
        rows = [dict(row) for row in store.execute("SELECT * FROM session")]
    return sorted(rows, key=lambda row: row.get("time_updated") or 0)[::-1]


def chosen_session(path: Path, rows: list[Record], id: str | None) -> Record:
    """The one named; else the newest in the current folder; else the newest."""
    if id is None:
        rows = [row for row in rows if not row.get("parent_id")] or rows
        rows = [row for row in rows if row.get("directory") == str(Path.cwd())] or rows
    if (row := next((row for row in rows if id in (None, row["id"])), None)) is None:
        known = suggestion(id or "", (row["id"] for row in rows))
        raise InputError(path, f"no session {id!r}; {known}" if id else "it holds no session")
    return row


def export(path: Path, header: Record, last: int = -1) -> tuple[Record, int]:
    """A session, or its `last` messages, as `opencode export` gives it; and the rows damaged."""
    damaged = 0

    def data(row: sqlite3.Row) -> Record:
        nonlocal damaged
        try:
            return table(json.loads(row["data"])) | {"id": row["id"]}
        except (ValueError, TypeError, RecursionError):
            damaged += 1
            return {"type": "patch"}

    with _connected(path) as store:
        newest_first = (
            "SELECT id, data FROM message WHERE session_id = ? "
            "ORDER BY time_created DESC, id DESC LIMIT ?"
        )
        rows = store.execute(newest_first, (header["id"], last)).fetchall()
        parts: dict[str, list[Record]] = {row["id"]: [] for row in rows}
        query = "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id"
        for row in store.execute(query, (header["id"],)) if last < 0 else ():
            parts.get(row["message_id"], []).append(data(row))
        messages = [{"info": data(row), "parts": parts[row["id"]]} for row in reversed(rows)]
    revert = None
    with contextlib.suppress(ValueError, TypeError):
        revert = json.loads(header.get("revert") or "null")
    return {"info": header | {"revert": revert}, "messages": messages}, damaged

"""The quota readings that a client shows its status line and does not log.

Each transcript has its own file, which is replaced whole, so several sessions need no lock.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ctxdu.io.state import StateNote, Store, state_folder
from ctxdu.model.errors import InputError
from ctxdu.model.quota import QuotaReading, quota_reading

MOST_READINGS = 1000  # Chosen: about 50 kB, and nine five-hour windows used to the full.
KEPT_SECONDS = 35 * 24 * 3600  # Chosen: a little longer than Claude Code keeps a transcript.


def note_quota(transcript: Path, readings: Sequence[QuotaReading]) -> None:
    """Writes only if one of them is a change."""
    note = StateNote("quota", Store(transcript).path.name)
    _, noted = _read(note.path)
    news = [reading for reading in readings if reading.is_news_after(noted)]
    if not news:
        return
    with suppress(OSError, InputError):
        kept = [*noted, *news][-MOST_READINGS:]
        note.write(json.dumps([os.path.realpath(transcript), kept]))
        if not noted:
            for other in note.path.parent.iterdir():
                if other.stat().st_mtime < news[0].time - KEPT_SECONDS:
                    other.unlink()


def noted_quota() -> dict[str, list[QuotaReading]]:
    """By the real path of each transcript."""
    return dict(map(_read, (state_folder() / "quota").glob("*.json")))


def _read(path: Path) -> tuple[str, list[QuotaReading]]:
    try:
        transcript, rows = json.loads(path.read_bytes())
        return str(transcript), [reading for row in rows if (reading := quota_reading(*row))]
    except (OSError, ValueError, TypeError):
        return "", []

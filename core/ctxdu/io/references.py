"""Short references to an item of a log, which `ctxdu recall --id` follows from any folder."""

import json
import re
from hashlib import sha256
from pathlib import Path

from ctxdu.io.state import StateNote
from ctxdu.model.facts import Link

# Every stub pays for its reference, and digits take fewer tokens than letters of the same worth.
_DIGITS = 9
_REFERENCE = re.compile(rf"([0-9]{{{_DIGITS}}})/([0-9]{{{_DIGITS}}})")


def recall_command(original: Link, item_id: str) -> str:
    return f"ctxdu recall --id {reference(original, item_id)}"


def reference(log: Link, item_id: str) -> str:
    return f"{log_code(log)}/{item_code(item_id)}"


def codes_in(text: str) -> tuple[str, str] | None:
    """The log's code and the item's, if the text is a reference."""
    match = _REFERENCE.fullmatch(text)
    return (match[1], match[2]) if match else None


def log_code(log: Link) -> str:
    return item_code(f"{Path(log.path).resolve()}#{log.session or ''}")


def item_code(item_id: str) -> str:
    digest = sha256(item_id.encode(errors="surrogatepass")).digest()
    return str(int.from_bytes(digest) % 10**_DIGITS).zfill(_DIGITS)


def remember(original: Link) -> None:
    """Stores where the log is, and nothing of what it holds."""
    place = {"path": str(Path(original.path).resolve()), "session": original.session}
    StateNote("logs", f"{log_code(original)}.json").write(json.dumps(place))


def remembered(code: str) -> Link | None:
    try:
        place = json.loads(StateNote("logs", f"{code}.json").read() or "")
        return Link(str(place["path"]), place["session"])
    except (ValueError, TypeError, KeyError):
        return None

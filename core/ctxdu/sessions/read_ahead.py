"""A second process that fills the index from the oldest end, while the first reads from the newest.

They share only the index, so a helper that fails or never starts costs nothing but time.
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ctxdu.sessions.catalog import Catalog

# Chosen: with less to read, the work is over before a new process has started.
_READ_BEFORE_DECIDING = 5
_FEWEST_LEFT = 60


@contextmanager
def _helper(since: float | None, client: str | None) -> Iterator[None]:
    import subprocess  # A second run has no need of it.

    # With -P, a ctxdu folder in the project that is being inspected cannot be imported instead.
    command = [
        sys.executable,
        "-P",
        "-m",
        __name__,
        "" if since is None else str(since),
        client or "",
    ]
    nowhere = subprocess.DEVNULL
    process = None
    with suppress(OSError):
        process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
    try:
        yield
    finally:
        if process:
            process.terminate()
            process.wait()


def read_all(catalog: Catalog, since: float | None, client: str | None) -> None:
    """`since` and `client` are those of the catalog."""
    reading = catalog.read_changes()
    has_a_spare_core = (os.cpu_count() or 1) > 1
    for _ in reading:
        is_cold = catalog.read_afresh >= _READ_BEFORE_DECIDING
        if has_a_spare_core and is_cold and catalog.unread >= _FEWEST_LEFT:
            with _helper(since, client):
                for _ in reading:
                    pass


def _help(since: str, client: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that no half-written file is left.
    catalog = Catalog(float(since) if since else None, client or None)
    catalog.discover()
    catalog.index_oldest_first()


if __name__ == "__main__":
    _help(*sys.argv[1:])

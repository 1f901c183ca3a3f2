import stat
import sys
from pathlib import Path

import pytest

from ctxdu.io.files import write_atomically


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_the_draft_of_a_private_file_is_private(tmp_path, monkeypatch):
    target = tmp_path / "bundle.md"
    target.touch(0o600)
    modes = []
    write_bytes = Path.write_bytes

    def write_and_note_mode(path, data):
        write_bytes(path, data)
        modes.append(stat.S_IMODE(path.stat().st_mode))

    monkeypatch.setattr(Path, "write_bytes", write_and_note_mode)
    write_atomically(target, "new")
    assert modes == [0o600]
    assert target.read_text() == "new"

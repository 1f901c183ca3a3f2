"""Where pi keeps its files."""

from pathlib import Path

from ctxdu.io.folders import named_by


def pi_home() -> Path:
    return named_by("PI_CODING_AGENT_DIR", Path.home() / ".pi/agent").expanduser()


def sessions_folder() -> Path:
    return named_by("PI_CODING_AGENT_SESSION_DIR", pi_home() / "sessions").expanduser()

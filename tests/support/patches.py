"""Applies the product's patch with git, and compares the new review with the preview."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from support import assert_adds_up
from support.logs import ClaudeLog, CodexLog


class Applied(NamedTuple):
    patch: str
    notes: str
    previewed: int
    real: int
    waste_left: list[str]


def apply_patch(ctxdu, *flags, folder=".", chosen="all", moves=False):
    subprocess.run(["git", "init", "-q", folder], check=True)
    choice = ["--apply", chosen]
    findings = ctxdu("report", folder, *flags, "--json").json["findings"] if moves else []
    if any(finding["code"] == "oversized" for finding in findings):
        choice += ["--apply", "oversized"]
    preview = ctxdu("report", folder, *flags, *choice, "--json").json
    assert_adds_up(preview)
    printed = ctxdu("report", folder, *flags, *choice, "--patch")
    assert printed.status == 0
    after = preview
    if printed.out:
        subprocess.run(["git", "apply"], input=printed.out.encode(), cwd=folder, check=True)
        after = ctxdu("report", folder, *flags, "--json").json
    before = preview["used"]
    return Applied(
        patch=printed.out,
        notes=printed.err,
        previewed=before - preview["fitted"],
        real=before - after["used"],
        waste_left=[one["id"] for one in after["findings"] if one["kind"] == "wasted"],
    )


def log_a_session_without_skills(home, folder="."):
    cwd = str(Path(folder).resolve())
    name = re.sub(r"\W|_", "-", cwd)
    log = ClaudeLog(cwd=cwd)
    log.ask("Hello")
    log.save(home / ".claude/projects" / name / "a.jsonl")
    CodexLog(cwd).save(home / f".codex/sessions/rollout-{name[-60:]}.jsonl")
